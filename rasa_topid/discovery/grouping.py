"""Groups of distinct messages, however many messages there are."""

from collections.abc import Sequence

import numpy as np

from rasa_topid.discovery.clustering import STRAY, centres, cluster, merge_alike
from rasa_topid.discovery.meaning import meanings
from rasa_topid.discovery.reader import Reader

SAMPLE = 4000
"""Messages that are read closely and clustered. The others join the nearest group."""
_POOR_FIT = 0.5


def group(texts: Sequence[str], sentences: np.ndarray, counts: np.ndarray, reader: Reader) -> np.ndarray:
    """Each text's group. `counts` says how often each was sent. A text like no other has its own group."""
    labels, fit = _group_by_sample(texts, sentences, counts, reader)
    # A rare request can miss the sample. It then fits no group, and gets a second chance among its like.
    poor = np.flatnonzero(fit < _POOR_FIT)
    if len(poor):
        again, fit[poor] = _group_by_sample([texts[i] for i in poor], sentences[poor], counts[poor], reader)
        labels[poor] = labels.max() + 1 + again
        labels = merge_alike(sentences, labels)
    return np.where(fit < STRAY, labels.max() + 1 + np.arange(len(labels)), labels)


def _group_by_sample(
    texts: Sequence[str], sentences: np.ndarray, counts: np.ndarray, reader: Reader
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's group, and its cosine to that group. The sample's own texts count as fitting."""
    # Drawn without replacement, with chances that follow the counts.
    sample = np.sort(np.argsort(np.random.default_rng(0).exponential(1 / counts))[:SAMPLE])
    vectors = meanings([texts[position] for position in sample], reader)
    clusters = cluster(vectors)
    if len(sample) == len(texts):
        return clusters, np.ones(len(texts))

    # A linear map from sentence vectors stands in for the close reading.
    known = sentences[sample]
    gram = known.T @ known + 0.1 * np.eye(known.shape[1], dtype=known.dtype)
    to_likeness = np.linalg.solve(gram, known.T @ vectors) @ centres(vectors, clusters).T
    middles = centres(known, clusters)
    labels, fit = np.empty(len(texts), int), np.empty(len(texts))
    for start in range(0, len(texts), SAMPLE):
        rows = slice(start, start + SAMPLE)
        labels[rows] = (sentences[rows] @ to_likeness).argmax(axis=1)
        fit[rows] = (sentences[rows] * middles[labels[rows]]).sum(axis=1)
    labels[sample], fit[sample] = clusters, 1
    return labels, fit
