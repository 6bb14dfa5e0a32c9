"""Kernel ridge regression from text vectors to intents."""

from dataclasses import dataclass

import numpy as np

from rasa_topid.encoder import unit

_SHARPNESS = 2.3
_PENALTY = 0.05
_STRETCH = 0.6


@dataclass(frozen=True)
class KernelRidge:
    whitening: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, kept: np.ndarray) -> "KernelRidge":
        """Fit on all rows. Only the rows `kept` become landmarks, which is Nystrom's approximation."""
        from scipy.linalg import cho_factor, cho_solve

        targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        whitening = _whitening(vectors, targets)
        points = unit(vectors @ whitening)
        landmarks = points[kept]
        system = _kernel(landmarks @ landmarks.T)
        if len(kept) == len(points):
            system[np.diag_indices_from(system)] += _PENALTY
        else:
            # These normal equations square the condition number, which single precision cannot hold.
            design = _kernel(points @ landmarks.T).astype(np.float64)
            system = design.T @ design + _PENALTY * (system + 1e-3 * np.eye(len(kept)))
            targets = design.T @ targets
        weights = cho_solve(cho_factor(system, check_finite=False), targets, check_finite=False)
        return cls(whitening, landmarks, np.ascontiguousarray(weights, dtype=np.float32))

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """Move vectors to the space of the landmarks."""
        return unit(vectors @ self.whitening)

    def scores(self, cosines: np.ndarray) -> np.ndarray:
        """Each intent's score, about 1 for its own examples, from a point's cosines with the landmarks."""
        return _kernel(cosines) @ self.weights


def _kernel(cosines: np.ndarray) -> np.ndarray:
    return np.exp(_SHARPNESS * (cosines - 1))


def _whitening(vectors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Shrinks the directions in which an intent's examples differ, and stretches those between intents."""
    from scipy.linalg import solve_triangular

    count, width = vectors.shape
    means = targets.T @ vectors / targets.sum(axis=0)[:, None]
    residuals = vectors - targets @ means
    scatter = residuals.T @ residuals / count
    # A few examples say little about those directions.
    prior = (2 + 1500 / count) * max(np.trace(scatter), 0.1) / width
    identity = np.eye(width, dtype=np.float32)
    root = np.linalg.cholesky(scatter + np.float32(prior) * identity)
    whitening = solve_triangular(root, identity, lower=True).T
    between = np.linalg.qr((means @ whitening).T)[0]
    return np.ascontiguousarray(whitening + _STRETCH * whitening @ between @ between.T)
