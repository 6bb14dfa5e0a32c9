"""A trial conversation, with the reason for each thing that the bot did."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_topid import protocol
from rasa_topid.clarify.records import Event, is_replay
from rasa_topid.discovery.compare import NearestExample, Outcome

_DECLINED = {
    "no_request": "The message asks for nothing.",
    "ruled_out": "The message rules this out.",
    "wait": "The user asked for a moment.",
    "crisis": "The writer may be in danger.",
    "crime": "The message asks for help with a crime.",
    "too_long": "The message is too long to read.",
}
_ANSWERED = {
    "neither": "None of the options fitted.",
    "cancel": "The user dropped the request.",
    "unclear": "The reply chose no option.",
    "wait": "The user asked for a moment.",
    "asks_back": "The user asked what the options mean.",
}
_LEAST_SHOWN = 0.02
"""A less likely intent explains nothing."""
_MOST_SHOWN = 4


@dataclass(frozen=True)
class Reason:
    verb: str
    """One of "ran", "asked", "declined" and "answered"."""
    subject: str
    because: str
    candidates: Sequence[tuple[str, float]] = ()
    nearest: str | None = None
    """The example most like the message, of the likeliest intent."""


@dataclass(frozen=True)
class Turn:
    said: str
    replies: list[Mapping[str, Any]]
    """Rasa's bot events."""
    reasons: list[Reason]
    entities: list[str]
    actions: list[str]


@dataclass
class Chat:
    sender: str = field(default_factory=lambda: uuid.uuid4().hex)
    turns: list[Turn] = field(default_factory=list)


def explain(said: str, events: Sequence[Event], examples: NearestExample) -> Turn:
    """`events` are those of one turn."""
    typed = next((e for e in events if e["event"] == "user" and not is_replay(e)), None)
    parsed = typed["parse_data"] if typed else {}
    actions = [event for event in events if event["event"] == "action"]
    notes = [protocol.ours(action.get("metadata")) for action in actions]
    answer = next((note for note in notes if note.get("outcome", "new") != "new"), None)
    return Turn(
        said,
        replies=[event for event in events if event["event"] == "bot"],
        reasons=[_answered(answer)] if answer else list(_reasons(parsed, examples)),
        entities=[f"{found['entity']}: {found['value']}" for found in parsed.get("entities") or ()],
        actions=[a["name"] for a in actions if a["name"] not in (protocol.LISTEN, "action_session_start")],
    )


def _answered(note: Mapping[str, Any]) -> Reason:
    if note["outcome"] in ("chosen", "other"):
        return Reason("ran", " + ".join(note["chosen"]), "That was the answer to the question.")
    return Reason("answered", "", _ANSWERED.get(note["outcome"], "It was read as a reply to the question."))


def _reasons(parsed: Mapping[str, Any], examples: NearestExample) -> Iterator[Reason]:
    entry, text = protocol.ours(parsed), parsed.get("text") or ""
    if entry.get("kind") == "click":
        yield Reason("declined", "", "The button belongs to a question that has closed.")
    elif not entry.get("kind") or entry.get("observed"):
        intent = (parsed.get("intent") or {}).get("name") or ""
        would = f" Without observe_only it {Outcome.of_entry(entry)}." if entry.get("kind") else ""
        yield Reason("ran", intent, f"Rasa chose the intent.{would}")
    else:
        for part in entry.get("parts") or [entry]:
            yield _reason(part, text[slice(*part.get("span", [None]))], examples)


def _reason(entry: Mapping[str, Any], text: str, examples: NearestExample) -> Reason:
    ranked = [(found["intent"], found["confidence"]) for found in entry.get("candidates") or ()]
    outcome = Outcome.of_entry(entry)
    if outcome.runs:
        verb, subject, because = "ran", ranked[0][0], "It was sure enough to act."
    elif len(outcome.offers) > 1:
        verb, subject, because = "asked", "", "More than one intent fits."
    elif outcome.offers:
        verb, subject, because = "asked", "", "The intent is in doubt, or always needs a yes."
    else:
        because = _DECLINED.get(entry.get("reason") or entry["kind"], "No intent serves this request.")
        verb, subject = "declined", ""
    shown = [found for found in ranked[:_MOST_SHOWN] if found[1] >= _LEAST_SHOWN]
    nearest = examples.find(text, ranked[0][0]) if shown else None
    return Reason(verb, subject, because, shown, nearest[0] if nearest else None)
