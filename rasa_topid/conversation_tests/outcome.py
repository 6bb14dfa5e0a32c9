"""What the bot did in one turn, and how that differs from what a test expects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from rasa_topid import protocol
from rasa_topid.clarify.records import Event, exchanges, is_click, is_replay
from rasa_topid.questions.question import Question

# Left out of a turn's actions unless the test names them.
_BACKSTAGE = {
    protocol.LISTEN,
    "action_session_start",
    protocol.ASK,
    protocol.RESOLVE,
    protocol.STALE,
    protocol.NEXT,
}


@dataclass(frozen=True)
class Outcome:
    events: Sequence[Event]
    """The turn's raw events."""
    question: Question | None
    """The clarifying question that was asked in this turn."""
    slots: Mapping[str, Any]
    active_loop: str | None

    @classmethod
    def of(cls, state: Mapping[str, Any], *, since: float) -> "Outcome":
        """From a tracker's full `current_state`. Time marks the turn, since a restart drops events."""
        events = list(dropwhile(lambda event: event["timestamp"] < since, state["events"]))
        asked = any(is_click(button.get("payload")) for button in _buttons(events))
        question = exchanges(state["events"])[-1].question if asked else None
        return cls(events, question, state["slots"], state["active_loop"].get("name"))

    @property
    def buttons(self) -> list[Mapping[str, Any]]:
        return _buttons(self.events)

    @property
    def texts(self) -> list[str]:
        return [event["text"].strip() for event in self._all("bot") if event["text"]]

    def effects(self) -> dict[str, Any]:
        """All that a clarified request must share with a plainly worded one, as checks."""
        slots = {name: value for name, value in self.slots.items() if name != "session_started_metadata"}
        return {"action": self._actions([]), "slot_was_set": slots, "active_loop": self.active_loop}

    def seen(self, expected: Mapping[str, Any]) -> dict[str, Any]:
        """What happened, in the form of `expected`. Where a check holds, it is repeated as it was given."""
        return {check: self._seen(check, value) for check, value in expected.items()}

    def _seen(self, check: str, expected: Any) -> Any:
        match check:
            case "intent":
                return self._intents(expected)
            case "open_intents":
                found = self._all("user")[0]["parse_data"].get("open_intents", [])
                return _in_any_order([f"{i['action']} > {i['object']}".lower() for i in found], expected)
            case "question":
                return (expected is True or self.question.text) if self.question else False
            case "options":
                options = self.question.options if self.question else ()
                return _in_any_order([option.intent for option in options], expected)
            case "buttons":
                return [button["title"] for button in self.buttons]
            case "action":
                return self._actions(expected)
            case "bot":
                return self.texts
            case "bot_includes":
                return [part for part in expected if any(part in text for text in self.texts)]
            case "slot_was_set":
                return {name: self.slots.get(name, "(the domain has no such slot)") for name in expected}
        return self.active_loop

    def _intents(self, expected: list[str]) -> list[str]:
        """The intents that the bot acted on: those of the replayed messages, if there are any."""
        messages = self._all("user")
        names = []
        for message in [message for message in messages if is_replay(message)] or messages[:1]:
            name = message["parse_data"]["intent"].get("name")
            selected = (message["parse_data"].get("response_selector") or {}).get(name) or {}
            sub_intent = selected.get("response", {}).get("intent_response_key")
            names.append(name if name in expected else sub_intent or name)
        return names

    def _actions(self, expected: list[str]) -> list[str]:
        hidden = _BACKSTAGE.difference(expected)
        return [event["name"] for event in self._all("action") if event["name"] not in hidden]

    def _all(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["event"] == kind]


def _buttons(events: Sequence[Event]) -> list[Mapping[str, Any]]:
    messages = (event for event in events if event["event"] == "bot")
    return [button for message in messages for button in message["data"].get("buttons") or []]


def _in_any_order(found: list[str], expected: list[str]) -> list[str]:
    return expected if sorted(found) == sorted(expected) else found
