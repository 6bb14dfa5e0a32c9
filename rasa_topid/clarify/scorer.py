"""Turns evidence into chances, with three small linear models that are the same for every bot."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rasa_topid import storage
from rasa_topid.clarify.evidence import SHORTLIST, Evidence
from rasa_topid.clarify.features import DATA

# Outside the shortlist there is only the ridge score to go by.
_TAIL_SLOPE = 12.0


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Belief:
    ranked: list[int]
    """The positions of the likeliest intents, best first."""
    chances: list[float]
    """Theirs, if the message is one of the bot's intents."""
    vague: float
    """The chance that the message leaves out what would tell two intents apart."""
    off_topic: float
    """The chance that it is none of the bot's intents."""

    @classmethod
    def of(cls, probabilities: np.ndarray, vague: float, off_topic: float) -> "Belief":
        ranked = np.argsort(-probabilities)[:SHORTLIST]
        return cls(ranked.tolist(), probabilities[ranked].tolist(), vague, off_topic)

    @property
    def risk(self) -> float:
        """The chance that acting on the likeliest intent is a mistake."""
        return 1 - self.chances[0] * (1 - self.vague) * (1 - self.off_topic)


@dataclass(frozen=True)
class Scorer:
    """Weights learned from many simulated bots by `benchmarks.asking_training`."""

    ranking: np.ndarray
    doubts: np.ndarray
    """Two rows of weights on `summary`: for the message being vague, and for it being off topic."""

    @staticmethod
    @cache
    def shipped() -> "Scorer":
        return Scorer(**storage.load(DATA / "scorer.npz", version=1)[1])

    def score(self, evidence: Evidence) -> tuple[np.ndarray, Belief]:
        """Every intent's probability, and what to make of the message."""
        listed = evidence.candidates @ self.ranking
        last = evidence.shortlist[-1]
        logits = listed.min() + _TAIL_SLOPE * (evidence.scores - evidence.scores[last])
        logits[evidence.shortlist] = listed
        probabilities = softmax(logits)
        doubts = 0.5 + 0.5 * np.tanh(self.doubts @ summary(evidence, listed) / 2)
        return probabilities, Belief.of(probabilities, *doubts.tolist())


def summary(evidence: Evidence, logits: np.ndarray) -> np.ndarray:
    """The measurements of the message and of its two best candidates, and a constant."""
    first, second = np.resize(np.argsort(-logits), 2)
    chances = softmax(logits)
    lead = [chances[first], chances @ chances, min(logits[first] - logits[second], 4), 1]
    return np.concatenate([evidence.message, evidence.candidates[first], evidence.candidates[second], lead])
