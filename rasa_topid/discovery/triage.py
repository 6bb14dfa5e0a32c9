"""The distinct messages of a log, each with what the bot makes of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rasa_topid.clarify.ambiguity import AmbiguityJudge, Verdict
from rasa_topid.discovery.log import Message, is_payload
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.wordings import is_gibberish, plain

Fate = Literal["skipped", "served", "doubtful", "unmet"]
"""Clicks and gibberish are skipped."""


@dataclass(frozen=True, slots=True, eq=False)
class Distinct:
    """Messages that differ only in case, punctuation and spacing."""

    text: str
    positions: list[int]
    """Where they stand in the log."""
    sentence: np.ndarray
    fate: Fate
    intent: str | None = None
    """The intent that serves them, or else the nearest."""
    off_topic: float = 1.0

    @property
    def count(self) -> int:
        return len(self.positions)


def triage(messages: Sequence[Message], reader: Reader, judge: AmbiguityJudge | None) -> list[Distinct]:
    """In the order of their texts, so that the log's order changes nothing. With no judge, all are unmet."""
    copies = defaultdict(list)
    for position, message in enumerate(messages):
        copies[plain(message.text)].append(position)

    def read(key: str) -> Distinct:
        own = [messages[position] for position in copies[key]]
        text = min(message.text.strip() for message in own)
        encoding = reader.encode(text)
        found = Distinct(text, copies[key], encoding.sentence, "unmet")
        if judge and is_payload(text):
            return replace(found, fate="skipped")
        if judge:
            fate, intent = _fate(own, judge.assess(encoding), judge)
            found = replace(found, fate=fate, intent=intent, off_topic=judge.model.belief(encoding).off_topic)
        return replace(found, fate="skipped") if found.fate != "served" and is_gibberish(encoding) else found

    return reader.map(read, sorted(copies), "Reading")


def _fate(messages: Sequence[Message], verdict: Verdict, judge: AmbiguityJudge) -> tuple[Fate, str]:
    best = verdict.candidates[0].intent
    if verdict.kind == "lost" or judge.is_out_of_scope(best):
        return "unmet", best
    exchanges = [message.exchange for message in messages if message.exchange]
    chosen = [intent for exchange in exchanges for intent in exchange.chosen if intent in judge.model.intents]
    refused = [
        exchange
        for exchange in exchanges
        if exchange.outcome == "neither"
        # A bot that has learnt the request since is sure of an intent that it did not offer then.
        and (verdict.kind != "sure" or any(option.intent == best for option in exchange.question.options))
    ]
    if refused and len(refused) >= len(chosen):
        return "unmet", best
    if chosen:
        return "served", max(sorted(set(chosen)), key=chosen.count)
    return "served" if verdict.kind == "sure" else "doubtful", best
