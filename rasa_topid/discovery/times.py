"""When messages were sent. A time without a zone is taken as UTC."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from dateutil import parser

_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}")
_HAS_YEAR = re.compile(r"\b(19|20)\d\d")
# From 1973 to 5138. Larger numbers count milliseconds or less, and smaller ones are no dates.
_FEWEST_SECONDS, _MOST_SECONDS = 1e8, 1e11
# Spreadsheets count days. These are the years 1982 to 2119.
_FIRST_DAY, _FEWEST_DAYS, _MOST_DAYS = datetime(1899, 12, 30, tzinfo=timezone.utc), 30_000, 80_000


def from_number(value: Any) -> datetime | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    if _FEWEST_DAYS < number < _MOST_DAYS:
        return _FIRST_DAY + timedelta(days=number)
    for seconds in (number, number / 1e3, number / 1e6, number / 1e9):
        if _FEWEST_SECONDS < seconds < _MOST_SECONDS:
            return datetime.fromtimestamp(seconds, timezone.utc)
    return None


def read_times(values: Sequence[Any]) -> list[datetime | None] | None:
    """A column's times, or None if nothing in it shows whether 03/02 is in February or in March."""
    pairs = [(int(m[1]), int(m[2])) for value in values if (m := _DAY_AND_MONTH.match(str(value)))]
    is_day_first = any(first > 12 for first, _ in pairs)
    is_month_first = any(second > 12 for _, second in pairs)
    if is_day_first == is_month_first and any(first != second for first, second in pairs):
        return None
    return [from_number(value) or _from_text(str(value).strip(), is_day_first) for value in values]


def _from_text(text: str, is_day_first: bool) -> datetime | None:
    try:
        if _DAY_AND_MONTH.match(text):
            time = parser.parse(text, dayfirst=is_day_first)
        elif text[4:5] == "-" and text[10:11] == "T":
            time = parser.isoparse(text)  # ten times as fast
        elif _HAS_YEAR.search(text) and not text.isdigit():
            time = parser.parse(text)
        else:
            return None
        return time.astimezone(timezone.utc) if time.tzinfo else time.replace(tzinfo=timezone.utc)
    except (ValueError, OverflowError):
        return None
