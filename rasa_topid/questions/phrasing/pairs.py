"""Question-answer pairs, and the paper's discriminative score that picks one for each option."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rasa_topid.questions.phrasing.description import Description, spaced

# The paper's score alone would offer any two answers that differ, true to their intents or not.
_MERIT_WEIGHT = 6.0
_CONTRAST_WEIGHT = 3.0


@dataclass(frozen=True)
class Pairs:
    """One intent's pairs, a row each. Vectors have length 1."""

    descriptions: Sequence[Description]
    """The description that each pair came from."""
    questions: np.ndarray
    answers: np.ndarray
    wholes: np.ndarray
    """The whole description's meaning."""
    merits: np.ndarray
    centre: np.ndarray


def question_answer_pairs(description: Description) -> Iterator[tuple[str, str]]:
    """A pair for each part that can be asked for: the action, its object, its modifier, its role."""
    verb, head, tail = description.verb, description.head, description.tail
    if description.kind != "action":
        yield "What are you asking about?", description.text
        if description.modifier:
            yield f"What type of {head} are you asking about?", spaced(description.modifier, tail)
        return
    yield "What would you like to do?", description.text
    if head:
        yield f"What would you like to {verb}?", spaced(description.thing, tail)
    if description.modifier:
        yield f"What type of {head} would you like to {verb}?", description.modifier
    if description.role:
        yield f"{description.role} would you like to {spaced(verb, description.thing)}?", tail


def choose(message: np.ndarray, options: Sequence[Pairs]) -> list[Description]:
    """The best description of each option, over every way to take one pair from each.

    For two options the score is the paper's: like questions, unlike answers, questions like the message.
    For more, it is the mean over every two of them. A description also gains by its merit, and loses as far
    as it fits another of the options better than its own.
    """
    count = len(options)
    scores = np.zeros([len(option.merits) for option in options], np.float32)

    def along(values: np.ndarray, *axes: int) -> np.ndarray:
        return np.expand_dims(values, [axis for axis in range(count) if axis not in axes])

    centres = np.array([option.centre for option in options])
    for axis, option in enumerate(options):
        fits = option.wholes @ centres.T
        contrast = fits[:, axis] - np.delete(fits, axis, axis=1).max(axis=1, initial=0)
        worth = _MERIT_WEIGHT * option.merits + _CONTRAST_WEIGHT * np.minimum(contrast, 0.1)
        scores += along(option.questions @ message + worth, axis) / count
    for (axis, one), (other_axis, other) in combinations(enumerate(options), 2):
        likeness = one.questions @ other.questions.T - one.answers @ other.answers.T
        scores += along(likeness, axis, other_axis) * 2 / (count * (count - 1))
    rows = np.unravel_index(scores.argmax(), scores.shape)
    return [option.descriptions[int(row)] for option, row in zip(options, rows, strict=True)]
