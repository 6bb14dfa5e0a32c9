"""Tells a request that the bot lacks from a known one that it merely has to ask about."""

from collections.abc import Sequence

import numpy as np

from rasa_topid.discovery.triage import Distinct
from rasa_topid.parallel import chunks

_COMPARED = 10_000
# Chosen on validation splits, with other intents removed than in benchmarks/discover_removed.py.
_NEIGHBOURS = 4
_NEAR = 0.5
_LEAST_UNSERVED = 0.3
_LEAST_OFF_TOPIC = 0.055


def unmet(distinct: Sequence[Distinct]) -> list[Distinct]:
    """The plainly unmet messages, and the doubtful ones whose neighbours trouble the bot too.

    A missing intent is often close to a known one, so the bot asks rather than falls back. But it then asks
    about most messages of that kind, and finds words in them that its examples lack.
    """
    doubtful = [message for message in distinct if message.fate == "doubtful"]
    novel = set()
    if doubtful:
        others = [message for message in distinct if message.fate != "skipped"]
        others = others[:: len(others) // _COMPARED + 1]
        vectors, signs = np.stack([other.sentence for other in others]), _signs(others)
        count = min(_NEIGHBOURS, len(others))
        for some in chunks(doubtful, 500):
            likeness = np.stack([message.sentence for message in some]) @ vectors.T
            nearest = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
            is_near = np.take_along_axis(likeness, nearest, axis=1)[..., None] >= _NEAR
            # A message stands in for the neighbours that it lacks.
            around = np.where(is_near, signs[nearest], _signs(some)[:, None]).mean(axis=1)
            is_novel = (around >= (_LEAST_UNSERVED, _LEAST_OFF_TOPIC)).all(axis=1)
            novel |= {some[row] for row in np.flatnonzero(is_novel)}
    return [message for message in distinct if message.fate == "unmet" or message in novel]


def _signs(messages: Sequence[Distinct]) -> np.ndarray:
    return np.array([(message.fate != "served", message.off_topic) for message in messages])
