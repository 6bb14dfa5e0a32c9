"""Calibrated intent probabilities from a few examples an intent."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from rasa_topid import storage
from rasa_topid.clarify.examples import Example
from rasa_topid.encoder import Encoder, Encoding
from rasa_topid.errors import TopidError

_FILE = "intent_model.npz"


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


class IntentModel:
    """Ridge regression on sentence vectors, calibrated on its leave-one-out predictions."""

    def __init__(self, intents: Sequence[str], arrays: dict[str, np.ndarray]) -> None:
        self.intents = tuple(intents)
        self.arrays = arrays
        self._recent = lru_cache(maxsize=8)(lambda encoding: softmax(encoding.sentence @ arrays["weights"]))

    @classmethod
    def fit(cls, examples: Sequence[Example], encoder: Encoder) -> "IntentModel":
        if not examples:
            raise TopidError("There are no NLU examples to learn from. Add some to data/nlu.yml.")
        intents, labels = np.unique([example.intent for example in examples], return_inverse=True)
        vectors = encoder.sentences(example.text for example in examples)
        targets = np.eye(len(intents), dtype=np.float32)[labels]
        solved = np.linalg.solve(vectors.T @ vectors + 0.5 * np.eye(vectors.shape[1]), vectors.T)
        leverage = (vectors * solved.T).sum(axis=1, keepdims=True)
        weights = solved @ targets
        held_out = (vectors @ weights - leverage * targets) / (1 - leverage)
        scale = max(range(4, 25, 2), key=lambda scale: np.log(softmax(scale * held_out)[targets > 0]).sum())
        arrays = {"weights": scale * weights, "vectors": vectors, "held_out": softmax(scale * held_out)}
        return cls(intents.tolist(), arrays)

    def probabilities(self, encoding: Encoding) -> np.ndarray:
        """Each intent's probability, in the order of `intents`."""
        return self._recent(encoding)

    def save(self, folder: Path) -> None:
        storage.save(folder / _FILE, version=1, data={"intents": self.intents}, arrays=self.arrays)

    @classmethod
    def load(cls, folder: Path) -> "IntentModel":
        data, arrays = storage.load(folder / _FILE, version=1)
        return cls(data["intents"], arrays)
