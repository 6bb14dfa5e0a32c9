"""Messages as a report shows them: masked, with their requests and the attention on each word."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from rasa_topid.clarify.phrasing.lexicon import inflect
from rasa_topid.discovery.export import one_line, printable
from rasa_topid.discovery.masking import mask
from rasa_topid.encoder import CustomEncoder, Encoder, Encoding
from rasa_topid.open_intents.model import OpenIntentModel, Reading
from rasa_topid.parallel import map_in_threads

Item = TypeVar("Item")

READ_CHARACTERS = 1000
"""A longer message is grouped, named and shown by its start."""
LONGEST_PHRASE = 60
_NUMBER = re.compile(r"\b\d+([.,]\d+)*\b")
_LOOSE_HYPHEN = re.compile(r"\b(- | -)\b")
_NEGATED = re.compile(r"(\bnot|n['’]t|\bnever)( \w+){0,3} $", re.IGNORECASE)
_PARTICIPLE = ("ed", "ing", "en", "lost")
_IN_NOUN_PHRASE = {"ADJ", "NOUN", "PROPN"}


@dataclass(frozen=True)
class Gist:
    """What a message is about, in lower case, with N for each number."""

    requests: tuple[str, ...]
    """Each open intent, as "cancel subscription"."""
    topics: tuple[str, ...]
    """Its noun phrases."""
    states: tuple[str, ...]
    """What is said of them, such as "declined" or "not working"."""


@dataclass(frozen=True)
class Piece:
    """A stretch of a message. Its role is "action", "object" or empty."""

    text: str
    role: str
    attention: float


class Reader:
    def __init__(self, encoder: Encoder, open_intents: OpenIntentModel, *, masks: bool = True) -> None:
        self.encoder = encoder
        self.open_intents = open_intents
        self.masks = masks
        self.has_custom_encoder = isinstance(encoder, CustomEncoder)
        self._gists: dict[str, Gist] = {}

    def shown(self, text: str) -> str:
        return one_line(self._hidden(text))

    def encode(self, text: str) -> Encoding:
        return self.encoder.encode(text[:READ_CHARACTERS])

    def read(self, text: str) -> tuple[Encoding, Reading]:
        encoding = self.encode(text)
        reading = self.open_intents.read(encoding)
        if text not in self._gists:
            self._gists[text] = self._gist(text, reading)
        return encoding, reading

    def map(self, function: Callable[[str], Item], texts: Sequence[str], label: str) -> list[Item]:
        """The function's results, on every core. A custom encoder cannot be shared between threads."""
        results = map(function, texts) if self.has_custom_encoder else map_in_threads(function, texts)
        return list(_with_progress(results, len(texts), label))

    def track(self, items: Sequence[Item], label: str) -> Iterable[Item]:
        return _with_progress(items, len(items), label)

    def has_read(self, text: str) -> bool:
        return text in self._gists

    def gist(self, text: str) -> Gist:
        if not self.has_read(text):
            self.read(text)
        return self._gists[text]

    def pieces(self, text: str) -> list[Piece]:
        """The message as shown, cut wherever its role or its attention changes."""
        _, reading = self.read(text)
        shown = printable(self._hidden(text)[:READ_CHARACTERS])
        roles, weights = [""] * len(shown), [0.0] * len(shown)
        for intent in reading.intents:
            for role, (start, end) in (("object", intent.object_span), ("action", intent.action_span)):
                roles[start:end] = [role] * (end - start)
        for word, weight in reading.attention():
            weights[word.start : word.end] = [weight] * (word.end - word.start)
        runs = groupby(zip(shown, roles, weights, strict=True), key=lambda letter: letter[1:])
        pieces = [Piece("".join(letter[0] for letter in run), *marks) for marks, run in runs]
        return pieces + [Piece("…", "", 0)] * (len(text) > len(shown))

    def _hidden(self, text: str) -> str:
        return mask(text) if self.masks else text

    def _gist(self, text: str, reading: Reading) -> Gist:
        # Masked before it is cut up: part of a number would no longer look like one.
        hidden = self._hidden(text)

        def phrase(start: int, end: int) -> str:
            return _NUMBER.sub("N", one_line(hidden[start:end]).lower())[:LONGEST_PHRASE]

        requests = [
            _LOOSE_HYPHEN.sub("-", f"{inflect(action, 'VB')} {phrase(*intent.object_span)}")
            for intent in reading.intents
            if (action := phrase(*intent.action_span))
        ]
        topics = []
        for _, run in groupby(reading.words, key=lambda word: word.word_class in _IN_NOUN_PHRASE):
            words = list(run)
            if nouns := [word for word in words if word.word_class in ("NOUN", "PROPN")]:
                topics.append(phrase(words[0].start, nouns[-1].end))
        states = [
            "not " * bool(_NEGATED.search(hidden[: word.start])) + phrase(word.start, word.end)
            for word in reading.words
            if word.word_class == "ADJ"
            or (word.word_class == "VERB" and word.text.lower().endswith(_PARTICIPLE))
        ]
        return Gist(*(tuple(dict.fromkeys(phrases)) for phrases in (requests, topics, states)))


def _with_progress(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """The items, with a progress bar on standard error if that is a terminal."""
    console = Console(stderr=True)
    return track(items, label, total, console=console, transient=True, disable=not console.is_terminal)
