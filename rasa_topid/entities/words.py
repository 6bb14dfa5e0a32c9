"""A message's words as the extractor reads them: what each means, how it is written and what is beside it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import numpy as np

from rasa_topid.encoder import BASE_LAYERS, unit
from rasa_topid.intents.examples import Entity
from rasa_topid.message import Message, Span

# The embeddings say which word it is, the base layers what its neighbours are, and the fourth layer what it
# does here. The top layers are trained to hold the request, and forget its values.
_LAYERS = (0, BASE_LAYERS, 4)
# How much each part counts against the penalty on weights. Chosen on written bots and public corpora.
_IDENTITY, _PREVIOUS, _NEXT, _TOPIC, _SHAPE = 0.5, 1.0, 0.7, 0.5, 0.4

# A value is never part of "XK-220", "jo@example.com" or "2,500.00", but may be of "Monday's".
_JOINER = re.compile(r"(?<=[^\W_])(?:[-_@.+&/:]+|['’](?![sS]\b))(?=[^\W_])|(?<=\d),(?=\d)")
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"[A-Z].*",
        r"[A-Z][A-Z\d-]+",
        r"\d{1,2}",
        r"\d{3,4}",
        r"\d{5,}",
        r".*\d.*",
        r"[\d.,]+",
        r"(?=.*\d).*[A-Za-z].*",
        r".+@.+",
        r".+[-/:].+",
        r"\W+",
    )
]
_SHAPE_CHARACTERS = 40


@dataclass(frozen=True, eq=False)
class Words:
    spans: list[Span]
    features: np.ndarray
    """A row for each word."""

    @classmethod
    def of(cls, message: Message) -> "Words":
        """The message must have a token."""
        text, tokens = message.text, message.encoding.token_spans
        joints = {
            place for joiner in _JOINER.finditer(text) for place in range(joiner.start(), joiner.end() + 1)
        }
        starts = [t for t in message.encoding.word_starts.tolist() if not t or tokens[t][0] not in joints]
        bounds = list(pairwise([*starts, len(tokens)]))
        spans = [(tokens[first][0], tokens[stop - 1][1]) for first, stop in bounds]
        states = np.array([message.encoding.token_states(layer) for layer in _LAYERS])
        identity, base, sense = unit(
            np.add.reduceat(states, starts, axis=1) if len(starts) < len(tokens) else states
        )
        shapes = _SHAPE * np.array(
            [
                (stop - first > 1, not first, *_shape(text[start:end][:_SHAPE_CHARACTERS]))
                for (first, stop), (start, end) in zip(bounds, spans, strict=True)
            ],
            np.float32,
        )
        beside = np.zeros((len(spans) + 2, base.shape[1] + shapes.shape[1]), np.float32)
        beside[1:-1] = np.concatenate([base, shapes / 2], axis=1)
        # The last number is a constant, whose weights are the labels' biases.
        topic = _TOPIC * np.append(unit(sense.sum(axis=0)), np.float32(1))
        own = (_IDENTITY * identity, sense, shapes)
        around = (_PREVIOUS * beside[:-2], _NEXT * beside[2:], topic[None].repeat(len(spans), axis=0))
        return cls(spans, np.concatenate([*own, *around], axis=1))

    def touched_by(self, entity: Entity) -> range:
        """The positions of the words that an entity touches."""
        first = bisect_right(self.spans, entity.start, key=itemgetter(1))
        return range(first, bisect_left(self.spans, entity.end, key=itemgetter(0)))

    def span_of(self, places: range) -> Span:
        return self.spans[places[0]][0], self.spans[places[-1]][1]


@lru_cache(maxsize=4096)
def _shape(word: str) -> tuple[bool, ...]:
    """What the encoder cannot see, or sees badly: capitals, digits and punctuation."""
    return tuple(bool(shape.fullmatch(word)) for shape in _SHAPES)
