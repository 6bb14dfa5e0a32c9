"""Open whatever holds the conversations: a tracker store or a file."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rasa_topid.discovery import stores
from rasa_topid.discovery.files import read_file
from rasa_topid.discovery.log import Log
from rasa_topid.discovery.speakers import Speakers

STANDARD_INPUT = Path("-")
_SQLITE = (".db", ".sqlite", ".sqlite3")


def is_endpoints(source: Path) -> bool:
    return source.is_dir() or source.suffix.lower() in (".yml", ".yaml")


def read_source(
    source: Path,
    *,
    column: str | None = None,
    encoding: str | None = None,
    customers: Sequence[str] = (),
    staff: Sequence[str] = (),
) -> Log:
    """Read an endpoints file's store, a folder with one, a SQLite store, or an exported file.

    `customers` and `staff` are values of the file's field for who wrote a row, where that is in doubt.
    """
    suffix = source.suffix.lower()
    if is_endpoints(source):
        in_folder = max(source.glob("endpoints.y*ml"), default=source / "endpoints.yml")
        trackers = stores.read_store(in_folder if source.is_dir() else source)
    elif suffix in _SQLITE:
        trackers = stores.read_sqlite(source)
    else:
        name = "Standard input" if source == STANDARD_INPUT else str(source)
        content = sys.stdin.buffer.read() if source == STANDARD_INPUT else source.read_bytes()
        return read_file(content, name, suffix, column, encoding, Speakers(tuple(customers), tuple(staff)))
    log = Log()
    for tracker in trackers:
        log.add_tracker(tracker)
    return log
