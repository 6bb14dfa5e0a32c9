"""What a bot's examples say about words: how the builder spells them, and which intent each is typical of."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from rasa_topid import english, lexicon
from rasa_topid.encoder import tidy
from rasa_topid.intents.examples import Example, name_as_text

# Between spaces and punctuation, since \w leaves out the vowel signs of Indian scripts.
_WORD = re.compile(r"[^\s!-&(-/:-@\[-`{-~¿¡。、，？！।؟…]+")
_TASK = re.compile(r"\b(?:(?:want|need|like|how) to|(?:can|do) i) (\w+) (\w+)")
_DETERMINERS = english.words("a an the my our your")
_KEY_LETTERS = 6
"""Enough to tell words apart, and few enough to join "cancel" and "cancellation"."""
_KEYWORDS = 3
"""About as many as a good label has."""
_OWN_USE = 0.85
"""Taken off each count, as a word that one example has says next to nothing of the others."""
_NAME_WEIGHT = 0.6
"""A word of the intent's name counts as if this share more of its examples had it."""


def words_of(text: str) -> list[str]:
    return _WORD.findall(tidy(text))


def keys_of(text: str) -> frozenset[str]:
    """One key for each word that carries meaning, the same for all of the word's forms."""
    parts = (part for word in words_of(text.lower()) for part in english.spelt_out(word))
    content = (part.removesuffix("'s") for part in parts if part not in english.FUNCTION_WORDS)
    return frozenset(lexicon.stem(word)[:_KEY_LETTERS] for word in content)


class Vocabulary:
    """The words of the whole bot."""

    def __init__(self, examples: Mapping[str, Sequence[Example]]) -> None:
        """`examples` are by intent."""
        self._uses: Counter[str] = Counter()
        self._forms: dict[str, Counter[str]] = defaultdict(Counter)
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._tasks: set[tuple[str, str]] = set()
        for example in (example for own in examples.values() for example in own):
            words = words_of(example.text)
            self._uses.update({word.lower() for word in words})
            self._pairs.update(set(pairwise(word.lower() for word in words)))
            self._tasks.update(_TASK.findall(example.text.lower()))
            if not is_capitalised(example.text):
                for word in words if words[:1] and words[0][1:2].isupper() else words[1:]:
                    self._forms[word.lower()][word] += 1
        self.intents = {intent: IntentWords(intent, own, self) for intent, own in examples.items()}
        self.spread = Counter(key for own in self.intents.values() for key in own.counts)
        """The number of intents that use each key."""

    def uses(self, word: str) -> int:
        """The number of examples with this very word."""
        return self._uses[word.lower()]

    def is_compound(self, first: str, second: str) -> bool:
        """Whether two words surely make one name for a thing: "ticket prices", but not "book tickets"."""
        is_verb = any(self._pairs[first.lower(), article] for article in _DETERMINERS)
        may_be_verb = lexicon.is_base_verb(first.lower()) and (is_verb or not self.is_noun(first))
        is_habit = self._pairs[first.lower(), second.lower()] > 1
        return is_habit and not (may_be_verb or lexicon.is_plural(first.lower()))

    def is_task(self, first: str, second: str) -> bool:
        """Whether some example has these two words after "I want to" or the like."""
        return (first.lower(), second.lower()) in self._tasks

    def is_noun(self, word: str) -> bool:
        """Whether some example has the word just after an article."""
        return any(self._pairs[article, word.lower()] for article in _DETERMINERS)

    def spelling(self, word: str) -> str:
        """The word as the builder writes it inside a sentence: "PIN" for "pin"."""
        forms = self._forms.get(word.lower(), Counter())
        marked = Counter({form: uses for form, uses in forms.items() if not form.islower()})
        if not marked or word.lower() in english.CLOSED_CLASSES:
            return word.lower()
        form, uses = marked.most_common(1)[0]
        # One example in capitals is enough for a name or an acronym, but an ordinary word needs a habit.
        needed = 0 if not lexicon.is_word(word.lower()) else 0.25 if form.isupper() else 0.95
        return form if uses > needed * forms.total() else word.lower()


class IntentWords:
    """The words of one intent."""

    def __init__(self, intent: str, examples: Sequence[Example], bot: Vocabulary) -> None:
        self.bot = bot
        self.size = len(examples)
        in_name = keys_of(name_as_text(intent))
        self.counts: Counter[str] = Counter()
        for example in examples:
            # "Tell me about [Zorvo](device)" speaks of a device, though it lacks the word.
            kinds = keys_of(" ".join(name_as_text(entity.name) for entity in example.entities))
            self.counts.update(keys_of(example.text) | (kinds & in_name))
        self.name = name_as_text(intent).split()
        self.named = in_name & self.counts.keys()
        """The keys of the intent's name that its examples use too. The others are the builder's jargon."""

    def coverage(self, keys: Iterable[str]) -> float:
        """How much of what marks the intent out these keys say, from 0 to 1."""
        return self._heaviest(keys) / (self._heaviest(self._weights) or 1)

    def rare(self, keys: Iterable[str]) -> float:
        """How many of the keys belong to one example rather than to the intent. Each counts from 0 to 1."""
        others = max(self.size - 1, 1)
        return sum(max(1 - 3 * (self.counts[key] - 1) / others, 0) for key in keys if key not in self.named)

    def _heaviest(self, keys: Iterable[str]) -> float:
        return sum(sorted((self._weights.get(key, 0) for key in keys), reverse=True)[:_KEYWORDS])

    @cached_property
    def _weights(self) -> dict[str, float]:
        """TF-IDF, with intents as the documents."""
        intents = len(self.bot.intents)
        return {
            key: ((count - _OWN_USE) / self.size + _NAME_WEIGHT * (key in self.named))
            * math.log(1 + intents / self.bot.spread[key])
            for key, count in self.counts.items()
        }


def is_capitalised(text: str) -> bool:
    """Whether the text is in capitals or in Title Case, which hides which of its words are names."""
    words = words_of(text)
    return (
        len(words) > 1
        and not any(word.islower() and len(word) > 3 for word in words)
        and (
            sum(word[0].isupper() and lexicon.is_word(word.lower()) for word in words[1:]) > (len(words) > 3)
        )
    )
