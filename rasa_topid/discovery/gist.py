"""What a close reading of one message gives for grouping and naming. No secret is among its phrases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rasa_topid import english
from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.reader import Reader, masked_start
from rasa_topid.heads import Role, Stance
from rasa_topid.lexicon import inflect
from rasa_topid.message import Message
from rasa_topid.open_intents.model import Word

LONGEST_PHRASE = 60
_NUMBER = re.compile(r"\b\d+([.,]\d+)*\b")
_LOOSE_HYPHEN = re.compile(r"\b(- | -)\b")
_IN_NOUN_PHRASE = {"ADJ", "NOUN", "PROPN"}
_CONTENT = {*_IN_NOUN_PHRASE, "VERB"}
_FRAMING = english.words(
    "able help assist assistance question possible possibly want wanna wanted need needed like try trying "
    "know tell let think see have had get got do doing going go please pls hi hello hey thanks thank "
    "give show find look looking seems seem way thing something just really tried wondering"
)
"""Words that most requests could have, and that would say nothing in a name."""


@dataclass(frozen=True, eq=False)
class Gist:
    """Phrases are in lower case, with N for each number."""

    requests: tuple[str, ...]
    """Each open intent, as "cancel subscription"."""
    topics: tuple[str, ...]
    """Its noun phrases."""
    headline: str
    """Its main words in their order, as "card not working"."""
    stance: Stance


def gist_of(text: str, reader: Reader) -> Gist:
    message, hidden = reader.analyse(text), masked_start(text)

    def phrase(start: int, end: int) -> str:
        pairs = zip(text[start:end].split(), hidden[start:end].split(), strict=True)
        words = one_line(" ".join(typed for typed, masked in pairs if typed == masked))
        return _NUMBER.sub("N", words.lower())[:LONGEST_PHRASE]

    requests = [
        _LOOSE_HYPHEN.sub("-", f"{inflect(action, 'VB')} {phrase(*intent.object_span)}").strip()
        for intent in message.whole.open_intents
        if (action := phrase(*intent.action_span))
    ]
    words = [word for word in _main_words(message) if phrase(word.start, word.end)]
    topics = [phrase(*span) for span in _noun_phrases(words)]
    headline = " ".join(_headline(words))
    return Gist(_distinct(requests), _distinct(topics), _NUMBER.sub("N", headline), message.whole.stance)


def _main_words(message: Message) -> list[Word]:
    """Without the background, and without what the writer rules out."""
    starts = [start for start, _ in message.encoding.token_spans]
    words = message.reading.words
    roles = message.roles[np.searchsorted(starts, [word.start for word in words])] if words else []
    return [word for word, role in zip(words, roles, strict=True) if role == Role.MAIN] or list(words)


def _noun_phrases(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(words, key=lambda word: word.word_class in _IN_NOUN_PHRASE):
        own = list(run)
        if nouns := [word for word in own if word.word_class in ("NOUN", "PROPN")]:
            yield own[0].start, nouns[-1].end


def _headline(words: Sequence[Word]) -> list[str]:
    return [w.text.lower() for w in words if w.word_class in _CONTENT and w.text.lower() not in _FRAMING]


def _distinct(phrases: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, phrases)))
