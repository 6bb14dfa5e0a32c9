"""A reply cut into cues (ordinals, "neither", "not", "actually") and the words between them."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from rasa_topid.clarify.reply_words import TOKEN, fold, split_words
from rasa_topid.clarify.wording import ReplyWords
from rasa_topid.encoder import tidy

ORDINALS = ("first", "second", "third", "fourth", "middle", "last")
WORD = "word"
PAUSE = "pause"


@dataclass(frozen=True)
class Cue:
    kind: str
    """A field of `ReplyWords`, `WORD` or `PAUSE`."""
    words: tuple[str, ...]
    start: int
    end: int


def is_typo(typed: str, word: str) -> bool:
    """One slip in a word of five letters, two in a word of nine. The first letter is rarely wrong."""
    allowed = (len(word) >= 5) + (len(word) >= 9)
    return typed[:1] == word[:1] and len(typed) > 3 and OSA.distance(typed, word, score_cutoff=2) <= allowed


class CueReader:
    def __init__(self, words: ReplyWords, buttons: Mapping[str, Sequence[str]]) -> None:
        """`buttons` are titles that count as cues too, under their kind."""
        listed = [*dict(words).items(), *buttons.items()]
        self._kinds = {tuple(split_words(phrase)): kind for kind, phrases in listed for phrase in phrases}
        self._kinds_alone = self._kinds | {tuple(split_words(phrase)): "first" for phrase in words.first}
        self._longest = max(map(len, self._kinds))
        self._words = sorted(
            {key[0] for key, kind in self._kinds.items() if len(key) == 1 and kind != "filler"}
        )

    def mend(self, typed: str, own_words: Collection[str]) -> str:
        """The option's word or the cue that `typed` is a slip for, or else `typed`."""
        folded = fold(typed)
        if folded in own_words or (folded,) in self._kinds:
            return typed
        return next((word for word in (*sorted(own_words), *self._words) if is_typo(folded, word)), typed)

    def read(self, text: str, own_words: Collection[str]) -> Iterator[Cue]:
        """`own_words` tell the options apart. "Cancel" is no cue when an option is to cancel something."""
        tokens = list(TOKEN.finditer(tidy(text)))
        words = [fold(token[0]) for token in tokens]
        # "One" and "a" are ordinals only on their own.
        kinds = self._kinds_alone if sum(map(str.isalnum, words)) == 1 else self._kinds
        at, is_negated = 0, False
        while at < len(words):
            phrase = self._longest_at(words, at, kinds)
            # In "I don't know" and "I don't want it", "I don't" is no cue.
            if 1 < len(phrase) <= len(self._longest_at(words, at + 1, kinds)):
                phrase = phrase[:1]
            kind = kinds.get(phrase, PAUSE if unicodedata.category(tokens[at][0][0])[0] == "P" else WORD)
            is_own = phrase[0] in own_words and phrase[1:] in ((), ("one",)) and not phrase[0].isdigit()
            if is_own and kind not in ("negation", "joining"):
                kind, phrase = WORD, phrase[:1]
            # "Not savings or checking" rules out both.
            if is_negated and phrase == ("or",):
                kind = "negation"
            is_negated = kind == "negation" or (is_negated and kind != PAUSE)
            yield Cue(kind, phrase, tokens[at].start(), tokens[at + len(phrase) - 1].end())
            at += len(phrase)

    def _longest_at(
        self, words: Sequence[str], at: int, known: Collection[tuple[str, ...]]
    ) -> tuple[str, ...]:
        phrases = (tuple(words[at:end]) for end in range(min(at + self._longest, len(words)), at, -1))
        return next((phrase for phrase in phrases if phrase in known), (words[at],))
