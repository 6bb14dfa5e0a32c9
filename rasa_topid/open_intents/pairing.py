"""Which action goes with which object (section 5.4). A phrase is a range of word positions."""

from collections.abc import Sequence

import numpy as np

from rasa_topid.open_intents.layout import ACTION_COLUMNS, OBJECT_COLUMNS, PAIR_WIDTH
from rasa_topid.weights import Weights

REACH = 24
"""Distances beyond this many words look alike to the MLP."""


def by_distance(actions: Sequence[range], objects: Sequence[range]) -> list[tuple[range, range]]:
    """Each phrase with the nearest of the other kind, in text order. A tie goes to the action that leads."""

    def distance(pair: tuple[range, range]) -> float:
        action, thing = pair
        return thing.start - action.stop if action.start < thing.start else action.start - thing.stop + 2.5

    if not actions or not objects:
        return []
    pairs = {min(((action, thing) for thing in objects), key=distance) for action in actions}
    pairs |= {min(((action, thing) for action in actions), key=distance) for thing in objects}
    return sorted(pairs, key=lambda pair: (pair[0].start, pair[1].start))


class PairScorer:
    """The MLP over an action's first word, an object's last word and the distance between them."""

    def __init__(self, weights: Weights) -> None:
        self._distance = weights["pair.distance"]
        self._hidden = weights["pair.hidden.kernel"], weights["pair.hidden.bias"]
        self._score = weights["pair.score.kernel"], weights["pair.score.bias"]

    def chances(self, scores: np.ndarray, actions: Sequence[range], objects: Sequence[range]) -> np.ndarray:
        """The chance that each action (row) and object (column) form an intent, from the word `scores`."""
        firsts = np.array([action[0] for action in actions], int)[:, None]
        lasts = np.array([thing[-1] for thing in objects], int)
        action, thing = scores[firsts, ACTION_COLUMNS], scores[lasts, OBJECT_COLUMNS]
        joined = (
            action[..., :PAIR_WIDTH]
            + thing[..., :PAIR_WIDTH]
            + action[..., PAIR_WIDTH:] * thing[..., PAIR_WIDTH:]
            + self._distance.take(lasts - firsts + REACH, axis=0, mode="clip")
        )
        hidden = np.maximum(np.maximum(joined, 0) @ self._hidden[0] + self._hidden[1], 0)
        margin = (hidden @ self._score[0] + self._score[1])[..., 0]
        # The squared hinge loss is least where the margin is 2p - 1.
        return np.minimum(np.maximum((margin + 1) / 2, 0), 1)
