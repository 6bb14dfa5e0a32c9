"""Replies that need no model: numbers, ordinals, a button's title, and the words under `reply_words`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rasa_topid.questions.wording import Wording

_WORD = re.compile(r"[$€£]?\d+(?:[.,:/]\d+)*\w*|[^\W_]+|(?<=\s)-(?=\s)|[^\w\s#*\"“”()\-]")
_LEFT_OUT = re.compile("['’\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]")
_PAUSES = ",.;:!…—–-、。"
_ORDINALS = ("first", "second", "third", "fourth")
_SEPARATORS = ("pause", "joining", "negation", "correction")


@dataclass(frozen=True)
class Picks:
    """What a reply says of the options. Places count from 0, and may lie beyond the last option."""

    chosen: tuple[int, ...] = ()
    ruled_out: frozenset[int] = frozenset()
    said: frozenset[str] = frozenset()
    """The other lists of `reply_words` that it drew on, such as `yes` and `both`."""


def words_of(text: str) -> tuple[str, ...]:
    """Words and marks, without what people leave out in haste: case, accents and apostrophes."""
    return tuple(_WORD.findall(_LEFT_OUT.sub("", unicodedata.normalize("NFKD", text.casefold()))))


def is_same_text(first: str, second: str) -> bool:
    bare = [[word for word in words_of(text) if word not in f"{_PAUSES}?"] for text in (first, second)]
    return bare[0] == bare[1] != []


class ExactReader:
    """Reads a reply only if it knows every word, so "1" is a choice and "give me 1 minute" is not."""

    def __init__(self, titles: Sequence[str], wording: Wording) -> None:
        """`titles` has one entry for each option, which is empty where only places count."""
        self._count = len(titles)
        lists, phrases = dict(wording.reply_words), wording.phrases
        self._filler = {words_of(phrase) for phrase in lists.pop("filler")}
        buttons = {"neither": [phrases.exit, phrases.exit_many], "yes": [phrases.yes], "no": [phrases.no]}
        places = {name: place for place, name in enumerate(_ORDINALS)}
        places |= {"last": self._count - 1, "middle": 1 if self._count == 3 else len(_ORDINALS) + 1}
        self._meanings: dict[tuple[str, ...], int | str] = dict.fromkeys(self._filler, "filler")
        self._meanings |= {(mark,): "pause" for mark in _PAUSES}
        self._meanings |= {(str(number),): number - 1 for number in range(1, max(self._count + 2, 10))}
        for name, entries in (*lists.items(), *buttons.items()):
            self._meanings |= {words_of(entry): places.get(name, name) for entry in entries}
        self._add_parts_of(titles)
        self._longest = max(map(len, self._meanings))

    def read(self, text: str, *, skip_unknown: bool = False) -> Picks | None:
        """None if the reply has other words, or puts known ones together in a way that leaves doubt."""
        chosen: list[int] = []
        ruled_out: set[int] = set()
        said: set[str] = set()
        for separators, meanings in self._segments(words_of(text), skip_unknown):
            if "correction" in separators and (chosen or said):
                if not meanings:
                    return None
                chosen, said = [], set()
            if not meanings:
                if "negation" in separators or "correction" in separators:
                    return None
                continue
            meaning = meanings[0]
            if len(meanings) > 1 or meaning == "unknown":
                return None
            if isinstance(meaning, int):
                # "The first, no, the second" may be a correction, so only a leading "no," is passed over.
                if "no" in said and chosen:
                    return None
                said.discard("no")
                ruled_out.add(meaning) if "negation" in separators else chosen.append(meaning)
            elif "negation" in separators:
                return None
            else:
                said.add(meaning)
        if ruled_out.intersection(chosen):
            return None
        return Picks(tuple(dict.fromkeys(chosen)), frozenset(ruled_out), frozenset(said))

    def _add_parts_of(self, titles: Sequence[str]) -> None:
        """Words in a row that only one title has stand for it: "savings" for "Open a savings account"."""
        # A listed word keeps its meaning, but for "cancel", which may be how an option is named.
        listed = {phrase for phrase, meaning in self._meanings.items() if meaning != "cancel"}
        parts = [set(_parts(words_of(title))) - listed for title in titles]
        for place, own in enumerate(parts):
            for part in own:
                if any(word.isalnum() and (word,) not in listed for word in part):
                    is_shared = sum(part in others for others in parts) > 1
                    self._meanings[part] = "filler" if is_shared else place

    def _segments(
        self, words: tuple[str, ...], skip_unknown: bool
    ) -> Iterator[tuple[set[str], list[int | str]]]:
        """The meanings between separators, less filler, each with the separators before them."""
        separators: set[str] = set()
        phrases: list[tuple[str, ...]] = []
        for phrase in (*self._phrases(words), (".",)):
            meaning = self._meanings.get(phrase)
            if meaning not in _SEPARATORS:
                phrases.append(phrase)
                continue
            if phrases:
                yield separators, self._meanings_of(phrases, skip_unknown)
                separators, phrases = set(), []
            separators.add(str(meaning))
        yield separators, []

    def _meanings_of(self, phrases: list[tuple[str, ...]], skip_unknown: bool) -> list[int | str]:
        # "One" and "a" are places only on their own.
        kept = phrases if len(phrases) == 1 else [phrase for phrase in phrases if phrase not in self._filler]
        # A value is passed on with the choice: "the first, $77".
        is_value = len(phrases) == 1 and any(map(str.isdigit, phrases[0][0]))
        otherwise = "filler" if skip_unknown or is_value else "unknown"
        meanings = (self._meanings.get(phrase, otherwise) for phrase in kept)
        return [meaning for meaning in meanings if meaning != "filler"]

    def _phrases(self, words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """The longest known phrase at each point, or else one word."""
        at = 0
        while at < len(words):
            longest_first = (words[at : at + length] for length in range(self._longest, 0, -1))
            phrase = next((known for known in longest_first if known in self._meanings), words[at : at + 1])
            yield phrase
            at += len(phrase)
            if phrase[0].isdigit() and "".join(words[at : at + 1]).isdigit():
                yield (",",)


def _parts(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (words[start:end] for end in range(len(words) + 1) for start in range(end))
