"""Turns evidence into calibrated chances, with two small networks that are the same for every bot."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rasa_topid import storage
from rasa_topid.encoder import softmax
from rasa_topid.intents.index import Evidence
from rasa_topid.weights import SHIPPED

FILE = "scorer.npz"
VERSION = 1
# Outside the shortlist there is only the ridge score to go by.
_TAIL_STEP, _TAIL_SLOPE = 3.0, 12.0
_VAGUE_FLATTENING = 0.25
"""In a message that is vague whatever the bot, a lead in fit says this much less of what is meant."""


@dataclass(frozen=True)
class Belief:
    probabilities: np.ndarray
    """Each intent's, if the clause is one of them."""
    unknown: float
    """The chance that no intent serves it."""
    closeness: float
    """The cosine to the nearest example."""
    is_example: bool = False
    """Whether the text is one of the bot's examples, as it stands."""

    @classmethod
    def of(cls, weights: np.ndarray, unknown_weight: float, closeness: float) -> "Belief":
        total = float(weights.sum()) + 1e-12
        return cls(
            (weights + 1e-12 / len(weights)) / total, unknown_weight / (total + unknown_weight), closeness
        )

    @property
    def chances(self) -> np.ndarray:
        """Each intent's chance outright. With `unknown` they sum to 1."""
        return self.probabilities * (1 - self.unknown)


@dataclass(frozen=True)
class Scorer:
    """Learnt by `training/scorer.py`, on bots that the encoder never saw. It sees only measurements."""

    intent_in: np.ndarray
    intent_out: np.ndarray
    unknown_in: np.ndarray
    unknown_out: np.ndarray

    @staticmethod
    @cache
    def shipped() -> "Scorer":
        return Scorer(**storage.load(SHIPPED / FILE, version=VERSION)[1])

    def score(self, evidence: Evidence) -> Belief:
        listed = network(intent_inputs(evidence), self.intent_in, self.intent_out)
        last = evidence.shortlist[-1]
        logits = listed.min() - _TAIL_STEP + _TAIL_SLOPE * (evidence.scores - evidence.scores[last])
        logits[evidence.shortlist] = listed
        odds = network(unknown_inputs(evidence, listed), self.unknown_in, self.unknown_out)
        logits *= 1 - _VAGUE_FLATTENING * evidence.vagueness
        return Belief(softmax(logits.astype(float)), float(0.5 + 0.5 * np.tanh(odds / 2)), evidence.closeness)


def network(rows: np.ndarray, inward: np.ndarray, outward: np.ndarray) -> np.ndarray:
    """A linear model, in the first column of `inward`, plus a hidden layer. The last row is the bias."""
    sums = rows @ inward[:-1] + inward[-1]
    return sums[..., 0] + np.tanh(sums[..., 1:]) @ outward


def intent_inputs(evidence: Evidence) -> np.ndarray:
    return np.concatenate(
        [evidence.candidates, np.tile(evidence.clause, (len(evidence.candidates), 1))], axis=1
    )


def unknown_inputs(evidence: Evidence, logits: np.ndarray) -> np.ndarray:
    """The clause's measurements, the candidates' mean by their chances, and how peaked those are."""
    chances = softmax(logits)
    return np.concatenate(
        [evidence.clause, chances @ evidence.candidates, [chances.max(), chances @ chances]]
    )
