"""Knows an earlier run's groups again by their messages, so that their names stay."""

from collections.abc import Mapping, Sequence

import numpy as np

from rasa_topid.discovery.reader import Reader

ANCHORS = 12
"""Messages that are kept of each group."""
_SAME_REQUEST = 0.88
"""The least likeness, as a share of that within either group, at which two groups are one."""
_SAME_IF_NAMED_ALIKE = 0.7


def kept_names(
    groups: Sequence[np.ndarray],
    proposed: Sequence[str],
    earlier: Mapping[str, Sequence[str]],
    reader: Reader,
) -> dict[int, str]:
    """The earlier names, by the position of the group that each goes to.

    `groups` holds each group's vectors, and `proposed` the name that it would get with no earlier run.
    """
    names = [name for name in earlier if earlier[name]]
    if not names or not groups:
        return {}

    def vectors(name: str) -> np.ndarray:
        return np.stack([reader.analyse(text).encoding.sentence for text in earlier[name]])

    old = np.stack(list(map(_scaled_mean, reader.map(vectors, names, "Recalling"))))
    likeness = old @ np.stack(list(map(_scaled_mean, groups))).T
    least = np.where(np.array(names)[:, None] == np.array(proposed), _SAME_IF_NAMED_ALIKE, _SAME_REQUEST)
    # A stray that is just like a group's centre must not take the name from the group.
    merit = likeness + 0.02 * np.log([len(group) for group in groups])
    kept: dict[int, str] = {}
    for row, column in sorted(np.argwhere(likeness >= least).tolist(), key=lambda at: -merit[at[0], at[1]]):
        if column not in kept and names[row] not in kept.values():
            kept[column] = names[row]
    return kept


def _scaled_mean(vectors: np.ndarray) -> np.ndarray:
    """The mean, scaled so that two samples of one request have a dot product near 1, however loose it is."""
    count, total = len(vectors), vectors.sum(axis=0)
    cohesion = (total @ total - count + 1) / (count * (count - 1) + 1)
    return total / count / np.sqrt(max(cohesion, 0.1))
