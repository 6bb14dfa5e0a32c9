"""Reading back what clarification left in a conversation's raw events, as a tracker store holds them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from rasa_topid import protocol
from rasa_topid.questions.question import Question

Event = Mapping[str, Any]


@dataclass(frozen=True)
class Exchange:
    """One question, and what became of it."""

    message: str
    question: Question
    reply: str | None = None
    chosen: tuple[str, ...] = ()
    outcome: str = "open"
    """One of "chosen", "other", "neither", "cancel", "new", "abandoned" and "open". It is "handoff" if the
    user took up the offer of a person, which says nothing of what the message meant."""


def is_click(text: str | None) -> bool:
    return protocol.read_click(text or "") is not None


def is_replay(event: Event) -> bool:
    """Whether a user event is our copy of an earlier message, or of part of one."""
    return bool(protocol.ours(event.get("parse_data")).get("replay"))


def exchanges(events: Iterable[Event]) -> list[Exchange]:
    """The questions that the user saw, in order. One that was repeated counts once."""
    found: list[Exchange] = []
    text, before = "", found
    for event in events:
        note = protocol.ours(event.get("metadata")) if event["event"] == "action" else {}
        is_open = bool(found) and found[-1].outcome == "open"
        if event["event"] == "user":
            text, before = event.get("text") or "", list(found)
        elif note.get("failed") in (protocol.ASK, protocol.RESOLVE):
            found = before
        elif "question" in note or event["event"] in ("session_started", "restart"):
            if is_open:
                found[-1] = replace(found[-1], outcome="abandoned")
            if "question" in note:
                found.append(Exchange(text, Question.from_dict(note["question"])))
        elif is_open and note.get("outcome") not in (None, "unclear", "wait", "asks_back"):
            if found[-1].question.source == protocol.HANDOFF and note["chosen"]:
                found[-1] = replace(found[-1], reply=text, outcome="handoff")
            else:
                found[-1] = replace(
                    found[-1], reply=text, chosen=tuple(note["chosen"]), outcome=note["outcome"]
                )
    return found
