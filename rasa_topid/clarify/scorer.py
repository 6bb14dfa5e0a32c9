"""Turns evidence into chances, with two small networks that are the same for every bot."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rasa_topid import storage
from rasa_topid.clarify.evidence import SHORTLIST, Evidence
from rasa_topid.clarify.features import DATA

# Outside the shortlist there is only the ridge score to go by.
_TAIL_STEP, _TAIL_SLOPE = 2.0, 12.0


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
        ranked = (-probabilities).argsort()[:SHORTLIST]
        return cls(ranked.tolist(), probabilities[ranked].tolist(), vague, off_topic)

    @property
    def lead(self) -> float:
        """How far the likeliest intent is ahead of the next."""
        return self.chances[0] - sum(self.chances[1:2])

    @property
    def risk(self) -> float:
        """From 0 to 1, how unwise it is to act on the likeliest intent. Cut-offs give it its meaning."""
        # A hint of vagueness counts for little, and better than even odds for much.
        is_plain = 1 / (1 + (2 * self.vague) ** 4)
        return 1 - self.lead * is_plain * max(1 - self.off_topic, 0)


@dataclass(frozen=True)
class Scorer:
    """Weights learned from many simulated bots by `benchmarks.asking_training`, in the form of `network`."""

    ranking_in: np.ndarray
    ranking_out: np.ndarray
    doubts_in: np.ndarray
    doubts_out: np.ndarray
    """Two outputs: for the message being vague, and for it being off topic."""

    @staticmethod
    @cache
    def shipped() -> "Scorer":
        return Scorer(**storage.load(DATA / "scorer.npz", version=1)[1])

    def score(self, evidence: Evidence) -> tuple[np.ndarray, Belief]:
        """Every intent's probability, and what to make of the message."""
        listed = network(evidence.candidates, self.ranking_in, self.ranking_out)[:, 0]
        last = evidence.shortlist[-1]
        logits = listed.min() - _TAIL_STEP + _TAIL_SLOPE * (evidence.scores - evidence.scores[last])
        logits[evidence.shortlist] = listed
        probabilities = softmax(logits)
        doubts = 0.5 + 0.5 * np.tanh(network(summary(evidence, listed), self.doubts_in, self.doubts_out) / 2)
        vague, off_topic = doubts.tolist()
        return probabilities, Belief.of(probabilities, vague if len(listed) > 1 else 0, off_topic)


def network(rows: np.ndarray, inward: np.ndarray, outward: np.ndarray) -> np.ndarray:
    """A linear model, in the first columns of `inward`, plus a hidden layer. The last row is the bias."""
    outputs = outward.shape[1]
    sums = rows @ inward[:-1] + inward[-1]
    return sums[..., :outputs] + np.tanh(sums[..., outputs:]) @ outward


def summary(evidence: Evidence, logits: np.ndarray) -> np.ndarray:
    """The measurements of the message and of its two best candidates."""
    best = (-logits).argsort()[:2].tolist()
    first, second = best[0], best[-1]
    chances = softmax(logits)
    lead = [chances[first], chances @ chances, min(logits[first] - logits[second], 4)]
    return np.concatenate([evidence.message, evidence.candidates[first], evidence.candidates[second], lead])
