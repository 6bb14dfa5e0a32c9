"""Calibrated chances of each intent, and of none, from a few examples an intent."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from rasa_topid import storage
from rasa_topid.encoder import MAX_CHARACTERS, tidy
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example, load_examples, name_as_text, save_examples
from rasa_topid.intents.features import Features
from rasa_topid.intents.index import ExampleIndex
from rasa_topid.intents.ridge import KernelRidge
from rasa_topid.intents.scorer import Belief, Scorer
from rasa_topid.intents.spelling import Speller, known_words
from rasa_topid.intents.values import KnownValues, ValueFinder
from rasa_topid.message import Analyser, Clause

_FILE = "intent_model.npz"
_VERSION = 2
# A small bot misses every example that is held out. A large one does not, and is slow to fit again.
_FOLDS, _FOLDS_IF_LARGE, _LARGE = 10, 3, 3000
# Another classifier is not calibrated, so its confidence is softened, and its silence counts for little.
_OTHER_WEIGHT, _OTHER_FLOOR, _OTHER_NEUTRAL = 0.6, 0.1, 0.3
_TAKES_THE_VALUE = 6.0
"""How much likelier an intent is when the text has a lookup value of an entity that its examples show."""
_FITS = 0.7
"""The chance of its best intent from which a clause needs no second reading."""
_CONTEXT = 150
"""Characters on each side of a clause that are read again with it."""
_NO_VALUES = KnownValues()


class IntentModel:
    """Kernel ridge regression shortlists intents, and a scorer that all bots share weighs them."""

    def __init__(
        self,
        examples: Sequence[Example],
        values: KnownValues,
        index: ExampleIndex,
        scorer: Scorer,
        analyser: Analyser,
    ) -> None:
        self.examples, self.index, self.analyser, self._scorer = examples, index, analyser, scorer
        self.intents = tuple(sorted({example.intent for example in examples}))
        self.positions = {intent: position for position, intent in enumerate(self.intents)}
        self.values = ValueFinder(values, examples)
        self._speller = Speller(known_words([*map(name_as_text, self.intents), *(e.text for e in examples)]))
        self._taught: dict[str, set[int]] = defaultdict(set)
        for example in examples:
            self._taught[_wording(example.text)].add(self.positions[example.intent])

    @classmethod
    def fit(
        cls, examples: Sequence[Example], analyser: Analyser, values: KnownValues = _NO_VALUES
    ) -> "IntentModel":
        """The same examples give the same model, in whatever order they come."""
        if not examples:
            raise TopidError("There are no NLU examples to learn from. Add some to data/nlu.yml.")
        names, features = _read(examples, analyser)
        index = _fit_index(names, [(examples[row].intent, features[row]) for row in _spread_order(examples)])
        return cls(examples, values, index, Scorer.shipped(), analyser)

    def belief(
        self, clause: Clause, entities: Sequence[Entity] = (), ranking: Mapping[str, float] | None = None
    ) -> Belief:
        """`entities` are an extractor's finds in the message, and `ranking` another classifier's scores."""
        weights = np.zeros(len(self.intents))
        # An emoji is not among a clause's tokens if it stands beside words.
        text = clause.message.text if clause is clause.message.whole else clause.text
        if taught := self._taught.get(_wording(text)):
            weights[list(taught)] = 1
            return Belief(weights / len(taught), unknown=0, closeness=1, is_example=True)
        if not clause.is_legible:
            return Belief.of(weights, 1, closeness=0)
        belief = self._score(self._in_known_words(clause, ()))
        # An extractor may be wrong, so its values are swapped only where the text fits nothing as it stands.
        if (
            entities
            and belief.chances.max() < _FITS
            and (swapped := self._in_known_words(clause, entities)) is not clause
        ):
            belief = max(belief, self._score(swapped), key=lambda reading: reading.chances.max())
        support = np.ones(len(self.intents))
        if takers := self.values.intents_taking(clause.text):
            # Only among the intents: a known value does not make an unknown request known.
            support[[self.positions[intent] for intent in takers]] = _TAKES_THE_VALUE
            support /= support @ belief.probabilities
        if ranking:
            for intent in ranking.keys() & self.positions.keys():
                weights[self.positions[intent]] = max(ranking[intent], 0)
            support *= ((weights + _OTHER_FLOOR) / (_OTHER_NEUTRAL + _OTHER_FLOOR)) ** _OTHER_WEIGHT
        return Belief.of(belief.chances * support, belief.unknown, belief.closeness)

    @cached_property
    def held_out(self) -> list[tuple[Clause, Belief]]:
        """Each example, in order, with what a model that was fitted without it believes. It takes a while."""
        examples = self.examples
        clauses = [message.whole for message in self.analyser.analyse_all(e.text for e in examples)]
        names, features = _read(examples, self.analyser, clauses)
        order = _spread_order(examples)
        folds = _folds([examples[row].text for row in order])
        beliefs = dict.fromkeys(range(len(examples)), Belief.of(np.zeros(len(names)), 1, closeness=0))
        for fold in np.unique(folds):
            index = _fit_index(names, [(examples[row].intent, features[row]) for row in order[folds != fold]])
            for row in (row for row in order[folds == fold] if features[row].length):
                beliefs[row] = self._scorer.score(index.measure(features[row]))
        return list(zip(clauses, beliefs.values(), strict=True))

    def save(self, folder: Path) -> None:
        arrays = {
            f"{type(part).__name__}.{name}": value
            for part in (self.index, self.index.ridge, self._scorer)
            for name, value in vars(part).items()
            if isinstance(value, np.ndarray)
        }
        storage.save(
            folder / _FILE, version=_VERSION, data={"values": asdict(self.values.known)}, arrays=arrays
        )
        save_examples(self.examples, folder)

    @classmethod
    def load(cls, folder: Path, analyser: Analyser) -> "IntentModel":
        """`analyser` has the encoder that the model was fitted with."""
        data, arrays = storage.load(folder / _FILE, version=_VERSION)

        def fields(part: type) -> dict[str, np.ndarray]:
            prefix = f"{part.__name__}."
            return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}

        index = ExampleIndex(KernelRidge(**fields(KernelRidge)), **fields(ExampleIndex))
        return cls(
            load_examples(folder), KnownValues(**data["values"]), index, Scorer(**fields(Scorer)), analyser
        )

    def _score(self, clause: Clause) -> Belief:
        return self._scorer.score(self.index.measure(Features.of(clause)))

    def _in_known_words(self, clause: Clause, entities: Sequence[Entity]) -> Clause:
        """The clause with its typos mended and its new entity values swapped for seen ones."""
        message, (start, end) = clause.message, clause.span
        inside = [
            Entity(e.name, e.start - start, e.end - start)
            for e in entities
            if start <= e.start < e.end <= end
        ]
        edits = [
            (start + left, start + right, words)
            for left, right, words in self.values.replacements(clause.text, inside)
        ]
        swapped = {place for left, right, _ in edits for place in range(left, right)}
        edits += [
            typo
            for typo in self._speller.corrections(message.encoding, clause.tokens)
            if typo[0] not in swapped
        ]
        if not edits:
            return clause
        pieces, done = [], start
        for left, right, words in sorted(edits):
            pieces += [message.text[done:left], words]
            done = right
        before, after = message.text[:start][-_CONTEXT:], message.text[end:][:_CONTEXT]
        own = "".join([*pieces, message.text[done:end]])[: MAX_CHARACTERS - 2 * _CONTEXT]
        rewritten = self.analyser.analyse(before + own + after).within((len(before), len(before) + len(own)))
        return rewritten if rewritten.tokens else clause


def _read(
    examples: Sequence[Example], analyser: Analyser, clauses: Iterable[Clause] | None = None
) -> tuple[dict[str, Features], list[Features]]:
    """The features of each intent's name, and of each example."""
    intents = sorted({example.intent for example in examples})
    names = analyser.analyse_all(name_as_text(intent) or "intent" for intent in intents)
    clauses = clauses or (message.whole for message in analyser.analyse_all(e.text for e in examples))
    return {i: Features.of(name.whole) for i, name in zip(intents, names, strict=True)}, list(
        map(Features.of, clauses)
    )


def _fit_index(names: Mapping[str, Features], examples: Iterable[tuple[str, Features]]) -> ExampleIndex:
    groups = {intent: [name] for intent, name in names.items()}
    for intent, features in examples:
        if features.length:
            groups[intent].append(features)
    return ExampleIndex.fit(list(groups.values()))


def _wording(text: str) -> str:
    """The text without its case, spacing, closing punctuation, skin tones and repeated emoji."""
    if not text.isascii():
        marks = (mark for mark in tidy(text) if mark != "\ufe0f" and unicodedata.category(mark) != "Sk")
        if not any(map(str.isalnum, text)):
            marks = (mark for mark, _ in groupby(mark for mark in marks if not mark.isspace()))
        text = "".join(marks)
    plain = " ".join(text.casefold().split())
    return plain.rstrip(".?! ") or plain


def _folds(texts: Sequence[str]) -> np.ndarray:
    """Each text's fold. Copies share one, or each would be judged by its twin."""
    count = _FOLDS_IF_LARGE if len(texts) > _LARGE else _FOLDS
    first: dict[tuple[str, ...], int] = {}
    wordings = (tuple(re.findall(r"\w+", text.casefold())) for text in texts)
    return np.array(
        [first.setdefault(wording, position) % count for position, wording in enumerate(wordings)]
    )


def _spread_order(examples: Sequence[Example]) -> np.ndarray:
    """Positions, intent by intent, so that taking every nth spreads each intent over the folds."""
    keys = [(e.intent, zlib.crc32(e.text.encode(errors="replace")), e.text) for e in examples]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))
