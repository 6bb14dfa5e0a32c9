"""Which languages each intent's examples are in, so that options are offered only in the user's."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rasa_topid import english, lexicon
from rasa_topid.encoder import tidy
from rasa_topid.intents.examples import Example

ENGLISH = "ENGLISH"
_LATIN = "LATIN"
"""Any other language in the Latin script. Two of them are not told apart."""
_ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")

_FEWEST_FOREIGN_WORDS = 6
"""An intent with fewer different words that are not English has jargon or slips, not another language."""
_LEAST_FOREIGN_SHARE = 0.25
"""Of an intent's examples, for the same reason."""
_EXAMPLES_READ = 60
"""For each intent, spread over all of them."""


class Languages:
    """A language is `ENGLISH` or the name of a script, such as "DEVANAGARI"."""

    def __init__(self, of_intents: Mapping[str, Collection[str]], foreign_words: Collection[str]) -> None:
        """`foreign_words` are the Latin words that only examples in another language use."""
        self._of_intents = {intent: frozenset(own) for intent, own in of_intents.items()}
        self._foreign_words = frozenset(foreign_words)

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> "Languages":
        by_intent = defaultdict(list)
        for example in examples:
            by_intent[example.intent].append(example)
        of_intents, english_words, foreign_words = {}, set[str](), set[str]()
        for intent, own in by_intent.items():
            texts = [_without_entities(example) for example in own[:: len(own) // _EXAMPLES_READ + 1]]
            languages = _languages(texts)
            of_intents[intent] = set(languages) - {""}
            for text, language in zip(texts, languages, strict=True):
                (foreign_words if language == _LATIN else english_words).update(_words(text))
        return cls(of_intents, foreign_words - english_words)

    def of(self, text: str) -> str:
        """The text's language, or "" if it has no letters."""
        if (script := _script(text)) != _LATIN:
            return script
        words = _words(text)
        return _LATIN if 2 * sum(word in self._foreign_words for word in words) > len(words) else ENGLISH

    def of_example(self, example: Example) -> str:
        """Like `of`, but a Latin example is in one of its intent's languages, whatever words it borrows."""
        language, own = self.of(_without_entities(example)), self._of_intents[example.intent]
        if language in own or language not in (ENGLISH, _LATIN, ""):
            return language
        return _LATIN if _LATIN in own else ENGLISH

    def speaks(self, intent: str, language: str) -> bool:
        """Whether the intent can be offered to someone who wrote in that language."""
        own = self._of_intents.get(intent)
        if not own or not language or language in own:
            return True
        # In a bot without English, Latin words that it has not seen are more likely its own language's.
        return language == ENGLISH and _LATIN in own and not self.is_english

    @property
    def is_english(self) -> bool:
        """Whether a third of the intents have English. Any bot may have "ok" and "hello" in a few."""
        known = [own for own in self._of_intents.values() if own]
        return 3 * sum(ENGLISH in own for own in known) >= len(known)

    def to_dict(self) -> dict[str, Any]:
        of_intents = {intent: sorted(own) for intent, own in self._of_intents.items()}
        return {"of_intents": of_intents, "foreign_words": sorted(self._foreign_words)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Languages":
        return cls(**data)


def is_english(examples: Sequence[Example]) -> bool:
    """Whether half of the words outside entities are English. A handful of Latin words passes."""
    texts = [_without_entities(example) for example in examples[:: len(examples) // 2000 + 1]]
    words = [word for text in texts for word in _words(text)]
    if len(words) < 2 * _FEWEST_FOREIGN_WORDS and all(word.isascii() for word in words):
        return True
    return 2 * sum(map(lexicon.is_word, words)) >= len(words)


def _languages(texts: Sequence[str]) -> list[str]:
    """The language of each of one intent's examples."""
    scripts = [_script(text) for text in texts]
    foreign: dict[int, list[str]] = {}
    for place, text in enumerate(texts):
        words = _words(text)
        unknown = [word for word in words if not lexicon.is_word(word)]
        if scripts[place] == _LATIN and 2 * len(unknown) > len(words):
            foreign[place] = unknown
    has_sentences = any(len(unknown) > 2 for unknown in foreign.values())
    is_varied = len(set().union(*foreign.values())) >= _FEWEST_FOREIGN_WORDS
    if not (has_sentences and is_varied and len(foreign) >= _LEAST_FOREIGN_SHARE * len(texts)):
        foreign = {}
    elif len(foreign) >= (1 - _LEAST_FOREIGN_SHARE) * scripts.count(_LATIN):
        return scripts  # The few others are loan words.
    return [
        ENGLISH if script == _LATIN and place not in foreign else script
        for place, script in enumerate(scripts)
    ]


def _script(text: str) -> str:
    """The script of most of the text's letters. Latin must have two thirds: others borrow its words."""
    if text.isascii():
        return _LATIN if _WORD.search(text) else ""
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text))
    names = (unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    counts = Counter(_ONE_SCRIPT.get(name, name) for name in names)
    counts[_LATIN] -= counts[_LATIN] // 2
    return max(+counts, key=counts.__getitem__, default="")


def _without_entities(example: Example) -> str:
    text = example.text
    for entity in example.entities:
        text = text[: entity.start] + " " * (entity.end - entity.start) + text[entity.end :]
    return text


def _words(text: str) -> list[str]:
    return [part for word in _WORD.findall(tidy(text).lower()) for part in english.spelt_out(word)]
