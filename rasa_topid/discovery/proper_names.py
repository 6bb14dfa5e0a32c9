"""Finds names of companies, places and people, also in lower case and also "apple" or "amazon".

The word classes miss those. But the encoder's word embeddings set names apart along one direction.
"""

from functools import cache

import numpy as np

from rasa_topid.encoder import Encoder, Encoding, unit

_NAMES = (
    "nike toyota samsung sony ikea pepsi walmart starbucks boeing adidas honda intel disney paris london "
    "texas chicago canada india john maria david sarah"
)
_COMMON_WORDS = (
    "bill order price card account ticket table car money song list time phone food room city company store "
    "cancel change show send friend number"
)
_LEAST_COSINE = 0.14
"""Nearly all words above this are names, or details that are as easily swapped, such as dishes."""


def name_spans(encoding: Encoding) -> list[tuple[int, int]]:
    scores = unit(encoding.word_states(0)) @ _direction()
    spans = (span for span, score in zip(encoding.word_spans, scores, strict=True) if score > _LEAST_COSINE)
    return [(start, end) for start, end in spans if encoding.text[start:end].isalpha()]


@cache
def _direction() -> np.ndarray:
    """The lowest layers are the same in every one of our encoders."""
    names, common = (unit(Encoder.default().encode(text).word_states(0)) for text in (_NAMES, _COMMON_WORDS))
    return unit(names.mean(axis=0) - common.mean(axis=0))
