"""Measures how well a message fits its likeliest intents, as a whole and word by word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasa_topid.clarify.features import Features, unit
from rasa_topid.clarify.ridge import KernelRidge

SHORTLIST = 6
_NEIGHBOURS = 5
_EXAMPLE_TOKENS = 10
# These bound the model's size and the time for a message. Every example still shapes the ridge weights.
_MAX_KEPT = 2500
_KEPT_PER_INTENT = range(6, 101)
_ALREADY_COVERED = 0.6


@dataclass(frozen=True)
class Evidence:
    scores: np.ndarray
    """Every intent's ridge score."""
    shortlist: np.ndarray
    """The intents with the best scores, best first."""
    candidates: np.ndarray
    """A row of measurements for each intent of the shortlist."""
    message: np.ndarray
    """Measurements of the message that belong to no one intent."""


@dataclass(frozen=True)
class ExampleIndex:
    """A bot's examples, arranged to be compared with a message. An intent's name counts as an example."""

    ridge: KernelRidge
    members: np.ndarray
    """For each intent, the rows of its kept examples: the name first, then padded with -1."""
    sentences: np.ndarray
    centroids: np.ndarray
    profiles: np.ndarray
    """For each intent: how many examples it has, how long they are and how alike."""
    states: np.ndarray
    telling: np.ndarray
    """For each token of each kept example, how far it marks that intent off from the others."""
    vocabulary: np.ndarray
    shares: np.ndarray
    """(vocabulary, intents): the share of the intent's examples that hold the token."""
    off_topic: np.ndarray

    @classmethod
    def fit(cls, groups: Sequence[Sequence[Features]], off_topic: np.ndarray) -> "ExampleIndex":
        """`groups` holds each intent's name and then its examples."""
        sizes = np.array([len(group) for group in groups])
        labels = np.repeat(np.arange(len(groups)), sizes)
        examples = [example for group in groups for example in group]
        vectors = np.array([example.vector for example in examples])
        starts = np.cumsum(sizes) - sizes
        quota = _quota(sizes)
        chosen = [_spread(block, quota) for block in np.split(vectors, starts[1:])]
        kept = np.concatenate([start + rows for start, rows in zip(starts, chosen, strict=True)])
        members = np.full((len(groups), max(_NEIGHBOURS, *map(len, chosen))), -1)
        members[np.arange(members.shape[1]) < np.array([[len(rows)] for rows in chosen])] = range(len(kept))

        ridge = KernelRidge.fit(vectors, labels, kept)
        points = ridge.place(vectors)
        means = np.add.reduceat(points, starts) / sizes[:, None].astype(np.float32)
        lengths = np.add.reduceat(np.log1p([example.length for example in examples]), starts) / sizes
        profiles = np.column_stack([np.log(np.minimum(sizes, 40)), lengths, np.linalg.norm(means, axis=1)])

        vocabulary, shares = _token_shares(examples, labels, sizes)
        marks = np.sqrt(shares) * shares / (shares.sum(axis=1, keepdims=True) + 0.1)
        views, _, width = examples[0].states.shape
        states = np.zeros((views, len(kept), _EXAMPLE_TOKENS, width), np.float32)
        telling = np.zeros((len(kept), _EXAMPLE_TOKENS), np.float32)
        for row, position in enumerate(kept):
            ids = examples[position].token_ids[:_EXAMPLE_TOKENS]
            states[:, row, : len(ids)] = examples[position].states[:, :_EXAMPLE_TOKENS]
            mark = marks[vocabulary.searchsorted(ids), labels[position]]
            telling[row, : len(ids)] = mark * examples[position].rarity[:_EXAMPLE_TOKENS]
        telling /= telling.sum(axis=1, keepdims=True)

        strangers = ridge.place(off_topic)
        # What is off topic for most bots is some bot's trade.
        strangers[(strangers @ ridge.landmarks.T).max(axis=1) > _ALREADY_COVERED] = 0
        sentences = np.array([examples[position].sentence for position in kept])
        return cls(
            ridge, members, sentences, unit(means), profiles, states, telling, vocabulary, shares, strangers
        )

    def measure(self, message: Features) -> Evidence:
        point = self.ridge.place(message.vector)
        cosines = self.ridge.landmarks @ point
        scores = self.ridge.scores(cosines)
        shortlist = (-scores).argsort()[:SHORTLIST]
        members = self.members[shortlist]
        closeness = np.where(members < 0, -1, cosines[members])
        # An intent with few examples repeats its farthest.
        ranks = np.minimum(np.arange(_NEIGHBOURS), (members >= 0).sum(axis=1, keepdims=True) - 1)
        rows = np.arange(len(shortlist))[:, None]
        nearest = members[rows, (-closeness).argsort(axis=1)[rows, ranks]]
        centroids = self.centroids[shortlist]
        positions = np.minimum(self.vocabulary.searchsorted(message.token_ids), len(self.vocabulary) - 1)
        known = self.vocabulary[positions] == message.token_ids
        shares = self.shares[positions] * known[:, None]
        spread = shares.sum(axis=1) + 0.1
        purity = shares[:, shortlist].T / spread
        weights = message.rarity / message.rarity.sum()
        telling = weights / (0.5 + spread)
        by_word, unexplained = self._match_words(
            message, np.concatenate([nearest, members[:, :1]], axis=1), weights, telling / telling.sum()
        )
        whole_fit = np.array(
            [
                scores[shortlist],
                cosines[nearest[:, 0]],
                cosines[nearest].sum(axis=1) / _NEIGHBOURS,
                closeness[:, 0],
                centroids @ point,
                purity.max(axis=1),
                purity @ weights,
            ]
        )
        fit = np.concatenate([whole_fit.T, by_word], axis=1)
        profiles = self.profiles[shortlist]
        candidates = np.concatenate(
            [fit, fit - _best_other(fit), profiles, centroids @ centroids[:1].T], axis=1
        )
        strangers = np.sort(self.off_topic @ point)[-4:]
        whole = [
            np.log1p(message.length),
            np.log1p(message.rarity.sum()),
            weights @ known,
            np.log(min(len(scores), 50)),
            scores.sum(),
            strangers[-1],
            strangers.sum() / len(strangers),
        ]
        return Evidence(scores, shortlist, candidates, np.concatenate([whole, unexplained]))

    def _match_words(
        self, message: Features, examples: np.ndarray, weights: np.ndarray, telling: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compare every token of the message with every token of each intent's nearest examples and name.

        Words of the message that no example explains point to a lost message. Telling words of the
        examples that the message lacks point to a vague one.
        """
        views, tokens, width = message.states.shape
        theirs = self.states.take(examples.ravel(), axis=1).reshape(views, -1, width)
        cosines = message.states @ theirs.transpose(0, 2, 1)
        present = cosines.max(axis=1).reshape(views, *examples.shape, _EXAMPLE_TOKENS)
        echoed = (present * self.telling[examples]).sum(axis=3)
        explained = cosines.reshape(views, tokens, len(examples), -1).max(axis=3).transpose(2, 0, 1)
        edge = (explained - _best_other(explained)) * message.rarity
        by_intent = [
            explained @ weights,
            explained @ telling,
            ((1 - explained) * message.rarity).max(axis=2),
            edge.max(axis=2),
            np.maximum(edge, 0).sum(axis=2),
            ((explained - explained[0]) * message.rarity).min(axis=2),
            echoed[:, :, :-1].max(axis=2).T,
            echoed[:, :, :-1].sum(axis=2).T / _NEIGHBOURS,
            echoed[:, :, -1].T,
        ]
        missed = (1 - explained.max(axis=0)) * message.rarity
        return np.concatenate(by_intent, axis=1), np.concatenate(
            [missed.max(axis=1), missed.sum(axis=1) / tokens]
        )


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
    vocabulary, tokens = np.unique(np.concatenate(held), return_inverse=True)
    counts = np.zeros((len(vocabulary), len(sizes)), np.float32)
    np.add.at(counts, (tokens, np.repeat(labels, [len(ids) for ids in held])), 1)
    return vocabulary, counts / sizes.astype(np.float32)
