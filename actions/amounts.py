"""Amounts of money, as people type them."""

import re
from decimal import Decimal

_FACTORS = {"": 1, "hundred": 100, "k": 1000, "grand": 1000, "thousand": 1000}
_DOLLARS = re.compile(
    r"\$? ?(?P<number>(?:[1-9]\d{0,2}(?:,\d{3}){1,2}|\d{1,9})(?:\.\d\d?)?|\.\d\d)"
    rf" ?(?P<factor>{'|'.join(_FACTORS)})(?: ?(?:dollars?|bucks))?"
)


def in_dollars(typed: str) -> str | None:
    """For "5k", "$5,000". None if it is in doubt, as "$1.500", "$10,50" and "€20" are."""
    match = _DOLLARS.fullmatch(typed.strip().lower())
    dollars = Decimal(match["number"].replace(",", "")) * _FACTORS[match["factor"]] if match else 0
    return f"${dollars:,.2f}".removesuffix(".00") if dollars else None
