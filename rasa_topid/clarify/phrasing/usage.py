"""How a bot's examples use their words. Votes over many examples outweigh a tagging error in one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rasa_topid.clarify.phrasing import english, lexicon
from rasa_topid.clarify.phrasing.sentence import CONTENT, Clause, Token, letters

_DETERMINED = re.compile(r"[DP]?[JEG#]*[JN#]*N")
_DETERMINERS = {"a": "a", "an": "a", "another": "a", "any": "a", "the": "the", "my": "my", "our": "my"}
_COMMON_ACRONYMS = english.words("pin id sim faq vat tv pc")


class Usage:
    """Counts over some examples, each a list of clauses: one intent's, or the whole bot's."""

    def __init__(self, examples: Sequence[Sequence[Clause]]) -> None:
        self.examples = examples
        self.clauses = [clause for example in examples for clause in example]
        tokens = [token for clause in self.clauses for token in clause]
        self.words = Counter(token.word for token in tokens)
        self.classes = Counter((token.stem, token.letter) for token in tokens)
        self._holding = Counter(
            stem for example in examples for stem in {token.stem for clause in example for token in clause}
        )
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self._determiners: dict[str, Counter[str]] = defaultdict(Counter)
        for clause in self.clauses:
            self._count(clause)

    def _count(self, clause: Clause) -> None:
        shouted = all(token.typed.isupper() for token in clause if token.typed) and len(clause) > 1
        for position, token in enumerate(clause):
            if token.typed and not shouted and (position or not token.typed.istitle()):
                self._spellings[token.word][token.typed] += 1
        for match in _DETERMINED.finditer(letters(clause)):
            first, head = clause[match.start()], clause[match.end() - 1]
            determiner = _DETERMINERS.get(first.word, first.word) if first.letter in "DP" else ""
            self._determiners[head.word][determiner] += 1

    def count(self, stem: str) -> int:
        """How many examples hold the word, in any form."""
        return self._holding[stem]

    def share(self, stem: str) -> float:
        return self._holding[stem] / max(len(self.examples), 1)

    def times_as(self, stem: str, classes: str) -> int:
        return sum(self.classes[stem, letter] for letter in classes)

    def determiners(self, noun: str) -> Counter[str]:
        """Votes for "a", "the", "my", "your" and none, before this form of the noun."""
        return self._determiners.get(noun, Counter())

    def spelling(self, word: str) -> str:
        """The word with its capitals: "PIN", "Visa", "iPhone"."""
        known = lexicon.readings(word)
        spellings = self._spellings.get(word, Counter())
        for typed, times in spellings.most_common():
            # A Title Case heading must not give an everyday word a capital.
            if typed != word and (not known or (not typed.istitle() and times > spellings[word])):
                return typed
        is_short = len(word) <= 3 and not known and word not in english.CLOSED_CLASSES and word != "app"
        is_code = not known and not re.search("[aeiouy]", word) and not word[0].isdigit()
        return word.upper() if is_short or is_code or word in _COMMON_ACRONYMS else word


class IntentUsage(Usage):
    """One intent's examples, which decide what is true of the intent as a whole."""

    def __init__(self, examples: Sequence[Sequence[Clause]], bot: Usage) -> None:
        super().__init__(examples)
        self.bot = bot
        self.named: set[str] = set()
        """The stems of the intent's name."""

    def is_typical(self, token: Token, *, share: float) -> bool:
        """Whether a word belongs to the intent, and not just to an example or two."""
        if token.letter not in CONTENT or token.stem in self.named:
            return True
        if token.letter == "#":
            return False
        if token.particular:
            return self.count(token.stem) >= 3 and self.share(token.stem) >= 0.7
        return self.count(token.stem) >= min(2, len(self.examples)) and self.share(token.stem) >= share

    def spell(self, tokens: Iterable[Token]) -> str:
        return " ".join(self.bot.spelling(token.word) for token in tokens)
