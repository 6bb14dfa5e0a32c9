"""A text with all that the network should learn from it, held by character so that it can be edited."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rasa_topid.open_intents.weights import WORD_CLASSES

UNKNOWN_CLASS = -1
_CLASS_NUMBERS = {name: number for number, name in enumerate(WORD_CLASSES)}
_NOUN, _VERB = _CLASS_NUMBERS["NOUN"], _CLASS_NUMBERS["VERB"]
_MISTAKEN_FOR_VERB = [_CLASS_NUMBERS[name] for name in ("NOUN", "PROPN", "ADJ", "INTJ", "ADV", "AUX", "X")]
_MISTAKEN_FOR_NOUN = [_CLASS_NUMBERS[name] for name in ("VERB", "ADJ", "INTJ", "X")]


@dataclass(frozen=True, eq=False)
class Lesson:
    text: str
    existence: float
    roles: np.ndarray
    """(characters, 2): the chance of being in an action, and in an object. A word's first one counts."""
    classes: np.ndarray
    """(characters,): positions in `WORD_CLASSES`, or `UNKNOWN_CLASS`."""
    pairs: tuple[tuple[int, int, float], ...] = ()
    """A character of an action's first word, one of an object's last word, and the pair's chance."""

    @classmethod
    def plain(cls, text: str) -> "Lesson":
        """A text with no intent."""
        return cls(
            text, 0.0, np.zeros((len(text), 2), np.float16), np.full(len(text), UNKNOWN_CLASS, np.int8)
        )

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Lesson":
        """From labelled `intents` or a teacher's `soft` labels, and a parser's `classes` if there are any."""
        lesson = cls.plain(row["text"])
        for start, end, name in row.get("classes", ()):
            lesson.classes[start:end] = _CLASS_NUMBERS.get(name, UNKNOWN_CLASS)
        if soft := row.get("soft"):
            for start, *chances in soft["tags"]:
                lesson.roles[start] = chances
            lesson = replace(lesson, existence=soft["existence"], pairs=tuple(map(tuple, soft["pairs"])))
        else:
            spans = [(intent["action_span"], intent["object_span"]) for intent in row["intents"]]
            for action, thing in spans:
                lesson.roles[slice(*thing)] = (0, 1)
                lesson.roles[slice(*action)] = (1, 0)
            pairs = tuple((action[0], thing[1] - 1, 1.0) for action, thing in spans)
            lesson = replace(lesson, existence=float(bool(pairs)), pairs=pairs)
        lesson._correct_classes()
        return lesson

    def rewritten(self, text: str, origins: Sequence[int]) -> "Lesson":
        """The lesson for `text`, whose characters come from these ascending places in the old text."""
        places = np.asarray(origins, int)
        pairs = tuple(
            (bisect(origins, action) - 1, bisect(origins, thing) - 1, chance)
            for action, thing, chance in self.pairs
            if places[0] <= min(action, thing) and max(action, thing) <= places[-1]
        )
        existence = self.existence if pairs or not self.pairs else 0.0
        return Lesson(text, existence, self.roles[places], self.classes[places], pairs)

    def part(self, start: int, end: int) -> "Lesson":
        return self.rewritten(self.text[start:end], range(start, end))

    def without_intents(self) -> "Lesson":
        return replace(Lesson.plain(self.text), classes=self.classes)

    def __add__(self, other: "Lesson") -> "Lesson":
        shift = len(self.text)
        return Lesson(
            self.text + other.text,
            max(self.existence, other.existence),
            np.concatenate([self.roles, other.roles]),
            np.concatenate([self.classes, other.classes]),
            (
                *self.pairs,
                *((action + shift, thing + shift, chance) for action, thing, chance in other.pairs),
            ),
        )

    def _correct_classes(self) -> None:
        """A parser trained on news takes "book" in "book a flight" for a noun. The intents know better."""
        for action, thing, chance in self.pairs:
            if chance > 0.7:
                self._correct_word(action, _MISTAKEN_FOR_VERB, _VERB)
                self._correct_word(thing, _MISTAKEN_FOR_NOUN, _NOUN)

    def _correct_word(self, place: int, mistakes: list[int], right: int) -> None:
        while place and self.text[place - 1].isalnum():
            place -= 1
        # "things to do" ends in a true verb.
        if self.classes[place] in mistakes and (right == _VERB or not self.text.endswith(" to ", 0, place)):
            self.classes[place] = right
