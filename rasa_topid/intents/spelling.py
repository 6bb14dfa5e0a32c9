"""Mends typos in the words that a bot knows. To the encoder, "blok" has nothing to do with "block"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import lemminflect
from rapidfuzz import process
from rapidfuzz.distance import OSA

from rasa_topid.encoder import Encoding

_SHORTEST, _LONG = 4, 9
_CONTRACTION = re.compile(r"(do|does|did|is|was|are|has|have|wo)nt|(what|that|where|how)s")


def known_words(texts: Iterable[str]) -> list[str]:
    """The words of the texts, commonest first."""
    counts = Counter(word for text in texts for word in re.findall(r"[^\W\d_]{3,}", text.lower()))
    return sorted(counts, key=lambda word: (-counts[word], word))


class Speller:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._by_initial[word[0]].append(word)

    def corrections(self, encoding: Encoding, tokens: range) -> list[tuple[int, int, str]]:
        """Each typo's span among these tokens, and the word meant.

        A word that the encoder or the dictionary knows is no typo.
        """
        words = encoding.token_words
        in_pieces = {
            word for word, following in pairwise(words[tokens.start : tokens.stop]) if word == following
        }
        if not in_pieces:
            return []
        return [
            (start, end, meant)
            for token, (start, end) in zip(encoding.word_starts.tolist(), encoding.word_spans, strict=True)
            if words[token] in in_pieces and (meant := self._meant(encoding.text[start:end].lower()))
        ]

    def _meant(self, word: str) -> str | None:
        if len(word) < _SHORTEST or not word.isalpha() or _CONTRACTION.fullmatch(word):
            return None
        slips = 2 if len(word) >= _LONG else 1
        # The first letter is seldom mistyped, and holding it fixed keeps "unblock" apart from "block".
        found = process.extractOne(
            word, self._by_initial.get(word[0], ()), scorer=OSA.distance, score_cutoff=slips
        )
        return found[0] if found and found[0] != word and not lemminflect.getAllLemmas(word) else None
