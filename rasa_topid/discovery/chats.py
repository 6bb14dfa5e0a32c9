"""Text files that are transcripts: WhatsApp's exports, and lines that open with a time or "User:"."""

import re
from collections.abc import Sequence

from rasa_topid.discovery.fields import Row
from rasa_topid.discovery.log import Log
from rasa_topid.discovery.speakers import is_known_speaker

_DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}"
_CLOCK = r"\d\d?[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?\s?m\.?)?(?:Z|[+-]\d\d:?\d\d)?"
_TIME = rf"[\[(]?(?P<time>{_DATE}[,T ]\s?{_CLOCK}|{_CLOCK}(?:, {_DATE})?(?=[\])]))[\])]?\s*(?:[-–|]\s+)?"
_LINE = re.compile(rf"\u200e?(?:{_TIME})?(?:(?P<sender>[^:\n]{{1,40}}):(?:\s+|$))?", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"<(media omitted|attached: .*)>|(image|video|audio|sticker|gif|document|contact card) omitted"
    r"|(this message was deleted|you deleted this message)\.?|null|\S+ \(file attached\)|\u200e.*",
    re.IGNORECASE,
)
"""iPhones mark what WhatsApp itself wrote with U+200E."""
_EDITED = re.compile(r"\s*\u200e?<This message was edited>$")
_LINES_TRIED = 200


def is_transcript(lines: Sequence[str]) -> bool:
    """Whether a third of the first lines open with a time, or with the name of a side such as "Agent:"."""
    openings = [_opening(line) for line in lines[:_LINES_TRIED] if line.strip()]
    marked = [o for o in openings if o["time"] or (o["sender"] and _is_side(o["sender"]))]
    return len(marked) > 1 and 3 * len(marked) >= len(openings)


def transcript_rows(lines: Sequence[str], log: Log) -> list[Row]:
    """A row for each turn. A line that opens as the turns do not continues the one before."""
    turns = [(number, line, _opening(line)) for number, line in enumerate(lines, 1) if line.strip()]
    timed = [opening for _, _, opening in turns if opening["time"]]
    is_timed = 3 * len(timed) >= len(turns)
    has_senders = not is_timed or 2 * sum(bool(opening["sender"]) for opening in timed) > len(timed)
    rows: list[Row] = []
    for number, line, opening in turns:
        if opening["time"] if is_timed else opening["sender"]:
            start = opening.end() if has_senders or not opening["sender"] else opening.start("sender")
            sender = (opening["sender"] or "") if has_senders else ""
            rows.append(Row(number, {"time": opening["time"], "sender": sender, "text": line[start:]}))
        elif rows:
            rows[-1].cells["text"] += f"\n{line}"
        else:
            log.skipped["lines above the first turn"] += 1
    for row in rows:
        row.cells["text"] = (
            _EDITED.sub("", row.cells["text"]) if "<This" in row.cells["text"] else row.cells["text"]
        )
    typed = [
        r for r in rows if (r.get("sender") or not has_senders) and not _PLACEHOLDER.fullmatch(r.get("text"))
    ]
    log.skipped["notices and attachments"] += len(rows) - len(typed)
    return typed


def _opening(line: str) -> re.Match[str]:
    opening = _LINE.match(line)
    assert opening, "every part is optional"
    return opening


def _is_side(sender: str) -> bool:
    return len(sender.split()) <= 2 and is_known_speaker(sender)
