"""The phrases of one message that could name its group. No secret is among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rasa_topid import english
from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.reader import Reader, masked_start
from rasa_topid.heads import Role
from rasa_topid.lexicon import inflect
from rasa_topid.message import Message
from rasa_topid.open_intents.model import Word

LONGEST_PHRASE = 60
_LONGEST_EXCERPT, _LONGEST_QUESTION = 6, 8
"""In words."""
_NUMBER = re.compile(r"\b\d+([.,]\d+)*\b")
_LOOSE_HYPHEN = re.compile(r"\b(- | -)\b")
_NOUNS = {"NOUN", "PROPN"}
_CONTENT = {*_NOUNS, "ADJ", "VERB"}
_BREAKS = {"PUNCT", "CCONJ", "SCONJ", "INTJ"}
_LEFT_OUT = english.ARTICLES | english.words("my our your please some this that")
_FRAMING = english.words(
    "able help assist possible want wanna wanted need needed like try trying tried know tell let think see "
    "have had has got do doing going please pls hi hello hey thanks thank wondering looking seems seem way "
    "thing something explain understand"
)
"""Words that most requests could have, and that would say nothing in a name."""
_OPENING_NEGATIONS = english.words("can't can’t cant cannot not unable")
_QUESTION_WORDS = english.words("what what's whats which who where where's when why how")


@dataclass(frozen=True)
class Gist:
    """Phrases are in lower case, with N for each number."""

    requests: tuple[str, ...]
    """Each open intent, as "cancel subscription"."""
    excerpts: tuple[str, ...]
    """Runs of its words that can stand alone, as "card not working" or "where is my parcel"."""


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
    excerpts = (
        " ".join(phrase(word.start, word.end) for word in words)
        for run in _runs(message, hidden)
        for words in _excerpts(run)
    )
    return Gist(tuple(dict.fromkeys(requests)), tuple(dict.fromkeys(excerpts)))


def is_framing(word: str) -> bool:
    return word in _FRAMING


def _runs(message: Message, hidden: str) -> Iterator[list[Word]]:
    """Unbroken runs of words, without secrets, background, or what the writer rules out."""
    starts = [start for start, _ in message.encoding.token_spans]
    words = message.reading.words
    roles = message.roles[np.searchsorted(starts, [word.start for word in words])].tolist() if words else []
    main = {word for word, role in zip(words, roles, strict=True) if role == Role.MAIN} or set(words)

    def is_kept(word: Word) -> bool:
        is_break = word.word_class in _BREAKS and word.text.lower() not in _QUESTION_WORDS
        return word in main and not is_break and word.text == hidden[word.start : word.end]

    return (list(run) for kept, run in groupby(words, key=is_kept) if kept)


def _excerpts(run: Sequence[Word]) -> Iterator[Sequence[Word]]:
    for place, word in enumerate(run):
        asks = word.text.lower() in _QUESTION_WORDS or (
            not place and word.text.lower() in ("is", "are", "do", "does")
        )
        if asks and 1 < len(run) - place <= _LONGEST_QUESTION:
            yield run[place:]
            break
    words = [word for word in run if word.text.lower() not in _LEFT_OUT]
    for first in (place for place in range(len(words)) if _opens(words, place)):
        for last in range(first, min(first + _LONGEST_EXCERPT, len(words))):
            own = words[first : last + 1]
            # The order of a question, as in "plug do they use", needs the question's start.
            if [word.word_class for word in own[-2:]] == ["AUX", "PRON"]:
                break
            if _closes(words, last) and (last > first or own[0].word_class in _NOUNS):
                yield own


def _opens(words: Sequence[Word], place: int) -> bool:
    word, text = words[place], words[place].text.lower()
    before = words[place - 1].text.lower() if place else ""
    after = words[place + 1].word_class if place + 1 < len(words) else ""
    # Neither "many days" of "how many days", nor "sent didn't arrive" of "the money I sent didn't arrive".
    if before in _QUESTION_WORDS or (word.word_class == "VERB" and after == "AUX"):
        return False
    # Nor "received card" of "haven't received card".
    if word.word_class != "NOUN" and any(
        "not" in english.spelt_out(w.text.lower()) for w in words[max(place - 2, 0) : place]
    ):
        return False
    return (text in _OPENING_NEGATIONS and after != "PRON") or (
        word.word_class in _CONTENT and text not in _FRAMING
    )


def _closes(words: Sequence[Word], place: int) -> bool:
    word, following = words[place], words[place + 1 : place + 2]
    if word.word_class in _NOUNS:
        return word.text.lower() not in _FRAMING and not (following and following[0].word_class in _NOUNS)
    is_particle = word.text.lower() in (*english.PARTICLES, "through", "twice")
    return not following and (is_particle or word.word_class in _CONTENT)
