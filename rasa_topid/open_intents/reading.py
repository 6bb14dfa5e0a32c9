"""What the network found in one text, worked out as it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from rasa_topid.open_intents import decoding
from rasa_topid.open_intents.layout import CLASS_COLUMNS, TAG_COLUMNS, WORD_CLASSES
from rasa_topid.open_intents.pairing import PairScorer, by_distance
from rasa_topid.open_intents.words import Word, group_pieces, join_pieces, snug
from rasa_topid.weights import Weights

# On a second look, this is added to each word's scores for action and object, and a weaker pair is taken.
_SECOND_LEANING, _SECOND_CONFIDENCE = 3.0, 0.2


@dataclass(frozen=True)
class OpenIntent:
    """Spans are character offsets into the text as sent, end exclusive."""

    action: str
    object: str
    action_span: tuple[int, int]
    object_span: tuple[int, int]
    confidence: float

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "action_span": list(self.action_span), "object_span": list(self.object_span)}


@dataclass(frozen=True)
class Method:
    """How scores become intents. The defaults are what did best on the development texts."""

    decoder: Literal["viterbi", "beam", "exact"] = "exact"
    indicators: bool = False
    """Whether the beam and exact decoders must tag a word after each phrase such as "want to"."""
    pairing: Literal["mlp", "distance"] = "mlp"
    least_existence: float = 0.1
    least_confidence: float = 0.4
    sure_existence: float = 0.4
    """From this chance on, stage I is believed over a stage II that finds nothing, which must look again."""


@dataclass(frozen=True)
class ScoredPassage:
    spans: list[tuple[int, int]]
    own: range
    scores: np.ndarray
    existence: float
    attention: np.ndarray
    """(heads, words, words): how much the row's word attends to the column's."""


class Extractor:
    """Stage II after the network: decoding, then pairing."""

    def __init__(self, weights: Weights) -> None:
        self._transitions = weights["transitions"].tolist()
        self._pairs = PairScorer(weights)

    def intents(self, text: str, passage: ScoredPassage, method: Method) -> Iterator[OpenIntent]:
        if passage.existence < method.least_existence:
            return
        found = self._find(text, passage, method, 0, method.least_confidence)
        if not found and passage.existence >= method.sure_existence:
            found = self._find(text, passage, method, _SECOND_LEANING, _SECOND_CONFIDENCE)
        for verb, noun, confidence in found:
            if verb.start in passage.own:
                action, thing = (
                    snug(text, passage.spans[words[0]][0], passage.spans[words[-1]][1])
                    for words in (verb, noun)
                )
                yield OpenIntent(
                    text[slice(*action)], text[slice(*thing)], action, thing, round(confidence, 3)
                )

    def _find(
        self, text: str, passage: ScoredPassage, method: Method, leaning: float, least_confidence: float
    ) -> list[tuple[range, range, float]]:
        emissions = (passage.scores[:, TAG_COLUMNS] + (0, leaning, leaning)).tolist()
        actions, objects = decoding.phrases(self._tags(text, passage, method, emissions))
        chances = self._pairs.chances(passage.scores, actions, objects)
        if method.pairing == "mlp":
            chosen = np.argwhere(chances >= least_confidence).tolist()
        else:
            chosen = [(actions.index(a), objects.index(o)) for a, o in by_distance(actions, objects)]
        return [(actions[row], objects[column], float(chances[row, column])) for row, column in chosen]

    def _tags(
        self, text: str, passage: ScoredPassage, method: Method, emissions: decoding.Scores
    ) -> list[int]:
        if method.decoder == "viterbi":
            return decoding.viterbi(emissions, self._transitions)
        windows = decoding.indicator_windows(text, passage.spans) if method.indicators else []
        decode = decoding.beam if method.decoder == "beam" else decoding.exact
        return decode(emissions, self._transitions, windows)


class Reading:
    """One text's words, its chance of holding an intent (stage I), and its intents (stage II)."""

    def __init__(self, text: str, passages: Sequence[ScoredPassage], extractor: Extractor) -> None:
        self._text = text
        self.passages = passages
        self._extractor = extractor
        self.existence = max((passage.existence for passage in passages), default=0.0)

    @cached_property
    def intents(self) -> Sequence[OpenIntent]:
        """In the order of their actions, then of their objects."""
        return self.extract(Method())

    def extract(self, method: Method) -> tuple[OpenIntent, ...]:
        return tuple(
            intent
            for passage in self.passages
            for intent in self._extractor.intents(self._text, passage, method)
        )

    @cached_property
    def words(self) -> Sequence[Word]:
        classes = [
            WORD_CLASSES[best]
            for passage in self.passages
            for best in passage.scores[passage.own, CLASS_COLUMNS].argmax(axis=1).tolist()
        ]
        return tuple(join_pieces(self._text, self._spans(), classes))

    def attention(self) -> list[tuple[Word, float]]:
        """Each word with the attention that it draws from the head that minds it most. The top is 1."""
        drawn = [
            share
            for passage in self.passages
            for share in passage.attention.sum(axis=1).max(axis=0)[passage.own].tolist()
        ]
        shares = [max(drawn[place] for place in pieces) for pieces in group_pieces(self._text, self._spans())]
        top = max(shares, default=1.0)
        return [(word, share / top) for word, share in zip(self.words, shares, strict=True)]

    def _spans(self) -> list[tuple[int, int]]:
        return [passage.spans[place] for passage in self.passages for place in passage.own]
