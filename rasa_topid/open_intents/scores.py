"""How well predicted intents match labelled ones: the paper's metrics (section 6.2.2), and pair F1."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_topid.encoder import Encoder
from rasa_topid.open_intents.markup import Row

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float


def compare(gold: Sequence[Row], predicted: Sequence[Row]) -> dict[str, Score]:
    """Micro-averaged scores of the same texts, in the same order.

    `exists` counts texts with an intent. `action`, `object` and `words` (both) count tagged words.
    `pairs` counts a text's distinct intents, by the action's first word and the object's last.
    """
    measures: dict[str, Callable[[Row], set]] = {
        "exists": lambda row: {True} if row["intents"] else set(),
        "action": lambda row: _tagged(row, "action"),
        "object": lambda row: _tagged(row, "object"),
        "words": lambda row: _tagged(row, "action") | _tagged(row, "object"),
        "pairs": _pairs,
    }
    return {name: overlap([*map(items, gold)], [*map(items, predicted)]) for name, items in measures.items()}


def overlap(gold: Sequence[set], predicted: Sequence[set]) -> Score:
    hits = sum(len(true & found) for true, found in zip(gold, predicted, strict=True))
    true, found = sum(map(len, gold)), sum(map(len, predicted))
    return Score(hits / max(found, 1), hits / max(true, 1), 2 * hits / max(true + found, 1))


def similarity(gold: Sequence[Row], predicted: Sequence[Row], encoder: Encoder) -> float:
    """The mean cosine between a text's true and predicted intents, over the texts that have true ones.

    The encoder's sentence vector stands for the paper's mean of GloVe vectors. Predicting nothing scores 0.
    """
    phrases = [(_phrase(true), _phrase(found)) for true, found in zip(gold, predicted, strict=True)]
    both = [pair for pair in phrases if all(pair)]
    true, found = (encoder.sentences(pair[side] for pair in both) for side in (0, 1))
    return float(np.sum(true * found)) / max(sum(bool(row["intents"]) for row in gold), 1)


def _tagged(row: Row, role: str) -> set[tuple[str, int]]:
    spans = (intent[f"{role}_span"] for intent in row["intents"])
    return {(role, word.start()) for span in spans for word in _WORD.finditer(row["text"], *span)}


def _worded(row: Row) -> list[list[list[str]]]:
    return [
        [_WORD.findall(row["text"][slice(*intent[name])].lower()) for name in ("action_span", "object_span")]
        for intent in row["intents"]
    ]


def _pairs(row: Row) -> set[tuple[str, str]]:
    return {(action[0], thing[-1]) for action, thing in _worded(row) if action and thing}


def _phrase(row: Row) -> str:
    return ", ".join(sorted({" ".join(action + thing) for action, thing in _worded(row)}))
