"""What users' answers say: how each question fares, and which messages they have labelled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.records import Exchange
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.wordings import is_gibberish, plain
from rasa_topid.intents.examples import Example
from rasa_topid.parallel import chunks

_LONGEST_EXAMPLE = 400
_AGREEMENT = 0.8
_SAME_MEANING = 0.95
_VAGUE = 0.5


@dataclass(frozen=True)
class QuestionUse:
    """Questions between the same intents count as one, under their commonest text."""

    text: str
    intents: list[str]
    asked: int
    answered: int
    neither: int
    abandoned: int
    """The user left, cancelled or changed the subject."""
    chosen: dict[str, int]


@dataclass(frozen=True)
class Lessons:
    examples: list[Example]
    left_out: dict[str, int]
    """How many distinct answered messages are no examples, by reason."""


def question_uses(exchanges: Sequence[Exchange]) -> list[QuestionUse]:
    """Most asked first."""
    by_intents = defaultdict(list)
    for exchange in exchanges:
        by_intents[tuple(sorted(option.intent for option in exchange.question.options))].append(exchange)
    uses = []
    for intents, own in sorted(by_intents.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        outcomes = Counter(exchange.outcome for exchange in own)
        answered, neither = outcomes["chosen"] + outcomes["other"], outcomes["neither"]
        chosen = dict(Counter(intent for exchange in own for intent in exchange.chosen).most_common())
        ((text, _),) = Counter(exchange.question.text for exchange in own).most_common(1)
        abandoned = len(own) - answered - neither
        uses.append(QuestionUse(text, list(intents), len(own), answered, neither, abandoned, chosen))
    return uses


def lessons(exchanges: Sequence[Exchange], known: Sequence[Example], reader: Reader) -> Lessons:
    """The answered messages that are safe to add to the `known` examples."""
    answers: dict[str, list[Exchange]] = defaultdict(list)
    for exchange in exchanges:
        if exchange.outcome in ("chosen", "other", "neither"):
            answers[plain(exchange.message)].append(exchange)
    # A message that only ever got "neither" is for `discover`.
    votes = dict(_vote(own) for _, own in sorted(answers.items()) if any(e.outcome == "chosen" for e in own))
    taught, intents = {plain(example.text) for example in known}, {example.intent for example in known}
    examples, left_out = list(votes), {}

    def leave_out(reason: str, is_unfit: Iterable[bool]) -> None:
        fit = [example for example, unfit in zip(examples, is_unfit, strict=True) if not unfit]
        if len(fit) < len(examples):
            left_out[reason] = len(examples) - len(fit)
        examples[:] = fit

    leave_out(
        "already an example",
        (not taught.isdisjoint(map(plain, (e.text, reader.shown(e.text)))) for e in examples),
    )
    leave_out("chosen for an intent that is gone", (example.intent not in intents for example in examples))
    leave_out(
        "too long or garbled",
        (len(e.text) > _LONGEST_EXAMPLE or is_gibberish(reader.encode(e.text)) for e in examples),
    )
    disputed = _disputed(examples, reader.encoder.sentences(example.text for example in examples))
    leave_out("answered in different ways", disputed | np.array([not votes[e] for e in examples], bool))
    leave_out("vague", _vague(examples, known, reader) if examples else [])
    return Lessons(sorted(examples, key=lambda example: example.intent), left_out)


def _vote(answers: Sequence[Exchange]) -> tuple[Example, bool]:
    """A message with its commonest answer, and whether its users agree on that one intent."""
    ((chosen, votes),) = Counter(e.chosen for e in answers if e.outcome == "chosen").most_common(1)
    example = Example(min(exchange.message.strip() for exchange in answers), chosen[0])
    return example, len(chosen) == 1 and votes >= _AGREEMENT * len(answers)


def _vague(examples: Sequence[Example], known: Sequence[Example], reader: Reader) -> list[bool]:
    """Whether each still seems vague to a model that has learnt from the others.

    As an example, a vague message would teach the bot to guess where it should ask.
    """
    beliefs = IntentModel.fit([*examples, *known], reader.encoder).held_out.beliefs()
    return [belief.vague > _VAGUE for belief in beliefs[: len(examples)]]


def _disputed(examples: Sequence[Example], vectors: np.ndarray) -> np.ndarray:
    """Whether users gave other answers to messages that mean the same."""
    intents = np.unique([example.intent for example in examples], return_inverse=True)[1]
    disputed = np.empty(len(examples), bool)
    for rows in chunks(range(len(examples)), 500):
        same = vectors[rows] @ vectors.T >= _SAME_MEANING
        agreeing = same & (intents[rows, None] == intents)
        disputed[rows] = agreeing.sum(axis=1) < _AGREEMENT * same.sum(axis=1)
    return disputed
