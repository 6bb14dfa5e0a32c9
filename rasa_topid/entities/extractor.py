"""Finding entities, and their roles and groups, with small CRFs over a message's token states."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rasa_topid import storage
from rasa_topid.entities.chain import FORBIDDEN, Chain, Steps
from rasa_topid.entities.found import ATTRIBUTES, FoundEntity
from rasa_topid.entities.lessons import lessons
from rasa_topid.entities.words import Words
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.intents.values import KnownValues, ValueFinder
from rasa_topid.message import Analyser, Message

FILE = "entities.npz"
_VERSION = 1
_LISTED = 4.0
"""The head start of a value in a lookup table, synonym or regex. Training can take it back, and so can a
sentence that plainly means something else by the word."""
_SHARED = 2.0
"""How much more readily all entities learn together where a value stands than each learns alone."""
_MOST_REPEATS = 4

Mention = tuple[str, range]
"""An entity's name, and the positions of its words."""


class EntityExtractor:
    """Learns the entities that a bot's examples mark. It needs no pass of the encoder of its own.

    Each word gets label 0 outside an entity, `2n + 1` at the start of entity `n`, and `2n + 2` further in.
    """

    def __init__(self, names: Sequence[str], values: KnownValues) -> None:
        """Use `fit` or `load`."""
        self.names = list(names)
        self._values = values
        self._finder = ValueFinder(values, ())
        self._lists = sorted({*values.lookups, *values.regexes})
        self._synonyms = {variant.lower(): value for variant, value in values.synonyms.items()}
        self._chain: Chain | None = None
        self._attributes: dict[str, _Attribute] = {}

    @classmethod
    def fit(
        cls, examples: Sequence[Example], analyser: Analyser, values: KnownValues | None = None
    ) -> "EntityExtractor":
        """Learn every entity that some example marks, so with no marks it finds nothing.

        A lookup table or regex that is named for an entity gives its values. Any other is a hint, as in Rasa.
        Later messages must come from the same `analyser`.
        """
        names = sorted({entity.name for example in examples for entity in example.entities})
        self = cls(names, _with_synonyms_listed(values or KnownValues(), examples))
        if not names:
            return self
        taught = lessons(examples, self._values.lookups)
        tagged, marked = [], []
        for example, message in zip(taught, analyser.analyse_all(e.text for e in taught), strict=True):
            if message.encoding.token_ids:
                words = Words.of(message)
                entities = _apart(example.entities, words)
                mentions = [(entity.name, words.touched_by(entity)) for entity in entities]
                tagged.append((self._steps(message.text, words), self._labels(mentions, len(words.spans))))
                if entities:
                    marked.append((self._mention_features(mentions, words), entities))
        if marked:
            self._chain = Chain.fit(tagged, traits=self._traits(), allowed=self._allowed(tagged))
            fitted = {kind: _Attribute.fit(kind, marked) for kind in ATTRIBUTES}
            self._attributes = {kind: attribute for kind, attribute in fitted.items() if attribute}
        return self

    def extract(self, message: Message) -> list[FoundEntity]:
        """The message's entities, in order. They never overlap. Thread-safe."""
        if not (self._chain and message.encoding.token_ids):
            return []
        words = Words.of(message)
        scores = self._chain.scores(self._steps(message.text, words))
        labels = self._chain.best(scores)
        if not (mentions := list(self._mentions(labels))):
            return []
        chances = self._chain.chances(scores, labels)
        details: list[dict[str, Any]] = [{} for _ in mentions]
        for kind, attribute in self._attributes.items():
            choices = attribute.choose(
                [name for name, _ in mentions], self._mention_features(mentions, words)
            )
            for detail, (choice, chance) in zip(details, choices, strict=True):
                detail |= {kind: choice, f"{kind}_confidence": chance} if choice else {}
        found = []
        for (name, places), detail in zip(mentions, details, strict=True):
            start, end = words.span_of(places)
            text, confidence = message.text[start:end], min(chances[places.start : places.stop])
            value = self._synonyms.get(text.lower(), text)
            found.append(
                FoundEntity(name, start, end, text=text, value=value, confidence=confidence, **detail)
            )
        return found

    def save(self, folder: Path) -> None:
        chains = {kind: attribute.chain for kind, attribute in self._attributes.items()} | {
            "entity": self._chain
        }
        data = {
            "names": self.names,
            "values": asdict(self._values),
            "choices": {kind: attribute.choices for kind, attribute in self._attributes.items()},
        }
        arrays = {
            f"{kind}.{part}": array
            for kind, chain in chains.items()
            if chain
            for part, array in vars(chain).items()
        }
        storage.save(folder / FILE, version=_VERSION, data=data, arrays=arrays)

    @classmethod
    def load(cls, folder: Path) -> "EntityExtractor":
        data, arrays = storage.load(folder / FILE, version=_VERSION)

        def chain(kind: str) -> Chain:
            return Chain(arrays[f"{kind}.weights"], arrays[f"{kind}.transitions"])

        self = cls(data["names"], KnownValues(**data["values"]))
        self._chain = chain("entity") if arrays else None
        self._attributes = {
            kind: _Attribute(choices, chain(kind)) for kind, choices in data["choices"].items()
        }
        return self

    def _steps(self, text: str, words: Words) -> Steps:
        count = len(words.spans)
        lists = np.zeros((count, len(self._lists)), np.float32)
        offsets = np.zeros((count, 1 + 2 * len(self.names)), np.float32)
        for match in self._finder.find(text) if self._lists else ():
            places = words.touched_by(match)
            # A regex may match inside a longer word, which is then no value.
            if places and words.span_of(places) == (match.start, match.end):
                lists[places, self._lists.index(match.name)] = 1
                if match.name in self.names:
                    offsets[places, self._labels([(match.name, range(len(places)))], len(places))] = _LISTED
        return Steps(np.hstack([words.features, lists]) if self._lists else words.features, offsets)

    def _labels(self, mentions: Sequence[Mention], count: int) -> np.ndarray:
        labels = np.zeros(count, int)
        for name, places in mentions:
            labels[places] = 2 * self.names.index(name) + 2
            labels[places.start] -= 1
        return labels

    def _mentions(self, labels: list[int]) -> Iterator[Mention]:
        for start, label in enumerate(labels):
            if label % 2:
                stop = next((n for n in range(start + 1, len(labels)) if labels[n] != label + 1), len(labels))
                yield self.names[label // 2], range(start, stop)

    def _traits(self) -> np.ndarray:
        """Which entity a label is of, whether it is of any, and whether it starts one or goes on."""
        labels = np.arange(1 + 2 * len(self.names))
        of_entity = (labels + 1) // 2 == np.arange(len(self.names) + 1)[:, None]
        return np.vstack([of_entity, _SHARED * (labels > 0), (labels > 0) * (-1) ** labels])

    def _allowed(self, tagged: Sequence[tuple[Steps, np.ndarray]]) -> np.ndarray:
        """An entity goes on only where it has started, and follows its like only if an example shows that."""
        count = 1 + 2 * len(self.names)
        before, after = np.append(np.arange(count), 0)[:, None], np.arange(count)
        is_same_entity = (before + 1) // 2 == (after + 1) // 2
        allowed = (after == 0) | np.where(after % 2, ~is_same_entity, is_same_entity)
        for _, labels in tagged:
            for start in labels[1:][(labels[1:] % 2 == 1) & is_same_entity[labels[:-1], labels[1:]]]:
                allowed[[start, start + 1], start] = True
        return allowed

    def _mention_features(self, mentions: Sequence[Mention], words: Words) -> np.ndarray:
        """Its first and last word, its entity, and how often an entity has come again, which parts groups."""
        rows, counts = [], Counter[str]()
        for name, places in mentions:
            counts[name] += 1
            repeats = [min(count, _MOST_REPEATS) - 1 for count in (counts[name], max(counts.values()))]
            edges = (words.features[places[0]] + words.features[places[-1]]) / 2
            marks = [np.array(self.names) == name, *(np.arange(_MOST_REPEATS) == n for n in repeats)]
            rows.append(np.concatenate([edges, *marks]))
        return np.array(rows, np.float32)


@dataclass(frozen=True)
class _Attribute:
    """Roles, or groups: a chain with a step for each entity of a message."""

    choices: Mapping[str, Sequence[str]]
    """Those that each entity has been seen with. The empty one is none."""
    chain: Chain

    @classmethod
    def fit(cls, kind: str, marked: Sequence[tuple[np.ndarray, list[Entity]]]) -> "_Attribute | None":
        seen = defaultdict(set)
        for _, entities in marked:
            for entity in entities:
                seen[entity.name].add(getattr(entity, kind, None) or "")
        unfitted = cls({name: sorted(own) for name, own in seen.items()}, Chain(np.empty(0), np.empty(0)))
        if not any(labels := unfitted._labels()):
            return None
        rows = [
            (
                unfitted._steps([entity.name for entity in entities], features),
                np.array([labels.index(getattr(entity, kind, None) or "") for entity in entities]),
            )
            for features, entities in marked
        ]
        allowed = np.ones((len(labels) + 1, len(labels)), bool)
        return replace(unfitted, chain=Chain.fit(rows, traits=np.eye(len(labels)), allowed=allowed))

    def choose(self, names: list[str], features: np.ndarray) -> list[tuple[str, float]]:
        labels, scores = self._labels(), self.chain.scores(self._steps(names, features))
        best = self.chain.best(scores)
        return [(labels[n], chance) for n, chance in zip(best, self.chain.chances(scores, best), strict=True)]

    def _labels(self) -> list[str]:
        return sorted({""}.union(*self.choices.values()))

    def _steps(self, names: list[str], features: np.ndarray) -> Steps:
        labels = self._labels()
        is_seen = [[label in self.choices.get(name, [""]) for label in labels] for name in names]
        return Steps(features, np.where(is_seen, np.float32(0), np.float32(FORBIDDEN)))


def _apart(entities: Sequence[Entity], words: Words) -> list[Entity]:
    """In order, without those that touch no word or a word of an earlier one."""
    kept, taken = [], 0
    for entity in sorted(entities, key=lambda entity: entity.start):
        if (places := words.touched_by(entity)) and places.start >= taken:
            kept.append(entity)
            taken = places.stop
    return kept


def _with_synonyms_listed(values: KnownValues, examples: Sequence[Example]) -> KnownValues:
    """Synonyms name no entity. Each set joins the table of the entity that has one of them as a value."""
    lookups = {name: list(table) for name, table in values.lookups.items()}
    entity_of = {value.lower(): name for name, table in lookups.items() for value in table}
    entity_of |= {e.text[mark.start : mark.end].lower(): mark.name for e in examples for mark in e.entities}
    variants = defaultdict(list)
    for variant, value in values.synonyms.items():
        variants[value].append(variant)
    for value, own in variants.items():
        if name := next(filter(None, (entity_of.get(way.lower()) for way in (value, *own))), None):
            lookups.setdefault(name, []).extend(own)
    regexes = {name: list(patterns) for name, patterns in values.regexes.items()}
    return KnownValues(lookups, dict(values.synonyms), regexes)
