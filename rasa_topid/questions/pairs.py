"""Question-answer pairs, and the paper's discriminative score that picks one for each option."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rasa_topid.questions.description import Description, spaced

_MERIT_WEIGHT = 2.0
"""The paper's score alone would offer any two answers that differ, typical of their intents or not."""


@dataclass(frozen=True)
class Pairs:
    """One option's pairs, a row each. Vectors have length 1."""

    descriptions: Sequence[Description]
    """The description that each pair came from."""
    questions: np.ndarray
    answers: np.ndarray
    merits: np.ndarray


def question_answer_pairs(description: Description) -> Iterator[tuple[str, str]]:
    """A pair for each part that can be asked for: the whole, an action's object, and that object's kind."""
    if description.kind != "action":
        yield "What are you asking about?", description.label
        return
    yield "What would you like to do?", description.label
    if description.head:
        yield f"What would you like to {description.verb}?", spaced(description.thing, description.tail)
    if description.modifier:
        yield f"What type of {description.head} would you like to {description.verb}?", description.modifier


def choose(message: np.ndarray, options: Sequence[Pairs]) -> list[Description]:
    """The best description of each option, over every way to take one pair from each.

    For two options the score is the paper's: like questions, unlike answers, questions like the message.
    For more, it is the mean over every two of them. A description also gains by its merit.
    """
    count = len(options)
    scores = np.zeros([len(option.merits) for option in options], np.float32)

    def along(values: np.ndarray, *axes: int) -> np.ndarray:
        return np.expand_dims(values, [axis for axis in range(count) if axis not in axes])

    for axis, option in enumerate(options):
        scores += along(option.questions @ message + _MERIT_WEIGHT * option.merits, axis) / count
    for (axis, one), (other_axis, other) in combinations(enumerate(options), 2):
        likeness = one.questions @ other.questions.T - one.answers @ other.answers.T
        scores += along(likeness, axis, other_axis) * 2 / (count * (count - 1))
    rows = np.unravel_index(scores.argmax(), scores.shape)
    return [option.descriptions[int(row)] for option, row in zip(options, rows, strict=True)]
