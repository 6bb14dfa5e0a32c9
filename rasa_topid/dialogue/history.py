"""Where a conversation stands, read from its raw events. No state is kept anywhere else.

Raw events, because a rewind takes our own actions out of the applied ones. Each search runs backwards and
stops early, so a long conversation costs no more than a short one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rasa_topid import protocol
from rasa_topid.clarify.question import Question
from rasa_topid.errors import TopidError

Event = Any
"""A `rasa.shared.core.events.Event`."""


@dataclass(frozen=True)
class OpenQuestion:
    id: str
    question: Question
    message: int
    """The position of the message that it is about."""
    was_repeated: bool
    was_interrupted: bool
    """An outside event, such as a reminder, has had a turn since."""
    was_overtaken: bool
    """In that turn the bot asked something else."""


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


class History:
    def __init__(self, events: Sequence[Event]) -> None:
        self.events = list(events)
        self.message = self.latest("user")
        self.action = self.latest("action")

    def latest(self, kind: str, before: int | None = None) -> int | None:
        """The position of this session's latest event of a kind."""
        return next((position for position, event in self.back(before) if event.type_name == kind), None)

    @property
    def message_is_waiting(self) -> bool:
        """Whether no action has yet run for the latest message. A form that rejects it has not run."""
        return self.message is not None and (self.action is None or self.action < self.message)

    @property
    def action_failed(self) -> bool:
        """Whether our latest action left no event. Rasa logs it as run even when its server is down."""
        if self.action != len(self.events) - 1 or self.message is None:
            return False
        # In a story test no action runs, and no message has an id.
        is_live = self.events[self.message].message_id is not None
        return is_live and self.events[-1].action_name in protocol.ACTION_NAMES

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

    def open_question(self) -> OpenQuestion | None:
        """The question that the latest message may answer."""
        repeated = interrupted = overtaken = asked_in_turn = ours = failed = False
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
                    message = self.latest("user", before=position)
                    assert message is not None
                    question = Question.from_dict(note["question"])
                    return OpenQuestion(note["id"], question, message, repeated, interrupted, overtaken)
                if "failed" not in note and not (
                    note.get("keeps_question") or (failed and note.get("retry"))
                ):
                    return None
                repeated = repeated or (note.get("outcome") == "unclear" and not failed)
                ours, failed = True, "failed" in note
        return None

    def back(self, before: int | None = None) -> Iterator[tuple[int, Event]]:
        """This session's events with their positions, latest first."""
        for position in reversed(range(len(self.events) if before is None else before)):
            if self.events[position].type_name in ("session_started", "restart"):
                return
            yield position, self.events[position]
