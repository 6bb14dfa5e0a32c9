"""A text with all that the network should learn from it, held by character so that it can be edited."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rasa_topid.open_intents.decoding import ACTION, NONE, OBJECT
from rasa_topid.open_intents.layout import WORD_CLASSES

UNKNOWN_CLASS = -1
_CLASS_NUMBERS = {name: number for number, name in enumerate(WORD_CLASSES)}
_NOUN, _VERB = _CLASS_NUMBERS["NOUN"], _CLASS_NUMBERS["VERB"]
_MISTAKEN_FOR_VERB = [_CLASS_NUMBERS[name] for name in ("NOUN", "PROPN", "ADJ", "INTJ", "ADV", "AUX", "X")]
_MISTAKEN_FOR_NOUN = [_CLASS_NUMBERS[name] for name in ("VERB", "ADJ", "INTJ", "X")]


@dataclass(frozen=True, eq=False)
class Lesson:
    text: str
    tags: np.ndarray
    """(characters,): `NONE`, `ACTION` or `OBJECT`. A word's first character counts."""
    classes: np.ndarray
    """(characters,): positions in `WORD_CLASSES`, or `UNKNOWN_CLASS`."""
    pairs: tuple[tuple[int, int], ...] = ()
    """A character of an action's first word, and one of its object's last word."""

    @classmethod
    def plain(cls, text: str) -> "Lesson":
        """A text with no intent."""
        return cls(text, np.full(len(text), NONE, np.int8), np.full(len(text), UNKNOWN_CLASS, np.int8))

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Lesson":
        """From a row's `intents`, and a parser's `classes` if there are any."""
        spans = [(intent["action_span"], intent["object_span"]) for intent in row["intents"]]
        pairs = tuple((action[0], thing[1] - 1) for action, thing in spans)
        lesson = replace(cls.plain(row["text"]), pairs=pairs)
        for start, end, name in row.get("classes", ()):
            lesson.classes[start:end] = _CLASS_NUMBERS.get(name, UNKNOWN_CLASS)
        for action, thing in spans:
            lesson.tags[slice(*thing)] = OBJECT
            lesson.tags[slice(*action)] = ACTION
        # A parser trained on news takes "book" in "book a flight" for a noun. The intents know better.
        for action, thing in pairs:
            lesson._correct_word(action, _MISTAKEN_FOR_VERB, _VERB)
            lesson._correct_word(thing, _MISTAKEN_FOR_NOUN, _NOUN)
        return lesson

    def rewritten(self, text: str, origins: Sequence[int]) -> "Lesson":
        """The lesson for `text`, whose characters come from these ascending places in the old text."""
        places = np.asarray(origins, int)
        pairs = tuple(
            (bisect(origins, action) - 1, bisect(origins, thing) - 1)
            for action, thing in self.pairs
            if places[0] <= min(action, thing) and max(action, thing) <= places[-1]
        )
        return Lesson(text, self.tags[places], self.classes[places], pairs)

    def part(self, start: int, end: int) -> "Lesson":
        return self.rewritten(self.text[start:end], range(start, end))

    def without_intents(self) -> "Lesson":
        return replace(Lesson.plain(self.text), classes=self.classes)

    def __add__(self, other: "Lesson") -> "Lesson":
        shift = len(self.text)
        return Lesson(
            self.text + other.text,
            np.concatenate([self.tags, other.tags]),
            np.concatenate([self.classes, other.classes]),
            (*self.pairs, *((action + shift, thing + shift) for action, thing in other.pairs)),
        )

    def _correct_word(self, place: int, mistakes: list[int], right: int) -> None:
        while place and self.text[place - 1].isalnum():
            place -= 1
        # "things to do" ends in a true verb.
        if self.classes[place] in mistakes and (right == _VERB or not self.text.endswith(" to ", 0, place)):
            self.classes[place] = right
