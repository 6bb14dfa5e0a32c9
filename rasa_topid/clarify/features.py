"""What the intent model keeps of an encoded text: one vector, and the states of its rarest tokens."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from rasa_topid import storage
from rasa_topid.encoder import CustomEncoder, Encoder, Encoding

DATA = Path(__file__).parent / "data"

# The last layer alone blurs "on" and "off": the middle layers add one to two points of accuracy.
_POOLED_LAYERS = {2: 1.0, 4: 1.0, 5: 1.0, 6: 2.0}
_LAYER_WEIGHTS = np.array(list(_POOLED_LAYERS.values()), np.float32)
# A token is compared in two views: as a word, and as a part of its sentence.
_VIEWS = ((2,), (4, 6))
_VIEW_WIDTH = 128
_MAX_TOKENS = 24
_CUSTOM_SHARE = 0.7


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12)


@dataclass(frozen=True)
class Features:
    vector: np.ndarray
    """Length 1. Unrelated texts have a cosine near 0, whichever the encoder."""
    sentence: np.ndarray
    length: int
    token_ids: np.ndarray
    """Rarest first, as are the next two."""
    rarity: np.ndarray
    states: np.ndarray
    """(views, tokens, width), each of length 1."""


@dataclass(frozen=True)
class Lexicon:
    """Statistics of English requests at large, which hold for any bot."""

    rarity: np.ndarray
    """By token id: near 0 for "the", 1 for a token that is seldom seen."""
    means: np.ndarray
    projections: np.ndarray

    @classmethod
    def fit(cls, encodings: Iterable[Encoding], *, vocabulary: int) -> "Lexicon":
        texts_with = np.zeros(vocabulary, np.float32)
        seen = []
        for encoding in encodings:
            texts_with[encoding.token_ids] += 1
            seen.append(_views(encoding))
        states = np.concatenate(seen, axis=1)
        means = states.mean(axis=1, keepdims=True)
        centred = states - means
        directions = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)[1][:, :, -_VIEW_WIDTH:]
        return cls(1 / (1 + 30 * texts_with / len(seen)), means, directions)

    @staticmethod
    @cache
    def shipped() -> "Lexicon":
        return Lexicon(**storage.load(DATA / "lexicon.npz", version=1)[1])


@dataclass(frozen=True)
class Featurizer:
    lexicon: Lexicon
    layer_centres: np.ndarray
    sentence_centre: np.ndarray
    """Empty unless the sentence vector comes from another model."""

    @classmethod
    def fit(cls, off_topic: list[Encoding], encoder: Encoder, lexicon: Lexicon) -> "Featurizer":
        """Centre on texts that have nothing in common, which takes out each encoder's own cosine scale."""
        sentence_centre = np.mean([encoding.sentence for encoding in off_topic], axis=0)
        return cls(
            lexicon,
            np.mean([_pooled(encoding) for encoding in off_topic], axis=0),
            sentence_centre if isinstance(encoder, CustomEncoder) else np.empty(0, np.float32),
        )

    def centred(self, sentences: np.ndarray) -> np.ndarray:
        """Another model's sentence vectors need this: with some, any two texts have a cosine of 0.8."""
        return unit(sentences - self.sentence_centre) if self.sentence_centre.size else sentences

    def read(self, encoding: Encoding) -> Features:
        vector = unit(_LAYER_WEIGHTS @ unit(_pooled(encoding) - self.layer_centres))
        sentence = self.centred(encoding.sentence)
        if self.sentence_centre.size:
            vector = np.concatenate([(1 - _CUSTOM_SHARE) ** 0.5 * vector, _CUSTOM_SHARE**0.5 * sentence])
        if not encoding.token_ids:
            blank = np.zeros((len(_VIEWS), 1, _VIEW_WIDTH), np.float32)
            return Features(vector, sentence, 0, np.zeros(1, int), np.ones(1, np.float32), blank)
        ids = np.array(encoding.token_ids)
        rarity = self.lexicon.rarity[ids]
        kept = (-rarity).argsort(kind="stable")[:_MAX_TOKENS]
        states = (_views(encoding)[:, kept] - self.lexicon.means) @ self.lexicon.projections
        return Features(vector, sentence, len(ids), ids[kept], rarity[kept], unit(states))


def off_topic_texts() -> list[str]:
    """Model-written messages on many subjects, as a picture of what a bot is not about."""
    return (DATA / "off_topic.txt").read_text(encoding="utf-8").splitlines()


def _pooled(encoding: Encoding) -> np.ndarray:
    sums = [[w.layers[layer].sum(axis=0) for layer in _POOLED_LAYERS] for w in encoding.windows]
    return unit(np.add.reduce(sums))


def _views(encoding: Encoding) -> np.ndarray:
    return np.array([sum(encoding.token_states(layer) for layer in view) for view in _VIEWS])
