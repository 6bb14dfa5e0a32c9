"""How a bot's examples use their words. Votes over many examples outweigh a tagging error in one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing import hypernyms
from rasa_topid.questions.phrasing.sentence import CONTENT, Clause, Token, letters

_DETERMINED = re.compile(r"[DP]?[JEG#]*[JN#]*N")
_BEFORE_A_REQUEST = re.compile(r"(?:^|[TimnCI]|My)R*$")
_DETERMINERS = {"a": "a", "an": "a", "another": "a", "any": "a", "the": "the", "my": "my", "our": "my"}
_COMMON_ACRONYMS = english.words("pin id sim faq vat tv pc ai iban")
# Too short for a word and unlike "bot", or without a vowel.
_ACRONYM = re.compile(
    r"(?!app$|[^aeiou][aeiou][^aeiou]$)[a-z]{2,3}|[b-df-hj-np-tv-xz][b-df-hj-np-tv-xz\d]{1,5}"
)


class Usage:
    """Counts over some examples, each a list of clauses: one intent's, or the whole bot's."""

    def __init__(self, examples: Sequence[Sequence[Clause]]) -> None:
        self.examples = examples
        self.clauses = [clause for example in examples for clause in example]
        tokens = [token for clause in self.clauses for token in clause]
        self.words = Counter(token.word for token in tokens)
        self.classes = Counter((token.stem, token.letter) for token in tokens)
        self._as_name = Counter(token.word for token in tokens if token.particular)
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
            # "The price of" says nothing of "price" on its own.
            if not any(token.word == "of" for token in clause[match.end() : match.end() + 1]):
                self._determiners[head.word][determiner] += 1

    def count(self, stem: str) -> int:
        """How many examples hold the word, in any form."""
        return self._holding[stem]

    def share(self, stem: str) -> float:
        return self._holding[stem] / max(len(self.examples), 1)

    def times_as(self, stem: str, classes: str) -> int:
        return sum(self.classes[stem, letter] for letter in classes)

    def requests(self, stem: str) -> int:
        """How often the word is a verb that the customer asks for, or would do."""
        return sum(
            token.stem == stem
            and token.letter in "VG"
            and bool(_BEFORE_A_REQUEST.search(letters(clause[:at])))
            for clause in self.clauses
            for at, token in enumerate(clause)
        )

    def determiners(self, noun: str) -> Counter[str]:
        """Votes for "a", "the", "my", "your" and none, before this form of the noun."""
        return self._determiners.get(noun, Counter())

    def spelling(self, word: str) -> str:
        """The word with its capitals: "PIN", "Visa", "iPhone"."""
        if word in english.SPELLINGS:
            return english.SPELLINGS[word]
        known = lexicon.readings(word)
        spellings = self._spellings.get(word, Counter())
        for typed, times in spellings.most_common():
            # A Title Case heading must not give an everyday word a capital.
            if typed != word and (not known or (not typed.istitle() and times > spellings[word])):
                return typed
        if word in _COMMON_ACRONYMS or (
            not known and _ACRONYM.fullmatch(word) and word not in english.CLOSED_CLASSES
        ):
            return word.upper()
        if not known and word.endswith("s") and self.spelling(word[:-1]).isupper():
            return f"{word[:-1].upper()}s"
        is_name = not known and 2 * self._as_name[word] > self.words[word] > 1
        return word.capitalize() if is_name else word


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
        count = self.count(token.stem)
        is_private_word = not lexicon.readings(token.word) and self.bot.count(token.stem) == count
        is_one_of_a_kind = token.letter in "NJ" and hypernyms.of(token.stem, "noun") not in (
            "",
            "person",
            "vehicle",
        )
        if count < 2 and hypernyms.of(token.stem, "noun") == "person":
            return False
        if token.particular or is_private_word or is_one_of_a_kind:
            return count >= 3 and self.share(token.stem) >= 0.7
        return count >= min(2, len(self.examples)) and self.share(token.stem) >= share

    def spell(self, tokens: Iterable[Token]) -> str:
        words = " ".join(self.bot.spelling(token.word) for token in tokens)
        return words.replace("visa", "Visa") if "Mastercard" in words else words
