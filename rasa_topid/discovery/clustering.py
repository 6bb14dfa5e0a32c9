"""Clusters of unit vectors, found without being told how many. The same input gives the same clusters."""

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from rasa_topid.discovery.meaning import unit

_FEWEST_FOR_A_GRAPH = 8
_MOST_NEIGHBOURS = 30
_MOST_CLUSTERS = 300
_DIFFUSION_STEPS = 3
# Cosines, chosen on the development sets of benchmarks/discovery.py.
STRAY = 0.3
"""A vector that is less like every other in its cluster stands alone."""
_USUAL_COHESION = 0.6
_SAME_CLUSTER = 0.9


def cluster(vectors: np.ndarray) -> np.ndarray:
    """Each row's cluster, numbered from 0. Memory is quadratic and time cubic: give a few thousand rows."""
    labels = _communities(vectors) if len(vectors) >= _FEWEST_FOR_A_GRAPH else np.arange(len(vectors))
    return merge_alike(vectors, _strays_apart(vectors, labels))


def centres(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(_members(labels) @ vectors)


def merge_alike(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Join clusters whose members are almost as like each other's as their own."""
    labels = _renumbered(labels)
    while True:
        sums, sizes = _members(labels) @ vectors, np.bincount(labels)
        totals = sums @ sums.T
        # A small cluster says little about its own cohesion, so it leans on the usual one.
        cohesion = (totals.diagonal() - sizes + 2 * _USUAL_COHESION) / (sizes * (sizes - 1) + 2)
        scale = sizes * np.sqrt(np.maximum(cohesion, STRAY))
        likeness = totals / np.outer(scale, scale)
        np.fill_diagonal(likeness, -1)
        own, nearest = np.arange(len(sizes)), likeness.argmax(axis=1)
        joins = (nearest[nearest] == own) & (nearest < own) & (likeness[own, nearest] >= _SAME_CLUSTER)
        if not joins.any():
            return labels
        labels = _renumbered(np.where(joins, nearest, own)[labels])


def _communities(vectors: np.ndarray) -> np.ndarray:
    """Ward's tree on a diffusion map of the neighbour graph, cut where that graph's modularity is highest."""
    count = len(vectors)
    # What all the messages share, such as the word "account" at a bank, tells none apart.
    vectors = unit(vectors - vectors.mean(axis=0))
    graph = _neighbour_graph(vectors)
    places = _diffusion_map(graph)
    tree = ward(np.sqrt(np.maximum(2 - 2 * squareform(places @ places.T, checks=False), 0)))
    sizes = np.unique(np.geomspace(2, min(count // 2, _MOST_CLUSTERS), 50).astype(int))
    cuts = (_renumbered(fcluster(tree, size, "maxclust")) for size in sizes)
    # Modularity cannot see small communities in a large graph unless its resolution grows with the graph.
    resolution = max(2, np.sqrt(count) / 14)
    labels = max(cuts, key=lambda cut: _modularity(graph, cut, resolution))
    for _ in range(3):
        labels = _renumbered((vectors @ centres(vectors, labels).T).argmax(axis=1))
    return labels


def _neighbour_graph(vectors: np.ndarray) -> sparse.csr_matrix:
    """Edges weigh by rank, not by cosine, so a loosely worded request holds together like a tight one."""
    count = len(vectors)
    neighbours = int(np.clip(0.8 * np.sqrt(count), 3, _MOST_NEIGHBOURS))
    distances = -vectors @ vectors.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1)[:, :neighbours].ravel()
    weights = np.tile(np.exp(-2 * np.arange(neighbours, dtype=np.float32) / neighbours), count)
    graph = sparse.csr_matrix((weights, (np.arange(count).repeat(neighbours), nearest)), (count, count))
    return graph + graph.T


def _diffusion_map(graph: sparse.csr_matrix) -> np.ndarray:
    count = graph.shape[0]
    scale = sparse.diags(np.ravel(graph.sum(axis=1)) ** -0.5)
    largest = max(count - max(100, count // 16), 0), count - 1
    values, vectors = linalg.eigh((scale @ graph @ scale).toarray(), subset_by_index=largest)
    return unit(vectors * np.maximum(values, 0) ** _DIFFUSION_STEPS)


def _modularity(graph: sparse.csr_matrix, labels: np.ndarray, resolution: float) -> float:
    members = _members(labels)
    shares = (members @ graph @ members.T).toarray() / graph.sum()
    return float(shares.trace() - resolution * (shares.sum(axis=1) ** 2).sum())


def _strays_apart(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    likeness = np.where(labels[:, None] == labels, vectors @ vectors.T, -1)
    np.fill_diagonal(likeness, -1)
    return np.where(likeness.max(axis=1) < STRAY, len(labels) + np.arange(len(labels)), labels)


def _members(labels: np.ndarray) -> sparse.csr_matrix:
    """(clusters, rows), with 1 for a member."""
    return sparse.csr_matrix((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]
