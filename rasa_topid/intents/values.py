"""The entity values that a bot knows: those in its examples, lookup tables, synonyms and regexes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example

_WORD = re.compile(r"\w+")
_OPEN_CLASS = 4
"""An entity with this many different values in the examples is taken to have others too."""

Words = tuple[str, ...]


@dataclass(frozen=True)
class KnownValues:
    """What a bot's training data says of entity values, beside its examples."""

    lookups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each entity's values."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """For each other way to write a value, that value."""
    regexes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each entity's patterns."""


class ValueFinder:
    def __init__(self, known: KnownValues, examples: Sequence[Example]) -> None:
        self.known = known
        self._synonyms = {_words(variant): value for variant, value in known.synonyms.items()}
        self._entities = {_words(value): name for name, values in known.lookups.items() for value in values}
        marked = [(e.name, example.text[e.start : e.end]) for example in examples for e in example.entities]
        self._entities |= {_words(value): name for name, value in marked}
        for variant, value in self._synonyms.items():
            if name := self._entities.get(_words(value)):
                self._entities.setdefault(variant, name)
        self._longest = max(map(len, [*self._entities, *self._synonyms]), default=0)
        self._patterns = [(name, _compiled(name, p)) for name, own in known.regexes.items() for p in own]

        self._texts = "|".join(f" {' '.join(_words(example.text))} " for example in examples)
        self._shown: dict[str, Counter[str]] = defaultdict(Counter)
        self._users: dict[str, set[str]] = defaultdict(set)
        for example in examples:
            for entity in example.entities or self.find(example.text):
                self._users[entity.name].add(example.intent)
                self._shown[entity.name][example.text[entity.start : entity.end].lower()] += 1

    def find(self, text: str) -> list[Entity]:
        """Every known value in the text, in order. Of two that overlap, the longer stands."""
        found = [Entity(self._entities[words], *span) for words, span in self._phrases(text, self._entities)]
        found += [
            Entity(name, *m.span())
            for name, pattern in self._patterns
            for m in pattern.finditer(text)
            if m[0]
        ]
        return _without_overlaps(found)

    def replacements(self, text: str, extracted: Iterable[Entity] = ()) -> list[tuple[int, int, str]]:
        """For each value that no example shows, its span and a value of its type that one does show.

        So a new value in a known frame is judged as a seen one, and its type can decide the intent.
        """
        synonyms = {span: self._synonyms[words] for words, span in self._phrases(text, self._synonyms)}
        # An extractor may take any word for a value. Where an entity has few, or a lookup table lists them,
        # a new one is a new request.
        guessed = [
            entity
            for entity in extracted
            if len(self._shown.get(entity.name, ())) >= _OPEN_CLASS and entity.name not in self.known.lookups
        ]
        is_shown, edits = cache(self._is_shown), []
        for entity in _without_overlaps(
            [*self.find(text), *guessed, *(Entity("", *span) for span in synonyms)]
        ):
            span, shown = (entity.start, entity.end), self._shown.get(entity.name)
            if is_shown(text[slice(*span)]):
                continue
            if span in synonyms and is_shown(synonyms[span]):
                edits.append((*span, synonyms[span]))
            elif shown:
                edits.append((*span, shown.most_common(1)[0][0]))
        return edits

    def intents_taking(self, text: str) -> set[str]:
        """The intents whose examples show an entity of which the text has a listed value."""
        names = (
            {entity.name for entity in self.find(text)} & self.known.lookups.keys()
            if self.known.lookups
            else ()
        )
        return {intent for name in names for intent in self._users.get(name, ())}

    def _is_shown(self, value: str) -> bool:
        return f" {' '.join(_words(value))} " in self._texts

    def _phrases(self, text: str, known: Mapping[Words, str]) -> Iterator[tuple[Words, tuple[int, int]]]:
        matches = list(_WORD.finditer(text)) if known else []
        words = [match[0].casefold() for match in matches]
        for first in range(len(words)):
            for last in range(first, min(first + self._longest, len(words))):
                if (phrase := tuple(words[first : last + 1])) in known:
                    yield phrase, (matches[first].start(), matches[last].end())


def _words(text: str) -> Words:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _compiled(name: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise TopidError(f"The regex '{pattern}' of '{name}' is not valid: {error}. Correct it.") from None


def _without_overlaps(entities: Sequence[Entity]) -> list[Entity]:
    kept: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        if not kept or kept[-1].end <= entity.start:
            kept.append(entity)
    return kept
