"""What the judge knows beside a message's text, and how that changes a belief."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rasa_topid.heads import Answer
from rasa_topid.intents.examples import Entity, base_intent
from rasa_topid.intents.kinds import Kind
from rasa_topid.intents.model import IntentModel
from rasa_topid.intents.scorer import Belief
from rasa_topid.message import Message

_FOLLOW_UP = 0.08
"""From this chance on, a message is read again after the request before it."""
_SAME_AGAIN, _UNKNOWN_AGAIN = 2.5, 0.3
"""How much likelier than a first message a follow-up is to keep the last intent, and to have none."""
_EXPECTED = 6.0
"""How much likelier an intent is when it answers the bot's question."""
_SHORT_ANSWER = 4
"""Words. So short a message, after a question for a name or a date, is most likely that."""
_SHORT_IS_VALUE = 0.9
_UNMISTAKABLE = 0.95
"""The cosine to an example from which a message is that request, even after such a question."""


@dataclass(frozen=True)
class Previous:
    """The last request that the bot served."""

    text: str
    intent: str


@dataclass(frozen=True)
class Context:
    previous: Previous | None = None
    expected: Sequence[str] | None = None
    """The intents that answer the bot's own question, if it has just asked one."""
    entities: Sequence[Entity] = ()
    """What any extractor found in the message."""
    ranking: Mapping[str, float] | None = None
    """The scores of the bot's own classifier, if it has one beside ours."""
    twins: Mapping[str, str] = field(default_factory=dict)
    """Intents that lead to the same flow have the same value."""


def as_follow_up(belief: Belief, message: Message, previous: Previous, model: IntentModel) -> Belief:
    """The belief, moved towards what the message means after the last request as far as it leans on that."""
    if message.follow_up_chance < _FOLLOW_UP or belief.closeness >= _UNMISTAKABLE:
        return belief
    after = model.belief(message.after(previous.text))
    weights = after.chances * np.where(np.array(model.intents) == previous.intent, _SAME_AGAIN, 1)
    after = Belief.of(weights, _UNKNOWN_AGAIN * after.unknown, after.closeness)
    # Where the message means nothing alone, leaning on the last one is the likelier reading.
    leaning, alone = (
        message.follow_up_chance * (1 - after.unknown),
        (1 - message.follow_up_chance) * (1 - belief.unknown),
    )
    share = max(leaning / (leaning + alone + 1e-9), message.follow_up_chance)
    return Belief.of(
        share * after.chances + (1 - share) * belief.chances,
        share * after.unknown + (1 - share) * belief.unknown,
        max(belief.closeness, after.closeness),
    )


def as_answer(belief: Belief, message: Message, context: Context, kinds: Mapping[str, Kind]) -> Belief:
    """The belief, just after the bot has asked something. Only a yes is consent, whatever it resembles."""
    is_question = message.text.rstrip().endswith("?")
    if belief.is_example and not is_question:
        return belief
    is_expected = np.array([base_intent(intent) in (context.expected or ()) for intent in kinds])
    is_yes, is_no = (
        is_expected & [kind.is_yes for kind in kinds.values()],
        is_expected & [kind.is_no for kind in kinds.values()],
    )
    is_other = is_expected & ~is_yes & ~is_no
    content = Belief.of(
        belief.chances * ~is_yes * np.where(is_other, _EXPECTED, 1), belief.unknown + 1e-3, belief.closeness
    )
    weights, unknown = content.chances, content.unknown
    takes_value = is_other & [
        not kind.changes_something and not kind.is_out_of_scope for kind in kinds.values()
    ]
    takes_value &= [kind.is_value or kind.is_small_talk or bool(context.entities) for kind in kinds.values()]
    is_short = len(message.text.split()) <= _SHORT_ANSWER and belief.closeness < _UNMISTAKABLE
    if takes_value.any() and is_short:
        share = _SHORT_IS_VALUE * (
            1 - message.answer_chances[[Answer.WAIT, Answer.ASKS_BACK, Answer.NEVER_MIND]].sum()
        )
        values = (belief.probabilities + 1e-9) * takes_value
        weights, unknown = (1 - share) * weights + share * values / values.sum(), (1 - share) * unknown
    answers = message.answer_chances
    # "Ok?" is no consent.
    consents, hesitates = (0, answers[Answer.YES]) if is_question else (answers[Answer.YES], 0)
    yes = consents * is_yes / max(is_yes.sum(), 1)
    no = answers[[Answer.NO, Answer.NEITHER, Answer.NEVER_MIND]].sum() * is_no / max(is_no.sum(), 1)
    waits = (answers[Answer.WAIT] + hesitates) * is_yes.any()
    rest = 1 - yes.sum() - no.sum() - waits
    return Belief.of(rest * weights + yes + no, float(rest * unknown + waits), belief.closeness)
