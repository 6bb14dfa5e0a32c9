"""Measures how well a clause fits its likeliest intents: as a whole, token by token, and in its stance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasa_topid.encoder import unit
from rasa_topid.heads import MATCH_WIDTH, Stance
from rasa_topid.intents.features import MAX_TOKENS, Features
from rasa_topid.intents.ridge import KernelRidge

SHORTLIST = 6
_NEIGHBOURS = 5
# These bound the model's size and the time for a message. Every example still shapes the ridge weights.
_MAX_KEPT = 2500
_KEPT_PER_INTENT = range(6, 101)


@dataclass(frozen=True)
class Evidence:
    """Nothing here describes the examples alone: how a builder writes says nothing of how customers do."""

    scores: np.ndarray
    """Every intent's ridge score."""
    shortlist: np.ndarray
    """The intents with the best scores, best first."""
    candidates: np.ndarray
    """A row of measurements for each intent of the shortlist."""
    clause: np.ndarray
    """Measurements that belong to no one intent."""
    closeness: float
    """The cosine to the nearest example."""
    vagueness: float


@dataclass(frozen=True)
class ExampleIndex:
    """A bot's examples, arranged to be compared with a clause. An intent's name counts as an example."""

    ridge: KernelRidge
    members: np.ndarray
    """For each intent, the rows of its kept examples: the name first, then padded with -1."""
    meanings: np.ndarray
    match_vectors: np.ndarray
    importance: np.ndarray
    """Of each kept example's tokens. A row sums to about 1."""
    centroids: np.ndarray
    stances: np.ndarray
    """For each intent, its examples' mean chance of each stance. The next two are alike."""
    answers: np.ndarray
    safety: np.ndarray
    vocabulary: np.ndarray
    shares: np.ndarray
    """(vocabulary, intents): the share of the intent's examples that hold the token."""

    @classmethod
    def fit(cls, groups: Sequence[Sequence[Features]]) -> "ExampleIndex":
        """`groups` holds each intent's name and then its examples."""
        sizes = np.array([len(group) for group in groups])
        labels = np.repeat(np.arange(len(groups)), sizes)
        examples = [example for group in groups for example in group]
        vectors, meanings = np.array([e.vector for e in examples]), np.array([e.meaning for e in examples])
        starts, quota = np.cumsum(sizes) - sizes, _quota(sizes)
        chosen = [_spread(block, quota) for block in np.split(vectors, starts[1:])]
        kept = np.concatenate([start + rows for start, rows in zip(starts, chosen, strict=True)])
        members = np.full((len(groups), max(_NEIGHBOURS, *map(len, chosen))), -1)
        members[np.arange(members.shape[1]) < np.array([[len(rows)] for rows in chosen])] = range(len(kept))

        match_vectors = np.zeros((len(kept), MAX_TOKENS, MATCH_WIDTH), np.float32)
        importance = np.zeros((len(kept), MAX_TOKENS), np.float32)
        for row, example in enumerate(examples[position] for position in kept):
            match_vectors[row, : len(example.importance)] = example.match_vectors
            importance[row, : len(example.importance)] = example.importance / (example.importance.sum() + 0.1)

        def means(field: str) -> np.ndarray:
            return np.array(
                [np.mean([getattr(e, field) for e in group[1:] or group], axis=0) for group in groups]
            )

        return cls(
            KernelRidge.fit(vectors, labels, kept),
            members,
            meanings[kept],
            match_vectors,
            importance,
            unit(np.add.reduceat(meanings, starts)),
            means("stances"),
            means("answers"),
            means("safety"),
            *_token_shares(examples, labels, sizes),
        )

    def measure(self, clause: Features) -> Evidence:
        """The clause must have a token."""
        whitened = self.ridge.landmarks @ self.ridge.place(clause.vector)
        scores = self.ridge.scores(whitened)
        shortlist = (-scores).argsort()[:SHORTLIST]
        members = self.members[shortlist]
        cosines = np.where(members < 0, -1, self.meanings[members] @ clause.meaning)
        # An intent with few examples repeats its farthest.
        ranks = np.minimum(np.arange(_NEIGHBOURS), (members >= 0).sum(axis=1, keepdims=True) - 1)
        rows = np.arange(len(shortlist))[:, None]
        order = (-cosines).argsort(axis=1)[rows, ranks]
        nearest, closeness = members[rows, order], cosines[rows, order]

        positions = np.minimum(self.vocabulary.searchsorted(clause.token_ids), len(self.vocabulary) - 1)
        known = self.vocabulary[positions] == clause.token_ids
        shares = self.shares[positions] * known[:, None]
        purity = shares[:, shortlist].T / (shares.sum(axis=1) + 0.1)
        is_used = purity > 0
        weights = clause.importance / (clause.importance.sum() + 0.1)
        by_token, unexplained = self._match(
            clause, np.concatenate([nearest, members[:, :1]], axis=1), weights
        )
        centroids, stances = self.centroids[shortlist], self.stances[shortlist]
        fit = np.array(
            [
                scores[shortlist],
                whitened[nearest].max(axis=1),
                closeness[:, 0],
                closeness[:, :3].sum(axis=1) / 3,
                cosines[:, 0],
                centroids @ clause.meaning,
                purity @ weights,
                is_used @ weights,
                -((is_used.any(axis=0) & ~is_used) * clause.importance).max(axis=1),
                *by_token,
            ]
        ).T
        agreement = [
            np.sqrt(stances) @ np.sqrt(clause.stances),
            stances[:, Stance.ASKS_FOR],
            stances[:, Stance.CHATS],
        ]
        candidates = np.concatenate(
            [
                fit,
                fit - _best_other(fit),
                np.array(agreement).T,
                centroids @ centroids[:1].T,
            ],
            axis=1,
        )
        whole = [
            np.log1p(clause.length),
            np.log1p(clause.importance.sum()),
            clause.vagueness,
            weights @ known,
            scores.sum(),
            *unexplained,
        ]
        return Evidence(
            scores,
            shortlist,
            candidates,
            np.concatenate([whole, clause.stances]),
            float(closeness.max()),
            clause.vagueness,
        )

    def _match(self, clause: Features, examples: np.ndarray, weights: np.ndarray) -> tuple[list, list]:
        """Compare every token of the clause with every token of each intent's nearest examples and name.

        An important token that no example explains, such as a new action or object, points to an unmet
        request. An example's important token that the clause lacks points to a vague one.
        """
        theirs = self.match_vectors[examples.ravel()].reshape(-1, MATCH_WIDTH)
        cosines = clause.match_vectors @ theirs.T
        unsaid = ((1 - cosines.max(axis=0)).reshape(*examples.shape, -1) * self.importance[examples]).sum(
            axis=2
        )
        unexplained = 1 - cosines.reshape(len(cosines), len(examples), -1).max(axis=2).T
        weighted, by_any = unexplained * clause.importance, unexplained.min(axis=0)
        by_intent = [
            -unexplained @ weights,
            -weighted.max(axis=1),
            -((unexplained - by_any) * clause.importance).max(axis=1),
            -unsaid.min(axis=1),
            -unsaid[:, :-1].sum(axis=1) / _NEIGHBOURS,
        ]
        return by_intent, [by_any @ weights, (by_any * clause.importance).max()]


def _best_other(values: np.ndarray) -> np.ndarray:
    """For each row, the highest value among the other rows, or 0 when it is alone."""
    if len(values) == 1:
        return np.zeros_like(values)
    second, first = np.sort(values, axis=0)[-2:]
    return np.where(values == first, second, first)


def _quota(sizes: np.ndarray) -> int:
    """The most examples that an intent may keep, so that small intents keep all theirs."""
    fitting = [quota for quota in _KEPT_PER_INTENT if np.minimum(sizes, quota).sum() <= _MAX_KEPT]
    return max(fitting, default=_KEPT_PER_INTENT.start)


def _spread(vectors: np.ndarray, count: int) -> np.ndarray:
    """The first row and `count` - 1 others, each as far as can be from those before it."""
    if len(vectors) <= count:
        return np.arange(len(vectors))
    chosen, covered = [0], vectors @ vectors[0]
    while len(chosen) < count:
        covered[chosen[-1]] = np.inf
        chosen.append(int(covered.argmin()))
        covered = np.maximum(covered, vectors @ vectors[chosen[-1]])
    return np.array(chosen)


def _token_shares(
    examples: Sequence[Features], labels: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    held = [list(set(example.token_ids.tolist())) for example in examples]
    vocabulary, tokens = np.unique(np.concatenate([*held, []]).astype(int), return_inverse=True)
    counts = np.zeros((len(vocabulary), len(sizes)), np.float32)
    np.add.at(counts, (tokens, np.repeat(labels, [len(ids) for ids in held])), 1)
    return vocabulary, counts / sizes.astype(np.float32)
