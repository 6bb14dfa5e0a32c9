"""Clusters of unit vectors, found without being told how many. The same input gives the same clusters."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from rasa_topid.encoder import unit

_FEWEST_FOR_A_GRAPH = 8
_MOST_CLUSTERS = 400
# All that follows was chosen on the development sets and the insurance calls of benchmarks/discover_sets.py.
_NEIGHBOURS_BY_ROOT = 0.55
_SMOOTHING_STEPS = 2
STRAY = 0.3
"""A vector whose cosine to every other in its cluster is lower stands alone."""
_USUAL_COHESION = 0.6


def cluster(vectors: np.ndarray) -> np.ndarray:
    """Each row's cluster, numbered from 0. Time and memory are quadratic: give a few thousand rows."""
    labels = _communities(vectors) if len(vectors) >= _FEWEST_FOR_A_GRAPH else np.arange(len(vectors))
    return merge_alike(vectors, _strays_apart(vectors, labels))


def centres(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(_members(labels) @ vectors)


def merge_alike(vectors: np.ndarray, labels: np.ndarray, *, least: float = 0.64) -> np.ndarray:
    """Join clusters whose members are almost as like each other's as their own."""
    labels = _renumbered(labels)
    # The more clusters there are, the closer true neighbours stand.
    least = min(least + 0.04 * np.sqrt(labels.max() + 1), 0.9)
    while True:
        sums, sizes = _members(labels) @ vectors, np.bincount(labels).astype(np.float32)
        likeness = sums @ sums.T
        # A small cluster says little about its own cohesion, so it leans on the usual one.
        cohesion = (likeness.diagonal() - sizes + 2 * _USUAL_COHESION) / (sizes * (sizes - 1) + 2)
        scale = sizes * np.sqrt(np.maximum(cohesion, STRAY / 2))
        likeness /= np.outer(scale, scale)
        np.fill_diagonal(likeness, -1)
        own, nearest = np.arange(len(sizes)), likeness.argmax(axis=1)
        joins = (nearest[nearest] == own) & (nearest < own) & (likeness[own, nearest] >= least)
        if not joins.any():
            return labels
        labels = _renumbered(np.where(joins, nearest, own)[labels])


def _communities(vectors: np.ndarray) -> np.ndarray:
    """Ward's tree on vectors that were drawn towards their neighbours, cut where the silhouette is best."""
    # What all the messages share, such as the word "account" at a bank, tells none apart.
    vectors = unit(vectors - vectors.mean(axis=0))
    places = _smoothed(vectors)
    tree = ward(np.sqrt(np.maximum(2 - 2 * squareform(places @ places.T, checks=False), 0)))
    counts = np.unique(np.geomspace(2, min(len(vectors) // 2, _MOST_CLUSTERS), 36).astype(int))
    cuts = (_settled(vectors, fcluster(tree, count, "maxclust")) for count in counts)
    labels = max(cuts, key=lambda cut: _silhouette(places, cut))
    # Ward cuts a common request into pieces.
    return merge_alike(vectors, labels, least=0.34)


def _smoothed(vectors: np.ndarray) -> np.ndarray:
    """Neighbours weigh by rank, not by cosine, so a loosely worded request gathers like a tight one."""
    count = len(vectors)
    neighbours = max(round(_NEIGHBOURS_BY_ROOT * np.sqrt(count)), 2)
    nearest = np.argsort(-vectors @ vectors.T, axis=1)[:, : neighbours + 1].ravel()
    weights = np.tile(np.exp(-2 * np.arange(neighbours + 1, dtype=np.float32) / neighbours), count)
    graph = sparse.csr_matrix((weights, (np.arange(count).repeat(neighbours + 1), nearest)), (count, count))
    graph += graph.T
    for _ in range(_SMOOTHING_STEPS):
        vectors = unit(graph @ vectors)
    return vectors


def _settled(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Two steps of k-means."""
    labels = _renumbered(labels)
    for _ in range(2):
        labels = _renumbered((vectors @ centres(vectors, labels).T).argmax(axis=1))
    return labels


def _silhouette(vectors: np.ndarray, labels: np.ndarray) -> float:
    """By cosine distance, which needs only each cluster's sum. A tiny cluster counts for less."""
    sizes, rows = np.bincount(labels), np.arange(len(labels))
    totals, own_size = vectors @ (_members(labels) @ vectors).T, sizes[labels]
    inside = 1 - (totals[rows, labels] - 1) / np.maximum(own_size - 1, 1)
    totals[rows, labels] = -own_size
    outside = 1 - (totals / sizes).max(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)
    return float(np.mean(widths * (own_size - 1) / (own_size + 1)))


def _strays_apart(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    likeness = np.where(labels[:, None] == labels, vectors @ vectors.T, -1)
    np.fill_diagonal(likeness, -1)
    # A pair or a trio may be mere leftovers, so it needs more.
    least = STRAY * (1 + 1 / np.bincount(labels)[labels])
    return np.where(likeness.max(axis=1) < least, len(labels) + np.arange(len(labels)), labels)


def _members(labels: np.ndarray) -> sparse.csr_matrix:
    """(clusters, rows), with 1 for a member."""
    return sparse.csr_matrix((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]
