"""Finds messages that are vague on their face: what is left of two intents' examples without what parts them.

"Open an account" is in "open a savings account" and in "open a checking account". No score need say so.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rasa_topid.encoder import tidy

_FILLER = frozenset(
    """a an the some my our your me us i we you it this that one to of for with please pls hi hello hey thanks
    can could would will d ll m s want wanna need like help do how is am are just and""".split()  # noqa: SIM905
)
_AMOUNT = re.compile(r"[$€£] ?\d[\d.,]*|(?<![\d.,])\d[\d.,]* ?(?:[$€£]|(?:dollar|euro|pound)s?\b)")
"""A sum of money does not say which intent is meant."""
_TELLING_SHARE = 0.25


def content_words(text: str) -> list[str]:
    words = set(re.findall(r"[^\W_]+", _AMOUNT.sub(" ", tidy(text).casefold()))) - _FILLER
    return sorted({word.removesuffix("s") if len(word) > 3 else word for word in words})


class Containment:
    def __init__(self, examples: Sequence[Sequence[str]], labels: Sequence[int]) -> None:
        """Each example is given as its `content_words`."""
        self._examples, self._labels = examples, labels
        self._sizes = Counter(labels)
        self._rows: dict[str, set[int]] = defaultdict(set)
        self._counts: Counter[tuple[int, str]] = Counter()
        for row, (words, label) in enumerate(zip(examples, labels, strict=True)):
            for word in words:
                self._rows[word].add(row)
                self._counts[label, word] += 1

    def meanings(
        self, words: Sequence[str], likely: Sequence[int], *, without: int | None = None
    ) -> list[int]:
        """The `likely` intents that the words leave open, the first among them; or none if they do not.

        `without` is the position of an example to pass over.
        """
        postings = sorted((self._rows.get(word, set()) for word in words), key=len)
        left_out: dict[int, set[str]] = defaultdict(set)
        for row in set.intersection(*postings) - {without} if postings else ():
            if len(self._examples[row]) == len(words):
                return []
            left_out[self._labels[row]].update(set(self._examples[row]) - set(words))

        def is_parted(intent: int, rival: int) -> bool:
            return any(
                self._share(intent, word) >= max(_TELLING_SHARE, 2 * self._share(rival, word))
                for word in left_out[intent]
            )

        best, *others = likely
        rivals = [rival for rival in others if is_parted(best, rival) and is_parted(rival, best)]
        return [best, *rivals] if rivals else []

    def related(self, words: Sequence[str], ranked: Sequence[int]) -> list[int]:
        """The `ranked` intents, less those that never use a word of the message that marks the first two."""
        marks = [w for w in words if all(self._share(intent, w) >= _TELLING_SHARE for intent in ranked[:2])]
        return [intent for intent in ranked if all(self._counts[intent, word] for word in marks)]

    def _share(self, intent: int, word: str) -> float:
        return self._counts[intent, word] / self._sizes[intent]
