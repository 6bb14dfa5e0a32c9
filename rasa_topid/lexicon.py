"""Lemmas and inflections. Asking does without: the tables take a third of a second to load.

Only its tables are used. Its guesser for unknown words would turn brand names into verbs.
"""

from functools import lru_cache
from itertools import chain
from string import ascii_lowercase

import lemminflect

from rasa_topid import english


@lru_cache(maxsize=50_000)
def readings(word: str) -> dict[str, str]:
    """The word's lemma for each class that it can have: NOUN, VERB, ADJ or ADV."""
    return {word_class: lemmas[0] for word_class, lemmas in lemminflect.getAllLemmas(word).items()}


def is_word(word: str) -> bool:
    """Whether a lower-case word is English."""
    return (
        word in english.CLOSED_CLASSES
        or word in english.EVERYDAY
        or bool(readings(word))
        or is_base_verb(word)
    )


@lru_cache(maxsize=5_000)
def near_words(word: str) -> frozenset[str]:
    """The words that an unknown one may be a slip for. A short word is near too many to tell."""
    cuts = [(word[:place], word[place:]) for place in range(1, len(word))] if len(word) > 4 else []
    swapped = (start + rest[1::-1] + rest[2:] for start, rest in cuts)
    longer = (start + letter + rest for start, rest in cuts for letter in ascii_lowercase)
    other_vowel = (
        start + vowel + rest[1:] for start, rest in cuts for vowel in "aeiou" if rest[0] in "aeiou"
    )
    return frozenset(filter(is_word, chain(swapped, longer, other_vowel if len(word) > 6 else ())))


def is_base_verb(word: str) -> bool:
    if known := readings(word):
        return known.get("VERB") == word
    # The tables have "freeze" and "book", but not "unfreeze" or "rebook".
    return word.startswith(("un", "re")) and len(word) > 5 and readings(word[2:]).get("VERB") == word[2:]


def stem(word: str) -> str:
    """One form for all of a word's inflections, whatever its class."""
    known = readings(word)
    if not known:
        return word.replace("-", "").removesuffix("s") if len(word) > 3 else word
    return min(
        known.get("VERB", word), known.get("NOUN", word), key=lambda lemma: (lemma == word, len(lemma))
    )


def is_plural(noun: str) -> bool:
    if lemma := readings(noun).get("NOUN"):
        return lemma != noun or noun.endswith("ings")
    return len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def inflect(verb: str, tag: str) -> str:
    """A verb, with any particles, in the form of a Penn tag: VB, VBG, VBZ, VBD or VBN."""
    word, *particles = verb.split()
    lemma = readings(word).get("VERB", word)
    forms = lemminflect.getInflection(lemma, tag, inflect_oov=False)
    forms = forms or lemminflect.getAllInflectionsOOV(lemma, "VERB").get(tag, (lemma,))
    return " ".join([forms[0], *particles])
