"""Train the weights that every bot shares: the lexicon and the scorer in rasa_topid/clarify/data.

python -m benchmarks.asking_training DATA
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.asking_simulation import Trial, general_texts, simulate
from rasa_topid import storage
from rasa_topid.clarify.evidence import SHORTLIST
from rasa_topid.clarify.features import DATA, Lexicon
from rasa_topid.clarify.intent_model import fit_featurizer
from rasa_topid.clarify.scorer import Scorer, network, softmax, summary
from rasa_topid.encoder import Encoder

_VOCABULARY = 30_522
_BATCH, _EPOCHS, _RATE, _DECAY = 256, 6, 0.004, 0.004

Slope = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""The loss's gradient, from a batch's positions and the network's outputs for it."""


def fit_lexicon(data: Path, encoder: Encoder) -> Lexicon:
    texts = [text for own in general_texts(data).values() for text in own]
    return Lexicon.fit(encoder.encode_all(random.Random(0).sample(texts, 5000)), vocabulary=_VOCABULARY)


def fit_scorer(trials: Sequence[Trial]) -> Scorer:
    ranking = fit_ranking([trial for trial in trials if trial.meant.any()])
    return Scorer(*ranking, *fit_doubts(trials, ranking))


def fit_ranking(trials: Sequence[Trial]) -> tuple[np.ndarray, np.ndarray]:
    """One network scores each candidate, and a softmax compares them."""
    rows = np.array(
        [np.resize(t.evidence.candidates, (SHORTLIST, t.evidence.candidates.shape[1])) for t in trials]
    )
    meant, absent = np.zeros(rows.shape[:2]), np.full(rows.shape[:2], -np.inf)
    for position, trial in enumerate(trials):
        count = len(trial.meant)
        meant[position, :count], absent[position, :count] = trial.meant / trial.meant.sum(), 0

    def slope(batch: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return (softmax(logits[..., 0] + absent[batch]) - meant[batch])[..., None]

    return _fit_network(rows, slope, outputs=1, hidden=16)


def fit_doubts(
    trials: Sequence[Trial], ranking: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    rows = np.array([summary(t.evidence, network(t.evidence.candidates, *ranking)[:, 0]) for t in trials])
    meanings = np.array([len(trial.message.meanings) for trial in trials])
    targets = np.column_stack([meanings > 1, meanings == 0])
    # Falling back costs nothing when no option would have been right.
    counts = np.column_stack([meanings > 0, (meanings == 0) | [trial.meant.any() for trial in trials]])
    weights = counts * np.array([[trial.message.weight] for trial in trials])
    return _fit_network(
        rows, lambda batch, logits: (expit(logits) - targets[batch]) * weights[batch], outputs=2, hidden=32
    )


def _fit_network(
    rows: np.ndarray, slope: Slope, *, outputs: int, hidden: int
) -> tuple[np.ndarray, np.ndarray]:
    """Adam on standardised rows. The weights that come back take the rows as they were."""
    rng = np.random.default_rng(0)
    width = rows.shape[-1]
    mean, scale = rows.reshape(-1, width).mean(axis=0), rows.reshape(-1, width).std(axis=0) + 1e-3
    rows = ((rows - mean) / scale).astype(np.float32)
    inward = rng.normal(0, 0.5 / width**0.5, (width + 1, outputs + hidden)).astype(np.float32)
    outward = rng.normal(0, 0.1, (hidden, outputs)).astype(np.float32)
    moments = [np.zeros((2, *weights.shape), np.float32) for weights in (inward, outward)]
    batches = [
        b for _ in range(_EPOCHS) for b in np.array_split(rng.permutation(len(rows)), len(rows) // _BATCH)
    ]
    for step, batch in enumerate(batches):
        inputs = rows[batch].reshape(-1, width)
        active = np.tanh(inputs @ inward[:-1, outputs:] + inward[-1, outputs:])
        error = slope(batch, network(rows[batch], inward, outward)).reshape(-1, outputs) / len(batch)
        inner = np.hstack([error, error @ outward.T * (1 - active**2)]).astype(np.float32)
        slopes = (np.vstack([inputs.T @ inner, inner.sum(axis=0)]), active.T @ error)
        for weights, gradient, (first, second) in zip((inward, outward), slopes, moments, strict=True):
            gradient = gradient + _DECAY * weights
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            weights -= _RATE * (1 - step / len(batches)) * first / (np.sqrt(second) + 1e-8)
    slopes = inward[:-1] / scale[:, None]
    return np.vstack([slopes, inward[-1] - mean @ slopes]), outward


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    encoder = Encoder.default()
    lexicon = fit_lexicon(args.data, encoder)
    featurizer, off_topic = fit_featurizer(encoder, lexicon)
    read = cache(lambda text: featurizer.read(encoder.encode(text)))
    scorer = fit_scorer(list(simulate(args.data, read, off_topic)))
    storage.save(DATA / "lexicon.npz", version=1, data={}, arrays=asdict(lexicon))
    storage.save(DATA / "scorer.npz", version=1, data={}, arrays=asdict(scorer))


if __name__ == "__main__":
    main()
