"""What the network reads of an encoded text: token states, where words start, and their letters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rasa_topid.encoder import Encoding, tidy

ALPHABET = 128
TRIGRAMS = 12
# From the character before the word: the encoder sees neither spaces nor capitals.
_TRIGRAM_OFFSETS = np.arange(-1, TRIGRAMS - 1)[:, None] + np.arange(3)


@dataclass(frozen=True)
class Passage:
    """One of the encoder's windows. A word is the encoder's: each punctuation mark is one."""

    spans: list[tuple[int, int]]
    own: range
    """Positions in `spans` of the words that this passage answers for. The rest is context."""
    states: np.ndarray
    """(tokens, width), with [CLS] and [SEP]."""
    firsts: np.ndarray
    """Each word's first row in `states`."""
    trigrams: np.ndarray
    """(words, TRIGRAMS, 3) character codes."""


def passages(encoding: Encoding, layer: int) -> Iterator[Passage]:
    """The text's passages, in order, with the states of the encoder's `layer`. None if it has no word."""
    starts = encoding.word_starts
    padded = f" {tidy(encoding.text)} ".encode("utf-32-le")
    codes = np.minimum(np.frombuffer(padded, np.int32), ALPHABET - 1)
    for window in encoding.windows:
        states = window.layers[layer]
        edges = [window.first, window.own.start, window.own.stop, window.first + len(states) - 2]
        first, own_start, own_stop, stop = starts.searchsorted(edges).tolist()
        if spans := encoding.word_spans[first:stop]:
            bounds = np.array(spans)[:, :, None, None] + 1
            trigrams = codes[np.minimum(bounds[:, 0] + _TRIGRAM_OFFSETS, bounds[:, 1])]
            own = range(own_start - first, own_stop - first)
            yield Passage(spans, own, states, starts[first:stop] + (1 - window.first), trigrams)
