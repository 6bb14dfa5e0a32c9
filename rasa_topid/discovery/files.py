"""Read the messages in a file: plain text, a transcript, a table or JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_topid.discovery import chats, fields, tables
from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.fields import Row, key
from rasa_topid.discovery.log import Log, Tracker, Utterance
from rasa_topid.discovery.speakers import Speakers, doubt, is_known_speaker, listed, staff_values
from rasa_topid.discovery.times import read_times
from rasa_topid.errors import TopidError

_JSON = (".json", ".jsonl", ".ndjson")
_OPENS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_TABLES = (".csv", ".tsv")
# In order of preference, as `fields.key` writes them.
_CONVERSATION = (
    *("conversationid", "conversation", "sessionid", "senderid", "chatid", "dialogueid", "dialogid"),
    *("threadid", "ticketid", "session", "userid", "customerid"),
)
_TIME = ("timestamp", "datetime", "createdat", "sentat", "datesent", "created", "date", "time", "ts")
_LABEL = ("intent", "intentname", "label")
_LISTS = ("data", "results", "items", "rows", "records", "lines")
"""What a wrapper calls its content."""
_RASA_EVENTS = {
    *("user", "bot", "action", "slot", "session_started", "restart", "rewind", "undo", "reset_slots"),
    *("active_loop", "loop_interrupted", "action_execution_rejected", "user_featurization", "entities"),
    *("followup", "pause", "resume", "reminder", "cancel_reminder", "agent", "export"),
}


def read_file(
    content: bytes, source: str, suffix: str, column: str | None, encoding: str | None, speakers: Speakers
) -> Log:
    """`source` is the file's name in errors. `suffix` is in lower case."""
    log = Log()
    if content.startswith((b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        raise TopidError(f"{source} is an old workbook or an archive. Save it as CSV or .xlsx, or unpack it.")
    records: Iterable[tuple[int, Any]]
    text = "" if (is_workbook := content.startswith(b"PK\x03\x04")) else decode(content, source, encoding)
    if is_workbook:
        records, kind = tables.read_workbook(content, source, column, log), "column"
    elif suffix in _JSON or (suffix not in _TABLES and _OPENS_AS_JSON.match(text)):
        records, kind = _json_values(text, source), "field"
    elif suffix in _TABLES or column or tables.is_table(text):
        records, kind = tables.read_csv(text, source, column, log), "column"
    else:
        _add_lines(text.split("\n"), source, speakers, log)
        return log
    found = _Records(column)
    try:
        for line, record in records:
            found.add(line, record)
    except RecursionError:
        raise TopidError(f"{source} is nested too deeply to be a log. Give a list of messages.") from None
    for conversation, events in found.events.items():
        log.add_tracker(Tracker(conversation, [event for _, event in sorted(events, key=lambda e: e[0])]))
    rows = found.rows
    if found.events and not any(map(fields.is_text_field, fields.all_names(rows))):
        log.skipped["records that are no events"] += sum(not row.is_container for row in rows)
    elif found.events and all(row.is_container for row in rows):
        log.skipped["wrappers"] += len(rows)
    elif rows:
        names = fields.text_fields(rows, column, source)
        log.read += [f"the {kind} '{one_line(name)}'" for name in names[:3]]
        _add_rows(rows, names, source, speakers, log)
    return log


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


def _json_values(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON or JSON Lines file, with the line on which it starts."""
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"\S|\Z")
    end, line = 0, 1
    while (start := gap.search(text, end).start()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", line), getattr(error, "msg", "it is too large")
            raise TopidError(
                f"Line {line} of {source} is not valid JSON: {cause.removesuffix(' at')}. Mend or remove it."
            ) from None
        yield line, value
        line += text.count("\n", start, end)


@dataclass
class _Records:
    """Sorts nested records into flat rows and Rasa's events."""

    column: str | None
    rows: list[Row] = field(default_factory=list)
    events: dict[str, list[tuple[float, Any]]] = field(default_factory=lambda: defaultdict(list))
    """Each conversation's, with their ids in Rasa's table. An event broker's file mixes conversations."""

    def add(self, line: int, value: Any, path: str = "", around: Mapping[str, Any] | None = None) -> None:
        around = around or {}
        if isinstance(value, list):
            for item in value:
                self.add(line, item, path, around)
        elif not isinstance(value, dict):
            name = f"{path}text" if not path or key(path.split(".")[-2]) in _LISTS else path[:-1]
            self.rows.append(Row(line, {name: value}, around))
        elif not self._add_events(value, around):
            cells: dict[str, Any] = {}
            lists = list(self._flatten(value, path, cells))
            self.rows.append(Row(line, cells, around, is_container=bool(lists)))
            for name, items in lists:
                self.add(line, items, f"{name}.", {**around, **cells})

    def _flatten(self, record: dict[str, Any], path: str, cells: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        """Fill `cells` with the plain values, and give the lists that may hold messages."""
        for name, value in record.items():
            if key(name) == key(self.column or "data"):
                value = _as_object(value) or value
            if isinstance(value, dict):
                yield from self._flatten(value, f"{path}{name}.", cells)
            elif not isinstance(value, list):
                cells[path + name] = value
            elif name == "text" and {type(piece) for piece in value} == {str, dict}:
                # Telegram cuts a message at each link and style.
                cells[path + name] = "".join(
                    p if isinstance(p, str) else str(p.get("text", "")) for p in value
                )
            elif value:
                yield path + name, value

    def _add_events(self, record: dict[str, Any], around: Mapping[str, Any]) -> bool:
        """Take in a tracker, an event, or a row of Rasa's `events` table."""
        by_key = {key(name): value for name, value in record.items()}
        events, order = record.get("events"), 0.0
        if _is_event(stored := _as_object(by_key.get("data"))):
            events, order = [stored], float(id_) if (id_ := str(by_key.get("id"))).isdecimal() else 0.0
        elif self.column and key(self.column) not in ("text", "events"):
            return False
        elif _is_event(record):
            events = [record]
        if not isinstance(events, list) or not ("sender_id" in record or _are_events(events)):
            return False
        both = Row(0, record, around)
        conversation = _first(both, fields.named([*record, *around], _CONVERSATION))
        self.events[conversation] += [(order, event) for event in events]
        return True


def _as_object(value: Any) -> dict[str, Any] | None:
    """A JSON object, also one that stands in a cell as text."""
    try:
        value = json.loads(value, strict=False) if isinstance(value, str) and "{" in value[:3] else value
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _is_event(record: Any) -> bool:
    return isinstance(record, dict) and str(record.get("event")) in _RASA_EVENTS


def _are_events(items: list[Any]) -> bool:
    """Other programs have `events` too, as records of their own kind."""
    return any(not isinstance(item, dict) or _is_event(item) for item in items)


def _add_lines(lines: Sequence[str], source: str, speakers: Speakers, log: Log) -> None:
    if not chats.is_transcript(lines):
        log.read.append("the file's lines")
        for line in filter(str.strip, lines):
            log.add(Utterance(line))
        return
    rows = chats.transcript_rows(lines, log)
    senders = {row.get("sender") for row in rows} - {""}
    if speakers == Speakers() and not any(map(is_known_speaker, senders)):
        if len(senders) == 2:
            raise doubt("sender", senders, source)
        if senders:
            log.note(f"All who wrote are taken for customers ({listed(senders)}): name others with --staff.")
    log.read.append("a transcript")
    _add_rows(rows, ["text"], source, speakers, log)


def _add_rows(
    rows: Sequence[Row], text_fields: Sequence[str], source: str, speakers: Speakers, log: Log
) -> None:
    levels = {name.rpartition(".")[0] for name in text_fields}
    with_text = []
    for row in rows:
        if any(name in row.cells for name in text_fields):
            with_text.append(row)
        elif not row.is_container and any(name.rpartition(".")[0] in levels for name in row.cells):
            log.skipped["with no text"] += 1
    names = list(
        dict.fromkeys(n for row in with_text for n in (*row.cells, *row.around) if n not in text_fields)
    )
    # A record that holds a list of messages is a conversation.
    outer_ids = fields.named(dict.fromkeys(name for row in with_text for name in row.around), ["id"])
    conversation_fields = fields.named(names, _CONVERSATION) or outer_ids
    conversations = [_first(row, conversation_fields) for row in with_text]
    staff = staff_values(with_text, names, conversations, speakers, source)

    time_fields = [n for n in fields.named(names, _TIME) if n.rpartition(".")[0] in levels]
    times = read_times([_first(row, time_fields or fields.named(names, _TIME)) for row in with_text])
    if times is None:
        log.note("Its dates could have the day or the month first, so none is used.")
    labels = fields.named(names, _LABEL)
    reasons = {n: f"from staff or a bot ({one_line(n)}: {listed(values)})" for n, values in staff.items()}
    for position, row in enumerate(with_text):
        if name := next((name for name, values in staff.items() if row.get(name) in values), None):
            log.skipped[reasons[name]] += 1
        else:
            texts = (str(value) for name in text_fields if (value := row.cells.get(name)) is not None)
            text, time = next(filter(str.strip, texts), ""), times[position] if times else None
            log.add(Utterance(text, conversations[position], time, label=_first(row, labels)))


def _first(row: Row, names: Iterable[str]) -> str:
    return next(filter(None, map(row.get, names)), "")
