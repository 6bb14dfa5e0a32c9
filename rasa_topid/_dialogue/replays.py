"""Requests as they are stored in a conversation and sent to the actions. They point at a message's text."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rasa_topid import protocol
from rasa_topid._dialogue import retrieval
from rasa_topid._dialogue.history import Event, History, request_of
from rasa_topid.intents.examples import base_intent
from rasa_topid.request import Request

Replay = dict[str, Any]


def stored(request: Request) -> Replay:
    assessment = {**request.assessment, "version": protocol.VERSION, "replay": True}
    replay = {
        "sent_at": request.source,
        "parse_data": {protocol.KEY: assessment, "entities": request.entities},
    }
    return replay | ({"span": list(request.span)} if request.span else {})


def restored(replay: Mapping[str, Any], history: History) -> Request | None:
    if not (message := history.sent_at(replay["sent_at"])):
        return None
    request, parse_data = request_of(message), replay["parse_data"]
    if "span" in replay:
        request = request.part({"span": replay["span"]})
    # The first release stored only the entities that a reply had added.
    entities = parse_data.get("entities", request.adding(replay.get("entities", ())).entities)
    return replace(request, assessment=parse_data[protocol.KEY], entities=entities)


def order(request: Request, message: Event) -> Replay:
    """Tells an action to send `message` again, as the bot's own policies should see it."""
    replay = stored(request)
    parse_data = replay["parse_data"]
    if request.span and request.text != message.text[slice(*request.span)]:
        parse_data["text"] = request.text
    if request.assessment == request_of(message).assessment:
        return replay
    if intent := request.intent:
        confidence = request.assessment["candidates"][0]["confidence"]
        entry = {"name": base_intent(intent), "confidence": confidence}
        parse_data |= {"intent": dict(entry), "intent_ranking": [entry]}
        if entry["name"] != intent:
            parse_data["intent"]["full_retrieval_intent_name"] = intent
            replay[retrieval.SELECTOR] = {entry["name"]: retrieval.selection([(intent, confidence)])}
        return replay
    # Two-stage fallback offers the next in the ranking, and must not offer what the user has refused.
    left_out = {protocol.FALLBACK_INTENT, *map(base_intent, request.assessment.get("refused", ()))}
    others = [
        entry for entry in message.parse_data.get("intent_ranking", ()) if entry["name"] not in left_out
    ]
    fallback = {"name": protocol.FALLBACK_INTENT, "confidence": 1.0}
    parse_data |= {"intent": fallback, "intent_ranking": [fallback, *others]}
    return replay
