"""Self-contained HTML pages, with no script. Every value is escaped, so users' text stays text."""

import html
import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from rasa_topid.discovery.audit import Audit
from rasa_topid.discovery.export import check_new
from rasa_topid.discovery.findings import Findings
from rasa_topid.discovery.reader import Reader
from rasa_topid.judge import Rates
from rasa_topid.options import BaseModel, ValidationError
from rasa_topid.running.files import write_together

_SIGNATURE = '<meta name="generator" content="rasa-topid">'
_MEMORY = re.compile(r'<meta name="groups" content="([^"]*)">')
_LONGEST_LIST = 60
# So small that a phone shows it at full size, and its lettering stays readable.
_CHART_WIDTH, _CHART_HEIGHT = 250, 170


class _Memory(BaseModel):
    """What a page keeps for the next run: each group's anchors, by its name."""

    version: Literal[1] = 1
    groups: dict[str, list[str]]


@dataclass(frozen=True)
class _Chart:
    """The error curve in pixels. Rows and columns are the ticks: (share, position)."""

    line: list[tuple[float, float]]
    now: tuple[float, float]
    rows: list[tuple[float, float]]
    columns: list[tuple[float, float]]
    width: int = _CHART_WIDTH
    height: int = _CHART_HEIGHT


def discovery_page(found: Findings, reader: Reader, source: str) -> str:
    groups = [group for group in found.groups if group.size > 1][:_LONGEST_LIST]
    one_offs = [group.texts[0] for group in found.groups if group.size == 1][: _LONGEST_LIST // 2]
    memory = _Memory(groups={group.name: group.anchors for group in groups}).json()
    values = {"groups": groups, "one_offs": one_offs, "source": source, "memory": memory}
    return render("discover.html", reader, found=found, limit=_LONGEST_LIST, **values)


def earlier_groups(page: Path) -> dict[str, list[str]]:
    """The anchors of the groups on an earlier page, by name. Any other file has none."""
    if not _is_ours(page) or not (found := _MEMORY.search(page.read_bytes().decode(errors="replace"))):
        return {}
    try:
        return _Memory.parse_raw(html.unescape(found[1])).groups
    except ValidationError:
        return {}


def audit_page(audit: Audit, reader: Reader) -> str:
    chart = _chart(audit.curve, audit.expected)
    collisions = audit.collisions[:_LONGEST_LIST]
    return render("audit.html", reader, audit=audit, collisions=collisions, chart=chart, limit=_LONGEST_LIST)


def check_page(path: Path) -> None:
    """Refuse a path that holds anything but an earlier page of ours."""
    if not _is_ours(path):
        check_new(path)


def write_page(path: Path, page: str) -> None:
    check_page(path)
    write_together({path: page.encode(errors="replace")})


def render(template: str, reader: Reader, **values: Any) -> str:
    return environment(reader).get_template(template).render(**values)


def environment(reader: Reader) -> Environment:
    found = Environment(
        loader=PackageLoader("rasa_topid.discovery"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters |= {
        "number": "{:,}".format,
        "percent": lambda share: f"{100 * share:.1f}".removesuffix(".0") + "%",
        "shown": reader.shown,
        "zip": lambda left, right: list(zip(left, right, strict=False)),
        "shell": shlex.quote,
    }
    found.globals.update(signature=_SIGNATURE, pieces=reader.pieces, is_masked=reader.masks)
    return found


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(200)


def _chart(curve: Sequence[Rates], now: Rates) -> _Chart:
    points = sorted([*curve, now], key=lambda rates: (rates.asked, -rates.wrong))
    # Four rows of whole percentages.
    top = max(math.ceil(25 * max(rates.wrong for rates in points)), 1) / 25

    def place(asked: float, wrong: float) -> tuple[float, float]:
        return round(asked * _CHART_WIDTH, 1), round((1 - wrong / top) * _CHART_HEIGHT, 1)

    return _Chart(
        line=[place(rates.asked, rates.wrong) for rates in points],
        now=place(now.asked, now.wrong),
        rows=[(top * step / 4, place(0, top * step / 4)[1]) for step in range(5)],
        columns=[(step / 4, place(step / 4, 0)[0]) for step in range(5)],
    )
