"""What users wrote, with an account of all that was left out on the way."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from rasa_topid import protocol
from rasa_topid.clarify.records import Exchange, exchanges, is_click, is_replay
from rasa_topid.discovery.times import from_number
from rasa_topid.discovery.wordings import standing_alone
from rasa_topid.errors import TopidError

LONGEST_MESSAGE = 1_000_000
"""Characters. A longer text is a file that lost its line ends, and masking it would take minutes."""
_INTENT_PAYLOAD = re.compile(r"/[^\s{@/]+(/[^\s{@/]+)?(@[\d.]+)?\s*(\{.*\})?", re.DOTALL)
_ASKS = re.compile(r"\?|\b(want|need|like|can|could|please|how|what|where|when|why)\b", re.I)
_DETAIL_WORDS = 4
_DETAIL = "answers to forms and prompts"


@dataclass(frozen=True)
class Tracker:
    """A conversation's raw events, over all its sessions."""

    conversation: str
    events: list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Utterance:
    """A user's message as the log has it, unmasked."""

    text: str
    conversation: str = ""
    time: datetime | None = None
    exchange: Exchange | None = None
    """The question that the bot asked about it."""
    label: str = ""
    """The intent that the file gives it, or that Rasa took it for."""
    recorded: Mapping[str, Any] = field(default_factory=dict)
    """What we left in its parse data."""


@dataclass
class Log:
    """The requests in a source, in order within each conversation."""

    messages: list[Utterance] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    """Where the messages stood, such as "the column 'text'"."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Rows and events, by the reason why they are no messages."""
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common() if count)
        skipped = f"Skipped {reasons}." if reasons else "Skipped none."
        messages = f"{len(self.messages):,} message{'s' * (len(self.messages) != 1)}"
        return " ".join(
            [f"Read {messages} from {' and '.join(self.read) or 'the source'}.", skipped, *self.notes]
        )

    def add(self, message: Utterance) -> None:
        if len(message.text) > LONGEST_MESSAGE:
            message = replace(message, text=message.text[:LONGEST_MESSAGE])
            self.note(f"Texts of over {LONGEST_MESSAGE:,} characters were cut: check the file's line ends.")
        if message.text.strip():
            self.messages.append(message)
        else:
            self.skipped["with no text"] += 1

    def add_tracker(self, tracker: Tracker) -> None:
        """Take in a conversation, without its clicks, replayed copies, and answers to questions and forms."""
        if "Rasa's user events" not in self.read:
            self.read.append("Rasa's user events")
        try:
            asked = exchanges(tracker.events)
            typed = [m for event in self._outside_forms(tracker.events) for m in _requests(event)]
        except (KeyError, TypeError, AttributeError):
            raise TopidError(
                f"The conversation {tracker.conversation!r} has an event that is not as Rasa 3 writes it. "
                "Mend or remove it."
            ) from None
        about = {exchange.message: exchange for exchange in asked}
        answers = {exchange.reply for exchange in asked if exchange.outcome != "new"} - about.keys()
        self.exchanges += asked
        for message in typed:
            if is_payload(message.text):
                self.skipped["button clicks"] += 1
            elif message.text in answers:
                self.skipped["answers to clarifying questions"] += 1
            else:
                self.add(
                    replace(message, conversation=tracker.conversation, exchange=about.get(message.text))
                )

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def _outside_forms(self, events: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """A form's answers are names and addresses, not requests. What it rejects may be one after all."""
        form, held = None, None
        for event in events:
            kind = event["event"]
            if kind != "user":
                self.skipped["events that are no user's message"] += 1
            if kind == "active_loop":
                # Rasa's two-stage fallback is a loop too, but what is typed in it is a request, reworded.
                form = None if event["name"] == "action_two_stage_fallback" else event["name"]
            elif kind in ("session_started", "restart"):
                form = None
            elif kind == "action_execution_rejected" and held and _ASKS.search(held.get("text") or ""):
                self.skipped[_DETAIL] -= 1
                yield held
                held = None
            elif kind == "user":
                held = None
                if is_replay(event) or (event.get("metadata") or {}).get("is_external"):
                    self.skipped["replayed or external messages"] += 1
                elif _is_detail(event):
                    self.skipped[_DETAIL] += 1
                elif form:
                    self.skipped[_DETAIL] += 1
                    held = event
                else:
                    yield event


def is_payload(text: str) -> bool:
    """Whether a button sent the text: one of ours, or one that names an intent."""
    return is_click(text) or bool(_INTENT_PAYLOAD.fullmatch(text.strip()))


def _intent(event: dict[str, Any]) -> str:
    return ((event.get("parse_data") or {}).get("intent") or {}).get("name") or ""


def _is_detail(event: dict[str, Any]) -> bool:
    text = event.get("text") or ""
    return _intent(event) == "inform" and (len(text.split()) <= _DETAIL_WORDS or not _ASKS.search(text))


def _requests(event: dict[str, Any]) -> list[Utterance]:
    """A user event's text, or the parts that the bot split it into."""
    text, recorded = str(event.get("text") or ""), protocol.ours(event.get("parse_data"))
    whole = Utterance(text, time=from_number(event.get("timestamp")), label=_intent(event), recorded=recorded)
    # Some stores give integers back as floats.
    parts = [text[slice(*map(int, part["span"]))] for part in recorded.get("parts", ())]
    return [replace(whole, text=standing_alone(part)) for part in parts] or [whole]
