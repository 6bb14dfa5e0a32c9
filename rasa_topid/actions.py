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
        plan = self._plan(tracker.events)
        if "say" in plan:
            # As plain text, which Rasa does not search for {slots}.
            dispatcher.utter_message(**plan["say"])
        events = list(plan.get("events", []))
        if replay := plan.get("replay"):
            events.append(_replayed(tracker.events, replay))
        return events

    def _plan(self, events: list[Event]) -> dict[str, Any]:
        for event in reversed(events):
            if event["event"] == "action":
                break
            if plan := (event.get("metadata") or {}).get(protocol.PLAN):
                if plan["version"] > protocol.VERSION:
                    raise RuntimeError("The action server's rasa-topid is older than the bot's. Upgrade it.")
                return dict(plan)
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


class NameUnmetRequest(Action):
    """For a fallback rule: tells the user which request the bot cannot serve."""

    def name(self) -> str:
        return protocol.NAME_UNMET

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> list[Event]:
        if text := protocol.ours(tracker.latest_message).get("unmet"):
            dispatcher.utter_message(text=text)
        elif protocol.DEFAULT_RESPONSE in domain.get("responses", {}):
            dispatcher.utter_message(response=protocol.DEFAULT_RESPONSE)
        else:
            dispatcher.utter_message(text="Sorry, I can't help with that yet.")
        return []


def _replayed(events: list[Event], replay: Mapping[str, Any]) -> Event:
    """A copy of an earlier message, or of part of one, as the plan wants it read."""
    source = next(e for e in reversed(events) if e["event"] == "user" and e["timestamp"] == replay["sent_at"])
    parse_data = {**source["parse_data"], "entities": _without_blanks(source["parse_data"]["entities"])}
    if span := replay.get("span"):
        parse_data.update(_part(source["text"], parse_data, *span))
    parse_data.update(replay["parse_data"])
    if added := _without_blanks(replay.get("entities", [])):
        replaced = {_role(entity) for entity in added}
        parse_data["entities"] = [e for e in parse_data["entities"] if _role(e) not in replaced] + added
    if selector := {**parse_data.get("response_selector", {}), **replay.get("response_selector", {})}:
        # Without this list Rasa's schema check refuses the event, and the user gets silence.
        parse_data["response_selector"] = {"all_retrieval_intents": [], **selector}
    return {**source, "timestamp": None, "text": parse_data["text"], "parse_data": parse_data}


def _without_blanks(entities: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """spaCy's entities have a confidence of None, for which Rasa's schema check would refuse the event."""
    return [{k: v for k, v in entity.items() if v is not None or k == "value"} for entity in entities]


def _role(entity: Mapping[str, Any]) -> tuple[Any, ...]:
    return entity["entity"], entity.get("role"), entity.get("group")


def _part(text: str, parse_data: Mapping[str, Any], start: int, end: int) -> dict[str, Any]:
    """The parse data that carries offsets, cut down to `text[start:end]`."""

    def inside(*spans: list[int]) -> bool:
        return all(start <= first < end for first, _ in spans)

    def moved(span: list[int]) -> list[int]:
        return [span[0] - start, min(span[1], end) - start]

    entities = []
    for entity in parse_data["entities"]:
        if "start" not in entity:
            entities.append(entity)
        elif inside(span := [entity["start"], entity["end"]]):
            entities.append({**entity, **dict(zip(("start", "end"), moved(span), strict=True))})
    open_intents = [
        {**intent, "action_span": moved(intent["action_span"]), "object_span": moved(intent["object_span"])}
        for intent in parse_data.get("open_intents", [])
        if inside(intent["action_span"], intent["object_span"])
    ]
    tokens = [moved(span) for span in parse_data.get("text_tokens", []) if inside(span)]
    return {
        "text": text[start:end],
        "entities": entities,
        "open_intents": open_intents,
        "text_tokens": tokens,
    }
