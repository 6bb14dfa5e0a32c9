"""What the judge decides about a message, or about one of its clauses."""

from dataclasses import dataclass
from typing import Literal

from rasa_topid.message import Clause
from rasa_topid.open_intents.model import OpenIntent

Reason = Literal["unmet", "no_request", "ruled_out", "wait", "crisis", "crime"]


@dataclass(frozen=True)
class Candidate:
    intent: str
    confidence: float


@dataclass(frozen=True)
class Verdict:
    kind: Literal["run", "ask", "decline", "several"]
    clause: Clause
    """What the verdict is about."""
    candidates: tuple[Candidate, ...]
    """Best first: the intent to run, the options to offer, or else the nearest intent."""
    unknown: float = 0.0
    """The chance that no intent serves the clause."""
    reason: Reason | None = None
    """Why it is declined."""
    unmet: tuple[OpenIntent, ...] = ()
    """The declined requests that the bot surely lacks, and so may name."""
    parts: tuple["Verdict", ...] = ()
    """Of several requests, the verdict on each, in order."""
