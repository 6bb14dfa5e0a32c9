"""The distinct messages of a log, each with what the bot makes of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rasa_topid.discovery.log import Utterance, is_payload
from rasa_topid.discovery.reader import READ_CHARACTERS, Reader
from rasa_topid.discovery.wordings import is_gibberish, plain, standing_alone
from rasa_topid.heads import Safety
from rasa_topid.judge import Judge, Verdict

Fate = Literal["skipped", "crisis", "served", "doubtful", "unmet"]
"""Clicks and gibberish are skipped."""

_LIKELY = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Distinct:
    """Messages that differ only in case, punctuation and spacing."""

    text: str
    """One of them. Where it holds several requests, the one that the bot is least able to serve."""
    positions: list[int]
    """Where they stand in the log."""
    vector: np.ndarray
    fate: Fate
    intent: str | None = None
    """The intent that serves them, or else the nearest."""
    unknown: float = 1.0
    """The chance that no intent serves them."""

    @property
    def count(self) -> int:
        return len(self.positions)


def triage(messages: Sequence[Utterance], reader: Reader, judge: Judge | None) -> list[Distinct]:
    """In the order of their texts, so that the log's order changes nothing. With no judge, all are unmet."""
    copies = defaultdict(list)
    for position, message in enumerate(messages):
        copies[plain(message.text[:READ_CHARACTERS])].append(position)

    def read(key: str) -> Distinct:
        own = [messages[position] for position in copies[key]]
        text = min(message.text.strip() for message in own)
        message = reader.analyse(text)
        fate: Fate = "unmet"
        vector, intent, unknown = message.encoding.sentence, None, 1.0
        if judge and is_payload(text):
            return Distinct(text, copies[key], vector, "skipped")
        if judge:
            verdict = judge.decide(message)
            if verdict.parts:
                verdict = max(verdict.parts, key=lambda part: (part.kind == "decline", part.unknown))
                text = standing_alone(verdict.clause.text)
                vector = reader.analyse(text).encoding.sentence
            (fate, intent), unknown = _fate(own, verdict, judge), verdict.unknown
        if message.safety == Safety.CRISIS:
            fate = "crisis"
        elif fate != "served" and is_gibberish(message.encoding):
            fate = "skipped"
        return Distinct(text, copies[key], vector, fate, intent, unknown)

    return reader.map(read, sorted(copies), "Reading")


def _fate(messages: Sequence[Utterance], verdict: Verdict, judge: Judge) -> tuple[Fate, str]:
    best = verdict.candidates[0].intent
    if judge.is_out_of_scope(best):
        return "unmet", best
    if verdict.kind == "decline":
        # A complaint may show what the bot lacks. "Don't block my card" does not.
        is_about_known = verdict.reason in ("no_request", "ruled_out") and verdict.unknown < _LIKELY
        return "doubtful" if is_about_known else "unmet", best
    exchanges = [message.exchange for message in messages if message.exchange]
    chosen = [intent for exchange in exchanges for intent in exchange.chosen if intent in judge.model.intents]
    refused = [
        exchange
        for exchange in exchanges
        if exchange.outcome == "neither"
        # A bot that has learnt the request since is sure of an intent that it did not offer then.
        and (verdict.kind != "run" or any(option.intent == best for option in exchange.question.options))
    ]
    if refused and len(refused) >= len(chosen):
        return "unmet", best
    if chosen:
        return "served", max(sorted(set(chosen)), key=chosen.count)
    is_only_confirmed = len(verdict.candidates) == 1 and judge.needs_confirming(best)
    is_served = verdict.kind == "run" or (is_only_confirmed and verdict.candidates[0].confidence > _LIKELY)
    return "served" if is_served else "doubtful", best
