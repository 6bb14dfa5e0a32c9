"""The custom actions. They keep no state and need only rasa-sdk: the policy decides, and they carry it out.

A bot loads them with one line in its `actions` package: `from rasa_topid.actions import *`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.executor import CollectingDispatcher

from rasa_topid import protocol
from rasa_topid.protocol import ACTION_NAMES

__all__ = ["ACTION_NAMES", "Ask", "NameUnmetRequest", "Next", "Resolve", "Stale"]

Event = dict[str, Any]


class _Planned(Action, ABC):
    """Says what the policy's plan says, and replays the message that it names."""

    @abstractmethod
    def name(self) -> str: ...

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> list[Event]:
        plan = _plan(tracker.events) or self._unplanned(tracker, domain)
        if "say" in plan:
            # As plain text, which Rasa does not search for {slots}.
            dispatcher.utter_message(**plan["say"])
        replayed = [_replayed(tracker.events, plan["replay"])] if "replay" in plan else []
        return [*plan.get("events", []), *replayed, *plan.get("after", [])]

    def _unplanned(self, tracker: Tracker, domain: Any) -> dict[str, Any]:
        raise RuntimeError(
            f"Only ClarificationPolicy may run {self.name()}. Take it out of rules and stories. For "
            "`rasa interactive` or the API's /execute, set `observe_only: true` on AmbiguityDetector."
        )


class Ask(_Planned):
    def name(self) -> str:
        return protocol.ASK


class Resolve(_Planned):
    def name(self) -> str:
        return protocol.RESOLVE


class Stale(_Planned):
    def name(self) -> str:
        return protocol.STALE


class Next(_Planned):
    def name(self) -> str:
        return protocol.NEXT


class NameUnmetRequest(_Planned):
    """Tells the user which request the bot cannot serve. A fallback rule may run it too."""

    def name(self) -> str:
        return protocol.NAME_UNMET

    def _unplanned(self, tracker: Tracker, domain: Any) -> dict[str, Any]:
        if text := protocol.ours(tracker.latest_message).get("unmet"):
            return {"say": {"text": text}}
        if protocol.DEFAULT_RESPONSE in domain.get("responses", {}):
            return {"say": {"response": protocol.DEFAULT_RESPONSE}}
        return {"say": {"text": "Sorry, I can't help with that."}}


def _plan(events: list[Event]) -> dict[str, Any] | None:
    for event in reversed(events):
        if event["event"] == "action":
            break
        if plan := (event.get("metadata") or {}).get(protocol.PLAN):
            if plan["version"] > protocol.VERSION:
                raise RuntimeError("The action server's rasa-topid is older than the bot's. Upgrade it.")
            return dict(plan)
    return None


def _replayed(events: list[Event], replay: Mapping[str, Any]) -> Event:
    """A copy of an earlier message, or of part of one, as the plan wants it read."""
    source = next(e for e in reversed(events) if e["event"] == "user" and e["timestamp"] == replay["sent_at"])
    parse_data = dict(source["parse_data"])
    if span := replay.get("span"):
        parse_data |= _part(source["text"], parse_data, *map(int, span))
    parse_data |= replay["parse_data"]
    parse_data["entities"] = list(map(_valid, parse_data["entities"]))
    if selector := {**parse_data.get("response_selector", {}), **replay.get("response_selector", {})}:
        # Without this list Rasa's schema check refuses the event, and the user gets silence.
        parse_data["response_selector"] = {"all_retrieval_intents": [], **selector}
    return {**source, "timestamp": None, "text": parse_data["text"], "parse_data": parse_data}


def _valid(entity: Mapping[str, Any]) -> dict[str, Any]:
    """Rasa's schema check would refuse spaCy's confidence of None. DynamoDB makes floats of offsets."""
    offsets = {key: int(entity[key]) for key in ("start", "end") if entity.get(key) is not None}
    return {key: value for key, value in entity.items() if value is not None or key == "value"} | offsets


def _part(text: str, parse_data: Mapping[str, Any], start: int, end: int) -> dict[str, Any]:
    """The text, its tokens and its open intents, cut down to `text[start:end]`."""

    def inside(*spans: list[int]) -> bool:
        return all(start <= first < end for first, _ in spans)

    def moved(span: list[int]) -> list[int]:
        return [int(span[0]) - start, min(int(span[1]), end) - start]

    open_intents = [
        {**intent, "action_span": moved(intent["action_span"]), "object_span": moved(intent["object_span"])}
        for intent in parse_data.get("open_intents", [])
        if inside(intent["action_span"], intent["object_span"])
    ]
    tokens = [moved(span) for span in parse_data.get("text_tokens", []) if inside(span)]
    return {"text": text[start:end], "open_intents": open_intents, "text_tokens": tokens}
