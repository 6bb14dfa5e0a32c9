"""A linear-chain CRF, small enough to fit in seconds with L-BFGS."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_ITERATIONS = 50
_PENALTY = 0.004
"""On the squared weights. It is light, since features have length 1 and a bot has few examples."""
FORBIDDEN = -30.0
"""A score that no evidence outweighs, and that is still safe to exponentiate."""


@dataclass(frozen=True, eq=False)
class Steps:
    """A sequence to label, with a row for each step."""

    features: np.ndarray
    offsets: np.ndarray
    """What is known beforehand, as a score for each label."""


@dataclass(frozen=True, eq=False)
class Chain:
    weights: np.ndarray
    """(features, labels)."""
    transitions: np.ndarray
    """(labels + 1, labels): from the row's label to the column's. The last row is from the start."""

    @classmethod
    def fit(
        cls, labelled: Sequence[tuple[Steps, np.ndarray]], *, traits: np.ndarray, allowed: np.ndarray
    ) -> "Chain":
        """`traits` is (traits, labels): weights belong to traits, so labels that share one learn together.

        `allowed` says which transitions can occur.
        """
        from scipy.optimize import minimize

        batch = _Batch(labelled)
        traits = traits.astype(np.float32)
        shape = (batch.steps.features.shape[1], len(traits))

        def chain(flat: np.ndarray) -> "Chain":
            weights, moves = np.split(flat.astype(np.float32), [shape[0] * shape[1]])
            moves = np.where(allowed, moves.reshape(allowed.shape), np.float32(FORBIDDEN))
            return cls(weights.reshape(shape) @ traits, moves)

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            value, by_weights, by_transitions = batch.loss(chain(flat))
            slope = np.append(by_weights @ traits.T, by_transitions * allowed)
            return value + _PENALTY / 2 * (flat @ flat), slope + _PENALTY * flat

        start = np.zeros(shape[0] * shape[1] + allowed.size)
        options = {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-4}
        return chain(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)

    def scores(self, steps: Steps) -> np.ndarray:
        return steps.features @ self.weights + steps.offsets

    def best(self, scores: np.ndarray) -> list[int]:
        """The likeliest labels."""
        totals, arrivals, sources = scores[0] + self.transitions[-1], self.transitions[:-1].T, []
        for row in scores[1:]:
            paths = arrivals + totals
            sources.append(paths.argmax(axis=1))
            totals = paths.max(axis=1) + row
        labels = [int(totals.argmax())]
        for source in reversed(sources):
            labels.append(int(source[labels[-1]]))
        return labels[::-1]

    def chances(self, scores: np.ndarray, labels: Sequence[int]) -> list[float]:
        """The chance of each step's label, over all ways to label the other steps."""
        emitted, moves = _exponentiated(scores), np.exp(self.transitions, dtype=np.float64)
        between, arriving, onward = moves[:-1], [moves[-1]], [np.ones(len(moves) - 1)]
        for early, late in zip(emitted[:-1], emitted[:0:-1], strict=True):
            ahead, behind = (arriving[-1] * early) @ between, between @ (onward[-1] * late)
            # Only ratios count, and a long text would overflow. The first label can always occur.
            arriving.append(ahead / ahead[0])
            onward.append(behind / behind[0])
        totals = emitted * arriving * onward[::-1]
        return list((totals[np.arange(len(labels)), labels] / totals.sum(axis=1)).tolist())


def _exponentiated(scores: np.ndarray) -> np.ndarray:
    """Scaled so that each row's greatest is 1, and none is 0."""
    return np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), 5 * FORBIDDEN), dtype=np.float64)


class _Batch:
    """All sequences at once: first every first step, then every second, each time the longest first."""

    def __init__(self, labelled: Sequence[tuple[Steps, np.ndarray]]) -> None:
        steps, labels = zip(*sorted(labelled, key=lambda pair: -len(pair[1])), strict=True)
        places = np.concatenate([np.arange(len(own)) for own in labels])
        rows = places.argsort(kind="stable")
        self.steps = Steps(
            np.concatenate([own.features for own in steps])[rows],
            np.concatenate([own.offsets for own in steps])[rows],
        )
        self._labels = np.concatenate(labels)[rows]
        self._before = np.concatenate([[-1, *own[:-1]] for own in labels])[rows]
        counts = np.bincount(places)
        starts = np.cumsum(counts) - counts
        self._first = slice(counts[0])
        self._later = [
            (slice(earlier, earlier + count), slice(start, start + count))
            for earlier, start, count in zip(starts, starts[1:], counts[1:], strict=False)
        ]

    def loss(self, chain: Chain) -> tuple[float, np.ndarray, np.ndarray]:
        """The negative log-likelihood, and its slopes by the weights and the transitions."""
        scores = chain.scores(self.steps).astype(np.float64)
        scores -= scores.max(axis=1, keepdims=True)
        emitted, moves = _exponentiated(scores), np.exp(chain.transitions, dtype=np.float64)
        forward, backward, scales = np.empty_like(emitted), np.ones_like(emitted), np.empty((len(scores), 1))
        for earlier, rows in [(None, self._first), *self._later]:
            forward[rows] = emitted[rows] * (forward[earlier] @ moves[:-1] if earlier else moves[-1])
            scales[rows] = forward[rows].sum(axis=1, keepdims=True)
            forward[rows] /= scales[rows]
        by_transitions = np.zeros_like(moves)
        for earlier, rows in reversed(self._later):
            onward = emitted[rows] * backward[rows] / scales[rows]
            backward[earlier] = onward @ moves[:-1].T
            by_transitions[:-1] += forward[earlier].T @ onward * moves[:-1]
        by_scores = forward * backward
        by_transitions[-1] = by_scores[self._first].sum(axis=0)
        right = np.arange(len(scores)), self._labels
        by_scores[right] -= 1
        np.subtract.at(by_transitions, (self._before, self._labels), 1)
        value = (
            np.log(scales).sum() - scores[right].sum() - chain.transitions[self._before, self._labels].sum()
        )
        # Tiny slopes would be denormal in float32, which is many times slower.
        by_scores[np.abs(by_scores) < 1e-12] = 0
        return float(value), self.steps.features.T @ by_scores.astype(np.float32), by_transitions
