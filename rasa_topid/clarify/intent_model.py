"""Calibrated intent probabilities from a few examples an intent."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from rasa_topid import storage
from rasa_topid.clarify.evidence import ExampleIndex
from rasa_topid.clarify.features import Features, Featurizer, Lexicon, off_topic_texts
from rasa_topid.clarify.ridge import KernelRidge
from rasa_topid.clarify.scorer import Belief, Scorer
from rasa_topid.clarify.spelling import Speller, known_words
from rasa_topid.encoder import MAX_CHARACTERS, Encoder, Encoding
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example

_FILE = "intent_model.npz"
_VERSION = 1
# A small bot misses every example that is held out. A large one does not, and is slow to fit again.
_FOLDS, _FOLDS_IF_LARGE, _LARGE = 10, 3, 3000


@dataclass(frozen=True)
class HeldOut:
    """For each training example, in order, what a model that was fitted without it believed."""

    labels: np.ndarray
    ranked: np.ndarray
    chances: np.ndarray
    doubts: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, beliefs: Sequence[Belief]) -> "HeldOut":
        return cls(
            labels,
            np.array([belief.ranked for belief in beliefs]),
            np.array([belief.chances for belief in beliefs]),
            np.array([(belief.vague, belief.off_topic) for belief in beliefs]),
        )

    def beliefs(self) -> list[Belief]:
        rows = zip(self.ranked.tolist(), self.chances.tolist(), self.doubts.tolist(), strict=True)
        return [Belief(ranked, chances, *doubts) for ranked, chances, doubts in rows]


class IntentModel:
    """Kernel ridge regression shortlists intents, and a scorer that all bots share weighs them."""

    def __init__(
        self,
        intents: Sequence[str],
        featurizer: Featurizer,
        index: ExampleIndex,
        scorer: Scorer,
        held_out: HeldOut,
        speller: Speller,
        encoder: Encoder,
    ) -> None:
        self.intents = tuple(intents)
        self.held_out = held_out
        self.featurizer, self.index, self._scorer = featurizer, index, scorer
        self._speller, self.encoder = speller, encoder
        self._recent = lru_cache(maxsize=8)(self._score)

    @classmethod
    def fit(cls, examples: Sequence[Example], encoder: Encoder) -> "IntentModel":
        """The same examples give the same model, in whatever order they come."""
        if not examples:
            raise TopidError("There are no NLU examples to learn from. Add some to data/nlu.yml.")
        intents, labels = np.unique([example.intent for example in examples], return_inverse=True)
        featurizer, off_topic = fit_featurizer(encoder, Lexicon.shipped())
        scorer = Scorer.shipped()
        names = list(map(featurizer.read, encoder.encode_all(map(name_as_text, intents))))
        features = list(map(featurizer.read, encoder.encode_all(example.text for example in examples)))

        def fit_index(rows: Iterable[int]) -> ExampleIndex:
            groups: list[list[Features]] = [[name] for name in names]
            for row in rows:
                groups[labels[row]].append(features[row])
            return ExampleIndex.fit(groups, off_topic)

        order = _shuffled_within_intents(examples)
        folds = _folds([examples[row].text for row in order])
        beliefs = {}
        for fold in np.unique(folds):
            index = fit_index(order[folds != fold])
            for row in order[folds == fold]:
                beliefs[row] = scorer.score(index.measure(features[row]))[1]
        held_out = HeldOut.of(labels, [beliefs[row] for row in range(len(order))])
        speller = Speller(known_words([*map(name_as_text, intents), *(example.text for example in examples)]))
        return cls(intents.tolist(), featurizer, fit_index(order), scorer, held_out, speller, encoder)

    def probabilities(self, encoding: Encoding) -> np.ndarray:
        """Each intent's probability, in the order of `intents`, if the message is one of them."""
        return self._recent(encoding)[0]

    def belief(self, encoding: Encoding) -> Belief:
        return self._recent(encoding)[1]

    def closeness(self, encoding: Encoding) -> float:
        """The sentence cosine to the nearest example. A large bot keeps a spread of 2,500 to compare with."""
        return float((self.index.sentences @ self.featurizer.centred(encoding.sentence)).max())

    def likeness(self, sentences: np.ndarray) -> np.ndarray:
        """For each intent, its examples' mean cosine to the nearest of these sentence vectors."""
        nearest = (self.index.sentences @ self.featurizer.centred(sentences).T).max(axis=1)
        members = self.index.members[:, 1:]
        return np.mean(nearest[members], axis=1, where=members >= 0)

    def save(self, folder: Path) -> None:
        featurizer, index = self.featurizer, self.index
        parts = (featurizer, featurizer.lexicon, index, index.ridge, self._scorer, self.held_out)
        arrays = {
            f"{type(part).__name__}.{name}": value
            for part in parts
            for name, value in vars(part).items()
            if isinstance(value, np.ndarray)
        }
        data = {"intents": self.intents, "words": self._speller.words}
        storage.save(folder / _FILE, version=_VERSION, data=data, arrays=arrays)

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> "IntentModel":
        """`encoder` is the one that the model was fitted with."""
        data, arrays = storage.load(folder / _FILE, version=_VERSION)

        def fields(part: type) -> dict[str, np.ndarray]:
            prefix = f"{part.__name__}."
            return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}

        return cls(
            data["intents"],
            Featurizer(Lexicon(**fields(Lexicon)), **fields(Featurizer)),
            ExampleIndex(KernelRidge(**fields(KernelRidge)), **fields(ExampleIndex)),
            Scorer(**fields(Scorer)),
            HeldOut(**fields(HeldOut)),
            Speller(data["words"]),
            encoder,
        )

    def _score(self, encoding: Encoding) -> tuple[np.ndarray, Belief]:
        mended = self._speller.mend(encoding)
        if mended != encoding.text:
            encoding = self.encoder.encode(mended[:MAX_CHARACTERS])
        return self._scorer.score(self.index.measure(self.featurizer.read(encoding)))


def name_as_text(intent: str) -> str:
    """`faq/openingHours` as "faq opening hours"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", intent))).lower()


@lru_cache(maxsize=1)
def _off_topic_encodings(encoder: Encoder) -> list[Encoding]:
    return list(encoder.encode_all(off_topic_texts()))


def fit_featurizer(encoder: Encoder, lexicon: Lexicon) -> tuple[Featurizer, np.ndarray]:
    """The featurizer for an encoder, and its vectors of the off-topic texts."""
    encodings = _off_topic_encodings(encoder)
    featurizer = Featurizer.fit(encodings, encoder, lexicon)
    return featurizer, np.array([featurizer.read(encoding).vector for encoding in encodings])


def _folds(texts: Sequence[str]) -> np.ndarray:
    """Each text's fold. Copies share one, or each would be judged by its twin."""
    count = _FOLDS_IF_LARGE if len(texts) > _LARGE else _FOLDS
    first: dict[tuple[str, ...], int] = {}
    wordings = (tuple(re.findall(r"\w+", text.casefold())) for text in texts)
    return np.array(
        [first.setdefault(wording, position) % count for position, wording in enumerate(wordings)]
    )


def _shuffled_within_intents(examples: Sequence[Example]) -> np.ndarray:
    """Positions, intent by intent, so that taking every nth spreads each intent over the folds."""
    keys = [(e.intent, zlib.crc32(e.text.encode(errors="replace")), e.text) for e in examples]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))
