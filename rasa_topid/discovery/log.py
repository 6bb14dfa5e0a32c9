"""What users asked for, picked out of a conversation's raw events."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rasa_topid import protocol
from rasa_topid.clarify.records import Exchange, exchanges, is_click, is_replay
from rasa_topid.errors import TopidError

_INTENT_PAYLOAD = re.compile(r"/[^\s{@/]+(/[^\s{@/]+)?(@[\d.]+)?\s*(\{.*\})?", re.DOTALL)
_ASKS = re.compile(r"\?|\b(want|need|like|can|could|please|how|what|where|when|why)\b", re.I)
_DETAIL_WORDS = 4


@dataclass(frozen=True)
class Tracker:
    """A conversation's raw events, over all its sessions."""

    conversation: str
    events: list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    conversation: str = ""
    exchange: Exchange | None = None
    """The question that the bot asked about it."""


@dataclass
class Log:
    """The requests in a source, in order within each conversation."""

    messages: list[Message] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)

    def add(self, tracker: Tracker) -> None:
        """Take in a conversation, without its clicks, replayed copies, and answers to questions and forms."""
        try:
            asked = exchanges(tracker.events)
            texts = [text for text in _typed_outside_forms(tracker.events) if text.strip()]
        except (KeyError, TypeError, AttributeError):
            raise TopidError(
                f"The conversation {tracker.conversation!r} has an event that is not as Rasa 3 writes it. "
                "Mend or remove it."
            ) from None
        about = {exchange.message: exchange for exchange in asked}
        answers = {exchange.reply for exchange in asked if exchange.outcome != "new"} - about.keys()
        self.exchanges += asked
        self.messages += [
            Message(text, tracker.conversation, about.get(text))
            for text in texts
            if text not in answers and not is_payload(text)
        ]


def is_payload(text: str) -> bool:
    """Whether a button sent the text: one of ours, or one that names an intent."""
    return is_click(text) or bool(_INTENT_PAYLOAD.fullmatch(text.strip()))


def _typed_outside_forms(events: list[dict[str, Any]]) -> Iterator[str]:
    """A form's answers are names and addresses, not requests. What it rejects may be a request after all."""
    form = None
    held: list[str] = []
    for event in events:
        kind = event["event"]
        if kind == "active_loop":
            # Rasa's two-stage fallback is a loop too, but what is typed in it is a request, reworded.
            form = None if event["name"] == "action_two_stage_fallback" else event["name"]
        elif kind in ("session_started", "restart"):
            form = None
        elif kind == "action_execution_rejected":
            yield from (text for text in held if _ASKS.search(text))
            held = []
        elif kind == "user":
            held = _requests(event)
            if not form:
                yield from held
                held = []


def _requests(event: dict[str, Any]) -> list[str]:
    """What a user event asks for: nothing, its text, or the parts that the bot split it into."""
    text, parsed = event.get("text") or "", event.get("parse_data") or {}
    is_inform = (parsed.get("intent") or {}).get("name") == "inform"
    is_detail = is_inform and (len(text.split()) <= _DETAIL_WORDS or not _ASKS.search(text))
    if is_detail or is_replay(event) or (event.get("metadata") or {}).get("is_external"):
        return []
    return [text[slice(*part["span"])] for part in protocol.ours(parsed).get("parts", ())] or [text]
