"""Files of labelled texts: JSON lines with spans, or markup in Rasa's YAML or in plain lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from rasa_topid.encoder import MAX_CHARACTERS
from rasa_topid.errors import TopidError
from rasa_topid.open_intents.markup import Row, parse_markup

_COMMENT = re.compile(r"#+(?:\s|$)")
_BULLET = re.compile(r"^-\s+")


def read_labelled(path: Path) -> list[Row]:
    """The file's rows. Its suffix names the format: `.jsonl`, `.yml` or `.yaml`, or else plain lines."""
    try:
        content = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TopidError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise TopidError(f"{path} cannot be read: {error.strerror}. Give a file of labelled texts.") from None
    if "\0" in content[:4]:
        raise TopidError(f"{path} looks like UTF-16. Save it as UTF-8.")
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        raise TopidError(f"{path} is a table. Save the column of marked texts as .txt, one a line.")
    parse = _parse_json if suffix in (".jsonl", ".json") else parse_markup
    lines = _yaml_lines(path, content) if suffix in (".yml", ".yaml") else enumerate(content.split("\n"), 1)
    rows = []
    for number, line in lines:
        if (line := line.strip()) and not _COMMENT.match(line):
            try:
                rows.append(_within_limit(parse(_BULLET.sub("", line))))
            except ValueError as error:
                raise TopidError(f"{path}, line {number}: {error}") from None
    if not rows:
        raise TopidError(f"{path} has no examples. Write one a line: [reserve](action) a [seat](object)")
    return rows


def _within_limit(row: Row) -> Row:
    if len(row["text"]) > MAX_CHARACTERS:
        raise ValueError(f"The text is longer than {MAX_CHARACTERS:,} characters. Split it.")
    return row


def _parse_json(line: str) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError(
            "This is not a line of JSON. Write one whole object a line, with no array around them."
        ) from None
    match row:
        case {"text": str(text), "intents": list(intents)}:
            for intent in intents:
                for role in ("action", "object"):
                    _check_span(text, intent, role)
            return dict(row)
    raise ValueError('A row needs "text", a string, and "intents", a list that may be empty.')


def _check_span(text: str, intent: object, role: str) -> None:
    fields = intent if isinstance(intent, dict) else {}
    match fields.get(f"{role}_span"):
        case [int(start), int(end)] if 0 <= start < end <= len(text):
            covered = text[start:end]
            if covered != (meant := fields.get(role, covered.strip())):
                raise ValueError(
                    f"The {role}_span covers '{covered}', not '{meant}'. "
                    "Count characters from 0, and leave the end out."
                )
        case _:
            raise ValueError(f'Each intent needs "{role}_span": [start, end], whole numbers within the text.')


def _yaml_lines(path: Path, content: str) -> Iterator[tuple[int, str]]:
    try:
        documents = list(YAML(typ="safe", pure=True).compose_all(content))
    except YAMLError as error:
        place = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise TopidError(
            f"{path}{place}: This is not valid YAML. Indent the examples with spaces under `examples: |`."
        ) from None
    for document in documents:
        for block in _items(_field(document, "nlu")):
            # Synonyms, patterns and lookup tables have examples too, but those are no messages.
            examples = _field(block, "examples") if _field(block, "intent") else None
            for node in _items(examples) or [examples]:
                if isinstance(scalar := _field(node, "text") or node, ScalarNode):
                    first = scalar.start_mark.line + (2 if scalar.style == "|" else 1)
                    if scalar.style != "|" and scalar.value.lstrip().startswith("- "):
                        raise TopidError(
                            f"{path}, line {first}: Write `examples: |`, to keep the lines apart."
                        )
                    yield from enumerate(scalar.value.split("\n"), first)


def _field(node: Node | None, name: str) -> Node | None:
    fields = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in fields if key.value == name), None)


def _items(node: Node | None) -> list[Node | None]:
    return list(node.value) if isinstance(node, SequenceNode) else []
