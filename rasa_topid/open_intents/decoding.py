"""From the CRF's scores to a tag for each word, under the paper's two constraints (section 5.3.1).

1. A text has an action if and only if it has an object.
2. Each given window, the words after an indicator phrase such as "want to", holds a tagged word.
"""

import re
from collections.abc import Sequence
from heapq import nlargest
from itertools import groupby
from operator import itemgetter

NONE, ACTION, OBJECT = TAGS = range(3)
WINDOW = 5
INDICATOR = re.compile(
    r"\b(?:(?:want|need|like|plan|planning|try|trying|wish|way|possible|how) to|how (?:do|can) (?:i|we))\b",
    re.IGNORECASE,
)

Scores = Sequence[Sequence[float]]
"""Emissions, a row for each word; or transitions, from the row's tag to the column's."""
_Path = tuple[int, "_Path"] | None
"""The last tag and the path before it, so that extending a path copies nothing."""


def viterbi(emissions: Scores, transitions: Scores) -> list[int]:
    """The best tags, with no constraint."""
    paths: list[tuple[float, _Path]] = [(emissions[0][tag], (tag, None)) for tag in TAGS]
    arrivals = list(enumerate(zip(*transitions, strict=True)))
    for row in emissions[1:]:
        (first, _), (second, _), (third, _) = before = paths
        paths = []
        for tag, (from_first, from_second, from_third) in arrivals:
            totals = [first + from_first, second + from_second, third + from_third]
            best = max(totals)
            paths.append((best + row[tag], (tag, before[totals.index(best)][1])))
    return _unwind(max(paths, key=itemgetter(0))[1])


def beam(emissions: Scores, transitions: Scores, windows: Sequence[range] = (), width: int = 8) -> list[int]:
    """The best of the beam's paths that meets the constraints, or its best if none does."""
    paths: list[tuple[float, _Path]] = [(0.0, None)]
    for row in emissions:
        longer = [
            (score + row[tag] + (transitions[path[0]][tag] if path else 0), (tag, path))
            for score, path in paths
            for tag in TAGS
        ]
        paths = list(nlargest(width, longer, key=itemgetter(0)))
    ranked = [_unwind(path) for _, path in paths]
    return next((tags for tags in ranked if meets_constraints(tags, windows)), ranked[0])


def exact(emissions: Scores, transitions: Scores, windows: Sequence[range] = ()) -> list[int]:
    """The best tags that meet the constraints: the optimum of the paper's integer program.

    The constraints need only a little memory of a path (which tags it has used, and how long ago it last
    tagged a word), so a dynamic program over that memory finds the optimum in linear time.
    """
    if meets_constraints(tags := viterbi(emissions, transitions), windows):
        return tags
    longest_gap = max(map(len, windows), default=0)
    # A window is checked at its last word. Of those that end together, the shortest decides.
    due = {window[-1]: len(window) for window in sorted(windows, key=len, reverse=True)}
    paths: dict[tuple[int, bool, bool, int], tuple[float, _Path]] = {(NONE, False, False, 0): (0.0, None)}
    for place, row in enumerate(emissions):
        before, paths = paths, {}
        for (last, has_action, has_object, gap), (score, path) in before.items():
            for tag in TAGS:
                new_gap = min(gap + 1, longest_gap) if tag == NONE else 0
                if place in due and new_gap >= due[place]:
                    continue
                memory = (tag, has_action or tag == ACTION, has_object or tag == OBJECT, new_gap)
                total = score + row[tag] + (transitions[last][tag] if path else 0)
                if memory not in paths or total > paths[memory][0]:
                    paths[memory] = (total, (tag, path))
    whole = [path for (_, has_action, has_object, _), path in paths.items() if has_action == has_object]
    return _unwind(max(whole, key=itemgetter(0))[1])


def meets_constraints(tags: Sequence[int], windows: Sequence[range]) -> bool:
    return (ACTION in tags) == (OBJECT in tags) and all(
        any(tags[place] != NONE for place in window) for window in windows
    )


def indicator_windows(text: str, spans: Sequence[tuple[int, int]]) -> list[range]:
    """The positions of up to `WINDOW` words after each indicator phrase. `spans` are the words."""
    following = {end: place for place, (_, end) in enumerate(spans[:-1], start=1)}
    ends = (phrase.end() for phrase in INDICATOR.finditer(text, spans[0][0], spans[-1][1]))
    return [range(len(spans))[following[end] :][:WINDOW] for end in ends if end in following]


def phrases(tags: Sequence[int]) -> tuple[list[range], list[range]]:
    """The runs of action words and the runs of object words."""
    runs: list[list[range]] = [[] for _ in TAGS]
    start = 0
    for tag, run in groupby(tags):
        stop = start + len(list(run))
        runs[tag].append(range(start, stop))
        start = stop
    return runs[ACTION], runs[OBJECT]


def _unwind(path: _Path) -> list[int]:
    tags = []
    while path:
        tag, path = path
        tags.append(tag)
    return tags[::-1]
