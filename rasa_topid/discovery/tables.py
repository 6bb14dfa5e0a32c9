"""CSV files and Excel workbooks as rows, however people export them."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from zipfile import BadZipFile

from rasa_topid.discovery.fields import is_text_field, key
from rasa_topid.discovery.log import Log
from rasa_topid.errors import TopidError

Record = tuple[int, dict[str, Any]]
"""A line's number, and its cells by name."""

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
_OPENS_WITH_QUOTATION = re.compile(r'(^|\t)"[^"\t\n]+"[^"\t\n]', re.MULTILINE)


def is_table(text: str) -> bool:
    """Whether a file with no telling name has tabs in every line, or a header above rows of its width."""
    for delimiter in _DELIMITERS:
        rows = [cells for cells in _first_rows(text, delimiter) if _filled(cells)]
        if len(rows) > 1 and _filled(rows[0]) > 1:
            is_even = all(len(cells) == len(rows[0]) for cells in rows)
            if (is_even and delimiter == "\t") or (
                _names_text(rows[0], None) and (delimiter == "\t" or 2 * len(rows[1]) > len(rows[0]) + 1)
            ):
                return True
    return False


def read_csv(text: str, source: str, column: str | None, log: Log) -> Iterator[Record]:
    """Read CSV with any usual delimiter. Rows above the one that names the text column are passed over."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    found = [
        (rank, delimiter, rows)
        for delimiter in _DELIMITERS
        for rows in [_first_rows(text, delimiter)]
        for rank in _headers(rows, column)
    ]
    if found:
        (_, position, _), delimiter, first_rows = min(found)
        header = first_rows[position]
    elif not column and all(len(cells) <= 1 for sign in ",;\t" for cells in _first_rows(text, sign)):
        delimiter, position, header = ",", -1, ["text"]
        log.note("The file has no header, so each row is a message.")
    else:
        raise _no_header(source, column)
    # Where the header has a space after each delimiter, a quote may follow that space.
    is_spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    # Many tools write tabs with no quoting, so that a message may open with a quotation.
    is_bare = delimiter == "\t" and _OPENS_WITH_QUOTATION.search(text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=is_spaced,
        quotechar=None if is_bare else '"',
    )
    start = 1

    def numbered() -> Iterator[tuple[int, list[str]]]:
        nonlocal start
        for row, cells in enumerate(reader):
            if len(header) == 1:
                # With one column, a delimiter can only be part of the message.
                cells = [delimiter.join(cells)]
            if row > position and _filled(cells[len(header) :]):
                raise csv.Error("it has more cells than the header")
            yield start, cells
            start = reader.line_num + 1

    try:
        yield from _records(numbered(), position, header, log)
    except csv.Error as error:
        raise TopidError(
            f"Line {start} of {source} is not valid CSV: {error}. "
            'Put the message in "quotes", and double each quote inside it.'
        ) from None


def read_workbook(content: bytes, source: str, column: str | None, log: Log) -> Iterator[Record]:
    """Read each sheet that has a text column. Where there are several, a cell's name is `SHEET.COLUMN`."""
    sheets = {name: rows for name, rows in _sheets(content, source).items() if any(map(_filled, rows))}
    headers = {
        name: min(ranks)[1]
        for name, rows in sheets.items()
        if (ranks := _headers(rows[:_TITLE_ROWS], column))
    }
    if sheets and not headers:
        ((name, rows), *others) = sheets.items()
        if column or others or max(map(_filled, rows)) > 1:
            raise _no_header(source, column)
        log.note("The sheet has no header, so each row is a message.")
        yield from _records(enumerate((["".join(cells)] for cells in rows), 1), -1, ["text"], log)
        return
    for name, rows in sheets.items():
        if name in headers:
            records = _records(enumerate(rows, 1), headers[name], rows[headers[name]], log)
            for line, cells in records:
                yield line, {name: cells} if len(headers) > 1 else cells
        else:
            log.skipped[f"rows of the sheet '{name}', which has no text column"] += len(rows)


def _sheets(content: bytes, source: str) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    try:
        # It warns of styles and extensions, which we do not read.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
            for sheet in sheets:
                # Some programs state a sheet's size wrongly, and its other rows would be lost.
                sheet.reset_dimensions()
            return {
                sheet.title: [["" if c is None else unescape(str(c)) for c in row] for row in sheet.values]
                for sheet in sheets
            }
    except (BadZipFile, OSError, LookupError, ValueError, TypeError, SyntaxError):
        raise TopidError(
            f"{source} is a damaged workbook, or an archive. Save it as CSV or .xlsx, or unpack it."
        ) from None


def _records(
    rows: Iterable[tuple[int, list[str]]], position: int, header: list[str], log: Log
) -> Iterator[Record]:
    plain = list(map(str.strip, header))
    names = [f"column {n + 1}.{name}" if name in plain[:n] else name for n, name in enumerate(plain)]
    for row, (line, cells) in enumerate(rows):
        if row == position or not _filled(cells):
            continue
        if row < position or (position >= 0 and list(map(str.strip, cells)) == plain):
            log.skipped["titles and repeated headers"] += 1
        else:
            yield line, dict(zip(names, cells + [""] * len(names), strict=False))


def _headers(rows: list[list[str]], column: str | None) -> list[tuple[bool, int, int]]:
    """A rank for each row that could be the header, with the row's position in the middle. Least is best.

    A title may read "Messages" too, but stands alone. Below the header, a cell may read "question".
    """
    return [
        (_filled(cells) < 2, position, -len(cells))
        for position, cells in enumerate(rows)
        if _names_text(cells, column) and (column or _can_head(rows[: position + 1]))
    ]


def _names_text(cells: Sequence[str], column: str | None) -> bool:
    is_events_table = not column and {"senderid", "data"} <= set(map(key, cells))
    return is_events_table or any(len(cell) < 100 and is_text_field(cell, column) for cell in cells)


def _can_head(rows: list[list[str]]) -> bool:
    """Whether all above the last row are titles: narrower than it, or set off by an empty row."""
    *above, width = map(_filled, rows)
    return not above or not above[-1] or max(above) < width


def _no_header(source: str, column: str | None) -> TopidError:
    return TopidError(
        f"{source} has no column called '{column or 'text'}'. Name the column of messages with --column, "
        "or add a header row. For one message a line, save it with no tabs as a .txt file."
    )


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter), _TITLE_ROWS))
