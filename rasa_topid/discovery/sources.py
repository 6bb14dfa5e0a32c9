"""Open whatever holds the conversations: a tracker store or a file."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rasa_topid.discovery import files, stores
from rasa_topid.discovery.log import Log, Message, Tracker
from rasa_topid.errors import TopidError

STANDARD_INPUT = Path("-")
_JSON = (".json", ".jsonl", ".ndjson")
_OPENS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_TABLES = (".csv", ".tsv")


def is_endpoints(source: Path) -> bool:
    return source.is_dir() or source.suffix.lower() in (".yml", ".yaml")


def read_source(source: Path, *, column: str | None = None, encoding: str | None = None) -> Log:
    """Read an endpoints file's store, a folder with one, a SQLite store, CSV, JSON or one message a line."""
    log = Log()
    if is_endpoints(source):
        in_folder = max(source.glob("endpoints.y*ml"), default=source / "endpoints.yml")
        trackers = stores.read_store(in_folder if source.is_dir() else source)
    elif source.suffix.lower() in (".db", ".sqlite", ".sqlite3"):
        trackers = stores.read_sqlite(source)
    else:
        # An event broker's file has one event a line, with the conversations mixed.
        events: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for record in _read_file(source, column, encoding):
            if isinstance(record, Tracker):
                events[record.conversation] += record.events
            elif record.text.strip():
                log.messages.append(record)
        trackers = (Tracker(*entry) for entry in events.items())
    for tracker in trackers:
        log.add(tracker)
    return log


def _read_file(source: Path, column: str | None, encoding: str | None) -> Iterable[Message | Tracker]:
    name = "Standard input" if source == STANDARD_INPUT else str(source)
    content = sys.stdin.buffer.read() if source == STANDARD_INPUT else source.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        raise TopidError(f"{name} is a workbook or an archive. Save it as CSV, or unpack it.")
    text = files.decode(content, name, encoding)
    suffix = source.suffix.lower()
    if suffix in _JSON or (suffix not in _TABLES and _OPENS_AS_JSON.match(text)):
        return files.read_json(text, name, column)
    if suffix in _TABLES or column:
        return files.read_table(text, name, column)
    return files.read_lines(text)
