"""What users' answers say: how each question fares, and which messages they have labelled."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasa_topid.clarifier import Clarifier
from rasa_topid.clarify.records import Exchange, is_click
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.wordings import is_gibberish, plain
from rasa_topid.heads import Safety
from rasa_topid.intents.examples import Example
from rasa_topid.message import Message
from rasa_topid.parallel import chunks
from rasa_topid.replies import read_reply

_LONGEST_EXAMPLE = 400
_AGREEMENT = 0.8
_SAME_MEANING = 0.95
_VAGUE = 0.5
_DISPUTED = "answered in different ways"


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


def lessons(exchanges: Sequence[Exchange], bot: Clarifier, reader: Reader) -> Lessons:
    """The answered messages that are safe to add to the bot's examples."""
    answers: dict[str, list[Exchange]] = defaultdict(list)
    for exchange in exchanges:
        if exchange.outcome in ("chosen", "other", "neither"):
            answers[plain(exchange.message)].append(exchange)
    taught = {plain(example.text) for example in bot.examples}

    def check(own: list[Exchange]) -> tuple[Example, np.ndarray, str | None]:
        example, is_agreed = _vote(own)
        message = reader.analyse(example.text)
        votes = [exchange for exchange in own if exchange.chosen == (example.intent,)]
        if not taught.isdisjoint(map(plain, (example.text, reader.shown(example.text)))):
            fault: str | None = "already an example"
        elif example.intent not in bot.judge.model.intents:
            fault = "chosen for an intent that is gone"
        elif len(example.text) > _LONGEST_EXAMPLE or is_gibberish(message.encoding):
            fault = "too long or garbled"
        elif not is_agreed:
            fault = _DISPUTED
        elif not any(_is_clear_choice(vote, bot, reader) for vote in votes):
            fault = "answered unclearly"
        else:
            fault = _fault_of(message, example.intent, bot)
        return example, message.encoding.sentence, fault

    # A message that only ever got "neither" is for `discover`.
    chosen = [own for _, own in sorted(answers.items()) if any(e.outcome == "chosen" for e in own)]
    checked = reader.map(check, chosen, "Checking")
    faults = [fault for _, _, fault in checked]
    disputed = _disputed(
        [example for example, _, _ in checked], np.array([vector for _, vector, _ in checked])
    )
    faults = [
        fault or (_DISPUTED if is_disputed else None)
        for fault, is_disputed in zip(faults, disputed, strict=True)
    ]
    examples = [example for (example, _, _), fault in zip(checked, faults, strict=True) if not fault]
    return Lessons(sorted(examples, key=lambda example: example.intent), dict(Counter(filter(None, faults))))


def _vote(answers: Sequence[Exchange]) -> tuple[Example, bool]:
    """A message with its commonest answer, and whether its users agree on that one intent."""
    ((chosen, votes),) = Counter(e.chosen for e in answers if e.outcome == "chosen").most_common(1)
    example = Example(min(exchange.message.strip() for exchange in answers), chosen[0])
    return example, len(chosen) == 1 and votes >= _AGREEMENT * len(answers)


def _is_clear_choice(exchange: Exchange, bot: Clarifier, reader: Reader) -> bool:
    """Whether the reply still reads as that choice. The bot that logged it may have misread it."""
    if is_click(exchange.reply):
        return True
    reply = read_reply(
        reader.analyse(exchange.reply or ""), exchange.question, exchange.message, bot.judge, bot.wording
    )
    return (reply.kind, reply.intents) == ("chosen", exchange.chosen)


def _fault_of(message: Message, intent: str, bot: Clarifier) -> str | None:
    """Why the message would teach the wrong thing, whatever its writer chose afterwards."""
    verdict = bot.judge.decide(message)
    if verdict.kind == "several":
        return "more than one request"
    is_no_request = verdict.reason in ("ruled_out", "no_request") or message.safety != Safety.HARMLESS
    if is_no_request or not bot.judge.is_asked_for(message.whole, intent):
        return "not asking for the intent"
    # As an example, a vague message would teach the bot to guess where it should ask.
    return "vague" if message.vagueness > _VAGUE else None


def _disputed(examples: Sequence[Example], vectors: np.ndarray) -> np.ndarray:
    """Whether users gave other answers to messages that mean the same."""
    intents = np.unique([example.intent for example in examples], return_inverse=True)[1]
    disputed = np.empty(len(examples), bool)
    for rows in chunks(range(len(examples)), 500):
        same = vectors[rows] @ vectors.T >= _SAME_MEANING
        agreeing = same & (intents[rows, None] == intents)
        disputed[rows] = agreeing.sum(axis=1) < _AGREEMENT * same.sum(axis=1)
    return disputed
