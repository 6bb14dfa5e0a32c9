"""Read messages from plain text, CSV and JSON, as people export them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from rasa_topid.discovery.log import Message, Tracker
from rasa_topid.errors import TopidError

# In order of preference, as `_key` writes them.
_TEXT = (
    *(
        "text",
        "message",
        "utterance",
        "usermessage",
        "customermessage",
        "messagetext",
        "usertext",
        "userinput",
    ),
    *("query", "question", "request", "content", "body", "sentence", "input", "msg"),
    *("texts", "messages", "utterances", "queries", "questions", "requests"),
)
_CONVERSATION = (
    "conversationid",
    "conversation",
    "sessionid",
    "senderid",
    "chatid",
    "dialogueid",
    "threadid",
)
_SPEAKER = ("role", "speaker", "speakerrole", "author", "sender", "from", "typename")
_NOT_THE_USER = {
    "bot",
    "agent",
    "assistant",
    "system",
    "operator",
    "action",
    "tool",
    "function",
    "admin",
    "support",
}
_TITLE_ROWS = 20
_OPENS_WITH_QUOTATION = re.compile(r'(^|\t)"[^"\t\n]+"[^"\t\n]', re.MULTILINE)


def decode(content: bytes, name: str, encoding: str | None) -> str:
    """The file's text with plain line ends. Without `encoding`, it must be UTF-8, UTF-16 or UTF-32."""
    try:
        text = content.decode(encoding or json.detect_encoding(content))
    except LookupError:
        raise TopidError(f"There is no encoding '{encoding}'. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise TopidError(
            f"{name} is not {encoding or 'UTF-8'} text. Save it as UTF-8 text or CSV, or name its encoding: "
            "for a file from Excel on Windows, try --encoding cp1252."
        ) from None
    # Files that were joined keep a byte order mark at each joint, and fixed-width exports pad with NUL.
    return re.sub("\r\n?", "\n", text).replace("\ufeff", "").replace("\0", "")


def read_lines(text: str) -> Iterator[Message]:
    return map(Message, text.split("\n"))


def read_table(text: str, name: str, column: str | None) -> Iterator[Message | Tracker]:
    """Read CSV with any usual delimiter. Rows above the one that names the text column are passed over."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    delimiter, header_row, header = _find_header(text, name, column)
    # Where the header has a space after each delimiter, a quote may follow that space.
    is_spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    # Many tools write tabs with no quoting, so that a message may open with a quotation.
    is_bare = delimiter == "\t" and _OPENS_WITH_QUOTATION.search(text)
    rows = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=is_spaced,
        quotechar=None if is_bare else '"',
    )
    start = 1
    try:
        for position, cells in enumerate(rows):
            if position > header_row and list(map(str.strip, cells)) != list(map(str.strip, header)):
                if len(header) == 1:
                    # With one column, a delimiter can only be part of the message.
                    cells = [delimiter.join(cells)]
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise csv.Error("it has more cells than the header")
                record = dict(zip(header, cells + [""] * len(header), strict=False))
                yield from _from_record(record, column, f"Line {start} of {name}")
            start = rows.line_num + 1
    except csv.Error as error:
        raise TopidError(
            f"Line {start} of {name} is not valid CSV: {error}. "
            'Put the message in "quotes", and double each quote inside it.'
        ) from None


def read_json(text: str, name: str, column: str | None) -> Iterator[Message | Tracker]:
    """Read JSON Lines or JSON: texts, records with a text, Rasa's events or Rasa's trackers."""
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"\s*")
    end, line, has_text = 0, 1, False
    textless: TopidError | None = None
    while (start := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", line), getattr(error, "msg", "it is too large")
            raise TopidError(
                f"Line {line} of {name} is not valid JSON: {cause.removesuffix(' at')}. Mend or remove it."
            ) from None
        for record in value if isinstance(value, list) else [value]:
            try:
                yield from _from_value(record, column, f"Line {line} of {name}")
                has_text = True
            except TopidError as error:
                # A chat's export also has attachments and joins.
                textless = textless or error
        line += text.count("\n", start, end)
    if textless and not has_text:
        raise textless


def _find_header(text: str, name: str, column: str | None) -> tuple[str, int, list[str]]:
    """The delimiter, the header's position among the rows, and its cells."""
    found = [
        (delimiter, position, rows[position])
        for delimiter in ",;\t|"
        for rows in [_first_rows(text, delimiter)]
        for position in range(len(rows))
        if _text_field(rows[position], column) is not None and (column or _can_head(rows[: position + 1]))
    ]
    if found:
        # A title may read "Messages" too, but stands alone. Below the header, a cell may read "question".
        return min(found, key=lambda header: (_filled(header[2]) < 2, header[1], -len(header[2])))
    if not column and all(len(cells) <= 1 for sign in ",;\t" for cells in _first_rows(text, sign)):
        return ",", -1, ["text"]
    raise TopidError(
        f"{name} has no column called '{column or 'text'}'. Name the column of messages with --column, "
        "or add a header row. For one message a line, rename the file to end in .txt."
    )


def _can_head(rows: list[list[str]]) -> bool:
    """Whether all above the last row are titles: narrower than it, or set off by an empty row."""
    *above, width = map(_filled, rows)
    return not above or not above[-1] or max(above) < width


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter), _TITLE_ROWS))


def _from_value(
    value: Any, column: str | None, place: str, conversation: str = ""
) -> Iterator[Message | Tracker]:
    if isinstance(value, list):
        for item in value:
            yield from _from_value(item, column, place, conversation)
    elif isinstance(value, dict):
        yield from _from_record(value, column, place, conversation)
    elif value is not None:
        yield Message(str(value), conversation)


def _from_record(
    record: Mapping[str, Any], column: str | None, place: str, conversation: str = ""
) -> Iterator[Message | Tracker]:
    conversation = _cell(record, _CONVERSATION) or conversation
    if not column and isinstance(record.get("events"), list):
        yield Tracker(conversation, record["events"])
    elif not column and {"event", "timestamp", "sender_id"} <= record.keys():
        yield Tracker(conversation, [dict(record)])
    elif (field := _text_field(record, column)) is None:
        raise TopidError(f"{place} has no '{column or 'text'}'. Name the field of messages with --column.")
    elif _key(_cell(record, _SPEAKER)) not in _NOT_THE_USER:
        yield from _from_value(record[field], None, place, conversation)


def _cell(record: Mapping[str, Any], wanted: Iterable[str]) -> str:
    field = _field(record, wanted)
    return "" if field is None or record[field] is None else str(record[field]).strip()


def _text_field(names: Iterable[str], column: str | None) -> str | None:
    return _field(names, [_key(column)] if column else _TEXT)


def _field(names: Iterable[str], wanted: Iterable[str]) -> str | None:
    by_key = {_key(name): name for name in names}
    return next((by_key[key] for key in wanted if key in by_key), None)


@lru_cache(maxsize=1000)
def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
