"""Tells a request that the bot lacks from a known one that it merely has to ask about."""

from collections.abc import Sequence

import numpy as np

from rasa_topid.discovery.triage import Distinct
from rasa_topid.parallel import chunks

_COMPARED = 10_000
# Chosen on validation splits, with other intents removed than in benchmarks/discover_removed.py.
_NEIGHBOURS = 10
_NEAR = 0.5
_LEAST_UNKNOWN = 0.18


def unmet(distinct: Sequence[Distinct]) -> list[Distinct]:
    """The plainly unmet messages, and the doubtful ones whose neighbours seem unknown to the bot too.

    A missing intent is often close to a known one, so the bot asks rather than declines. One message says
    little then, but the mean over its like says more.
    """
    doubtful = [message for message in distinct if message.fate == "doubtful"]
    novel = set()
    if doubtful:
        others = distinct[:: len(distinct) // _COMPARED + 1]
        vectors, unknown = np.stack([other.vector for other in others]), _unknown(others)
        count = min(_NEIGHBOURS, len(others))
        for some in chunks(doubtful, 500):
            likeness = np.stack([message.vector for message in some]) @ vectors.T
            nearest = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
            is_near = np.take_along_axis(likeness, nearest, axis=1) >= _NEAR
            # A message stands in for the neighbours that it lacks.
            around = np.where(is_near, unknown[nearest], _unknown(some)[:, None]).mean(axis=1)
            novel |= {some[row] for row in np.flatnonzero(around >= _LEAST_UNKNOWN)}
    return [message for message in distinct if message.fate == "unmet" or message in novel]


def _unknown(messages: Sequence[Distinct]) -> np.ndarray:
    return np.array([message.unknown for message in messages])
