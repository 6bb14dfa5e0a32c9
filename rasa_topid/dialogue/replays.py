"""Orders to replay a message, for `rasa_topid.actions`. They point at its text and never hold it."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rasa_topid import protocol
from rasa_topid.clarify.question import Question
from rasa_topid.clarify.wording import ReplyWords
from rasa_topid.dialogue import retrieval
from rasa_topid.dialogue.history import Event
from rasa_topid.intents.examples import base_intent

Replay = dict[str, Any]


def as_itself(message: Event) -> Replay:
    return _replay(message, protocol.ours(message.parse_data) or {"kind": "sure"})


def as_intent(message: Event, intent: str, entities: Sequence[Mapping[str, Any]] = ()) -> Replay:
    """The message as if it had plainly said `intent`."""
    assessment = {"kind": "sure", "candidates": [{"intent": intent, "confidence": 1.0}]}
    return _with_intent(_replay(message, assessment), intent, 1.0) | {"entities": list(entities)}


def as_fallback(message: Event, *, refused: Collection[str], unmet: str) -> Replay:
    """The message as one that the bot cannot serve. Two-stage fallback will not offer the `refused` again."""
    fallback = {"name": protocol.FALLBACK_INTENT, "confidence": 1.0}
    left_out = {protocol.FALLBACK_INTENT, *map(base_intent, refused)}
    others = [
        entry for entry in message.parse_data.get("intent_ranking", ()) if entry["name"] not in left_out
    ]
    assessment = {"kind": "lost", "unmet": unmet}
    return _replay(message, assessment, intent=fallback, intent_ranking=[fallback, *others])


def as_part(message: Event, part: Mapping[str, Any], *, keep_name: bool) -> Replay:
    """One request of several. `keep_name` is for a form, where `nlu_fallback` would slip into a slot."""
    best = part["candidates"][0]
    replay = _replay(message, {k: v for k, v in part.items() if k != "span"}) | {"span": part["span"]}
    if part["kind"] == "sure" or keep_name:
        return _with_intent(replay, best["intent"], best["confidence"])
    return _with_intent(replay, protocol.FALLBACK_INTENT, 1.0)


def reply_entities(
    reply: Event, question: Question, chosen: Collection[str], words: ReplyWords
) -> list[dict[str, Any]]:
    """The entities that a reply adds: the $77 of "the first, $77", but not the 2 of "2"."""
    pointing = {*words.first, *words.second, *words.third, *words.fourth, *words.last, *words.both}
    pointing_words = _words(" ".join((*pointing, *words.filler)))
    labels = {
        is_chosen: _words(" ".join(o.label for o in question.options if (o.intent in chosen) == is_chosen))
        for is_chosen in (True, False)
    }
    numbers = {str(number) for number, o in enumerate(question.options, 1) if o.intent in chosen}
    kept = []
    for entity in reply.entities:
        if entity.get("start") is not None:
            said = _words(reply.text[entity["start"] : entity["end"]])
            # A digit is a value if it is not the number of an option that the reply names in other words.
            is_named = _words(reply.text) & labels[True] - pointing_words
            is_value = is_named and all(map(str.isdigit, said)) and not said & numbers
            if (said <= pointing_words and not is_value) or said <= labels[False] - labels[True]:
                continue
        # Its offsets would point into the wrong text.
        kept.append({key: value for key, value in entity.items() if key not in ("start", "end")})
    return kept


def _words(text: str) -> set[str]:
    return set(re.findall(r"[$€£]?\w+", text.casefold()))


def _replay(message: Event, assessment: Mapping[str, Any], **parse_data: Any) -> Replay:
    marked = {**assessment, "version": protocol.VERSION, "replay": True}
    return {"sent_at": message.timestamp, "parse_data": {protocol.KEY: marked, **parse_data}}


def _with_intent(replay: Replay, intent: str, confidence: float) -> Replay:
    name = base_intent(intent)
    entry = {"name": name, "confidence": confidence}
    replay["parse_data"] |= {"intent": dict(entry), "intent_ranking": [entry]}
    if name != intent:
        replay["parse_data"]["intent"]["full_retrieval_intent_name"] = intent
        replay[retrieval.SELECTOR] = {name: retrieval.selection([(intent, confidence)])}
    return replay
