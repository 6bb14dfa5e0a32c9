"""Where a conversation stands, read from its raw events. No state is kept anywhere else.

Raw events, because a rewind takes our own actions out of the applied ones. Each search runs backwards and
stops early, so a long conversation costs no more than a short one.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import Any

from rasa_topid import protocol
from rasa_topid.conversation import MAX_FAILURES, OpenQuestion, as_previous, is_failure
from rasa_topid.errors import TopidError
from rasa_topid.judge import Judge, Previous
from rasa_topid.questions.question import Question
from rasa_topid.request import Request

Event = Any
"""A `rasa.shared.core.events.Event`."""

_TOPIC_MESSAGES = 10
"""How far back a follow-up can reach."""
_PROMPT_EVENTS = 200
"""How far back the bot's own question is looked for, past turns that were taken back."""


@dataclass(frozen=True)
class Asked:
    """An open question, and its place among the events."""

    question: OpenQuestion
    message: int
    """The position of the message that it is about."""
    was_interrupted: bool
    """An outside event, such as a reminder, has had a turn since."""
    was_overtaken: bool
    """In that turn the bot asked something else."""


@dataclass(frozen=True)
class BotTurn:
    """What the bot did last, leaving out turns that were taken back."""

    action: str | None = None
    asks: bool = False
    buttons: Sequence[dict[str, Any]] = ()


def asks_something(bot_message: Event) -> bool:
    return bool(bot_message.data.get("buttons")) or "?" in (bot_message.text or "")


def is_external(message: Event) -> bool:
    return bool(message.metadata.get("is_external"))


def note_of(event: Event) -> dict[str, Any]:
    """What the policy noted on an action that it chose."""
    note = protocol.ours(event.metadata) if event.type_name == "action" else {}
    if note.get("version", 0) > protocol.VERSION:
        raise TopidError("A newer rasa-topid has written to this conversation. Upgrade every Rasa server.")
    return note


def request_of(message: Event) -> Request:
    # Story tests keep only the response selector's part of the parse data. An /intent has no assessment.
    found = protocol.ours(message.parse_data) or protocol.ours(message.parse_data.get("response_selector"))
    return Request(message.text or "", list(message.entities), found or {"kind": "sure"}, message.timestamp)


def is_replay(message: Event) -> bool:
    return bool(protocol.ours(message.parse_data).get("replay"))


class History:
    def __init__(self, events: Sequence[Event]) -> None:
        self.events = list(events)
        self.message = self.latest("user")
        self.action = self.latest("action")

    def latest(self, kind: str, before: int | None = None) -> int | None:
        """The position of this session's latest event of a kind."""
        return next((position for position, event in self.back(before) if event.type_name == kind), None)

    def sent_at(self, timestamp: float) -> Event | None:
        """The message with that time. It is gone if the tracker store keeps only the latest events."""
        return next((e for _, e in self.back() if e.type_name == "user" and e.timestamp == timestamp), None)

    @property
    def message_is_waiting(self) -> bool:
        """Whether no action has yet run for the latest message. A form that rejects it has not run."""
        return self.message is not None and (self.action is None or self.action < self.message)

    @property
    def action_left_nothing(self) -> bool:
        """So it looks when an action fails: Rasa logs it as run even when its server is down."""
        if self.action != len(self.events) - 1 or self.message is None:
            return False
        # In a story test no action runs, and no message has an id.
        return self.events[self.message].message_id is not None

    def since_message(self, kind: str) -> list[Event]:
        return [event for event in self.events[self.message or 0 :] if event.type_name == kind]

    def listen_was_hidden(self, message: int) -> bool:
        """Whether the `action_listen` before a message ended a rule's turn, which stories do not see."""
        listen = self.latest("action", before=message)
        return listen is not None and bool(self.events[listen].hide_rule_turn)

    def outside_changes(self, message: int) -> list[Event]:
        """What was changed through Rasa's API while the bot listened, from just before a message on."""
        changes, is_listening = [], False
        for event in self.events[self.latest("action", before=message) :]:
            if event.type_name in ("action", "user"):
                is_listening = event.type_name == "action" and event.action_name == protocol.LISTEN
            elif event.type_name in ("slot", "pause", "resume") and is_listening:
                changes.append(event)
        return changes

    def open_question(self) -> Asked | None:
        """The question that the latest message may answer."""
        stalls: list[str] = []
        interrupted = overtaken = asked_in_turn = ours = failed = False
        for position, event in self.back(self.message):
            if event.type_name == "bot":
                asked_in_turn = asked_in_turn or asks_something(event)
            elif event.type_name == "user":
                if is_external(event):
                    interrupted, overtaken = True, overtaken or asked_in_turn
                elif not ours:
                    return None
                asked_in_turn = ours = failed = False
            elif note := note_of(event):
                if "question" in note and not failed:
                    if (message := self.latest("user", before=position)) is None:
                        return None
                    question, about = Question.from_dict(note["question"]), request_of(self.events[message])
                    asked = OpenQuestion(note["id"], question, about, tuple(stalls))
                    return Asked(asked, message, interrupted, overtaken)
                if "failed" not in note and not (
                    note.get("keeps_question") or (failed and note.get("retry"))
                ):
                    return None
                if "outcome" in note and not failed:
                    stalls.append(note["outcome"])
                ours, failed = True, "failed" in note
        return None

    def failures(self, forms: Collection[str]) -> int:
        """In a row, before the latest message. Those that the bot's own fallback answered have no note."""
        count, following, was_outage = 0, None, False
        for _, event in self.back(self.message):
            note = note_of(event)
            if was_outage or "failed" in note:
                was_outage = event.type_name != "user"
            elif "failures" in note:
                return count + int(note["failures"])
            elif event.type_name == "action":
                following = event.action_name
            elif event.type_name == "user" and not is_external(event):
                is_served = following in forms or event.intent_name != protocol.FALLBACK_INTENT
                if count >= MAX_FAILURES or is_served or not is_failure(request_of(event)):
                    break
                count += 1
        return count

    def follows_crisis(self) -> bool:
        """Whether the bot's last words before the latest message were the crisis line."""
        for _, event in self.back(self.message):
            if event.type_name == "user" or note_of(event).get("crisis"):
                return event.type_name != "user"
        return False

    def earlier_question(self) -> Event | None:
        """The bot's last words before the latest message that still stand, if they ask something."""
        earlier = dropwhile(lambda event: event.type_name != "user", self._standing())
        said = next((event for event in earlier if event.type_name == "bot"), None)
        return said if said and said.text and asks_something(said) else None

    def previous(self, judge: Judge) -> Previous | None:
        """The last request that was served."""
        messages = (event for event in self._standing() if event.type_name == "user")
        found = (as_previous(request_of(message), judge) for message in islice(messages, _TOPIC_MESSAGES))
        return next(filter(None, found), None)

    def last_turn(self) -> BotTurn:
        action, asks, buttons = None, False, ()
        for event in self._standing():
            if event.type_name == "user":
                break
            if event.type_name == "bot":
                asks = asks or (action is None and asks_something(event))
                buttons = buttons or event.data.get("buttons") or ()
            elif event.type_name == "action" and event.action_name != protocol.LISTEN:
                action = action or event.action_name
        return BotTurn(action, asks, buttons)

    def back(self, before: int | None = None) -> Iterator[tuple[int, Event]]:
        """This session's events with their positions, latest first."""
        for position in reversed(range(len(self.events) if before is None else before)):
            if self.events[position].type_name in ("session_started", "restart"):
                return
            yield position, self.events[position]

    def _standing(self) -> Iterator[Event]:
        """The latest events that were not taken back. Rasa's `applied_events` reads the whole session."""
        undone: list[str] = []
        for _, event in islice(self.back(), _PROMPT_EVENTS):
            if event.type_name == "rewind":
                undone += ["action", "user"]
            elif event.type_name == "undo":
                undone.append("action")
            elif not undone:
                yield event
            elif event.type_name == undone[-1]:
                undone.pop()
