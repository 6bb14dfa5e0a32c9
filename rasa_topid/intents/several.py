"""Which of a message's clauses are requests that stand, after asides, restatements and second thoughts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rasa_topid.intents.examples import Entity
from rasa_topid.intents.kinds import Kind
from rasa_topid.intents.model import IntentModel
from rasa_topid.intents.verdict import Verdict
from rasa_topid.message import Clause

_SURE_START = 0.5
"""A clause whose start is less likely is a detail of the last, unless it fits an intent or can be named."""
_SHORTEST_RETRACTION = 4
"""Tokens. A shorter stretch that is ruled out, such as "not Monday", takes back a value and no request."""
_DETAIL_CLASSES = ("NOUN", "PROPN", "NUM", "ADJ")


def standing_requests(
    verdicts: Sequence[Verdict], entities: Sequence[Entity], model: IntentModel, kinds: Mapping[str, Kind]
) -> list[Verdict]:
    """`verdicts` are those of the message's clauses, in order."""
    kept: list[Verdict] = []
    for verdict in verdicts:
        for intent in _taken_back(verdict, model) if kept else ():
            kept = [earlier for earlier in kept if not _is_for(earlier, intent)]
        kind = kinds[_intent(verdict)]
        if verdict.kind == "decline":
            if verdict.reason == "unmet" and (verdict.unmet or verdict.clause.start_chance >= _SURE_START):
                kept.append(verdict)
        elif verdict.kind == "ask" or kind.is_request:
            same = [earlier.clause for earlier in kept if _is_for(earlier, _intent(verdict))]
            if all(_values(clause, entities) != _values(verdict.clause, entities) for clause in same):
                kept.append(verdict)
            elif kind.changes_something and all(_differ(clause, verdict.clause) for clause in same):
                # "Block my debit card and my credit card", or a restatement: only the user knows.
                kept.append(replace(verdict, kind="ask"))
    return kept


def _intent(verdict: Verdict) -> str:
    return verdict.candidates[0].intent


def _is_for(verdict: Verdict, intent: str) -> bool:
    """A declined clause has only a nearest intent, which it does not ask for."""
    return verdict.kind != "decline" and _intent(verdict) == intent


def _taken_back(verdict: Verdict, model: IntentModel) -> Iterator[str]:
    """The intents that a clause rules out, whole or beside its own request."""
    if verdict.reason == "ruled_out":
        yield _intent(verdict)
        return
    for clause in map(verdict.clause.message.within, verdict.clause.ruled_out):
        if len(clause.tokens) >= _SHORTEST_RETRACTION:
            yield model.intents[model.belief(clause).probabilities.argmax()]


def _values(clause: Clause, entities: Sequence[Entity]) -> list[str]:
    return [clause.message.text[e.start : e.end] for e in entities if clause.holds((e.start, e.end))]


def _differ(one: Clause, other: Clause) -> bool:
    """Whether each names a thing that the other does not."""
    words = [word for word in one.message.reading.words if word.word_class in _DETAIL_CLASSES]
    first, second = (
        {w.text.casefold() for w in words if clause.holds((w.start, w.end))} for clause in (one, other)
    )
    return bool(first - second and second - first)
