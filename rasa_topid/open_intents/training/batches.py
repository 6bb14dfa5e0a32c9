"""Lessons as padded arrays, with texts of like length together so that little is padding."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import tensorflow as tf

from rasa_topid.encoder import WIDTH, Encoder, Encoding
from rasa_topid.open_intents.inputs import TRIGRAMS, passages
from rasa_topid.open_intents.training.lessons import Lesson
from rasa_topid.parallel import chunks

Batch = dict[str, np.ndarray]
SIGNATURE = {
    "states": tf.TensorSpec([None, None, WIDTH], tf.float32),
    "tokens": tf.TensorSpec([None], tf.int32),
    "firsts": tf.TensorSpec([None, None], tf.int32),
    "trigrams": tf.TensorSpec([None, None, TRIGRAMS, 3], tf.int32),
    "words": tf.TensorSpec([None], tf.int32),
    "existence": tf.TensorSpec([None], tf.float32),
    "tags": tf.TensorSpec([None, None], tf.int32),
    "classes": tf.TensorSpec([None, None], tf.int32),
    "pairs": tf.TensorSpec([None, None, None], tf.float32),
}
# Encoded and sorted this many at a time, which bounds the memory.
_POOL = 3000


def batches(lessons: Sequence[Lesson], *, layer: int, tokens: int, random: Random) -> Iterator[Batch]:
    """One shuffled pass over the lessons, in batches of about `tokens` tokens."""
    for pool in chunks(random.sample(lessons, len(lessons)), _POOL):
        encodings = Encoder.lower(layer).encode_all(lesson.text for lesson in pool)
        rows = [row for pair in zip(pool, encodings, strict=True) for row in _rows(*pair, layer)]
        groups: list[list[Batch]] = []
        for row in sorted(rows, key=lambda row: int(row["tokens"])):
            if not groups or (len(groups[-1]) + 1) * row["tokens"] > tokens:
                groups.append([])
            groups[-1].append(row)
        random.shuffle(groups)
        for group in groups:
            yield {name: _stack([row[name] for row in group], spec) for name, spec in SIGNATURE.items()}


def _rows(lesson: Lesson, encoding: Encoding, layer: int) -> Iterator[Batch]:
    for passage in passages(encoding, layer):
        starts = np.array([start for start, _ in passage.spans])
        pairs = np.zeros((len(starts), len(starts)), np.float32)
        for places in lesson.pairs:
            if starts[0] <= min(places) and max(places) < passage.spans[-1][1]:
                pairs[tuple(starts.searchsorted(places, side="right") - 1)] = 1
        yield {
            "states": passage.states,
            "tokens": np.array(len(passage.states)),
            "firsts": passage.firsts,
            "trigrams": passage.trigrams,
            "words": np.array(len(starts)),
            "existence": pairs.max(),
            "tags": lesson.tags[starts],
            "classes": lesson.classes[starts],
            "pairs": pairs,
        }


def _stack(arrays: list[np.ndarray], spec: tf.TensorSpec) -> np.ndarray:
    shape = [max(sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    stacked = np.zeros([len(arrays), *shape], spec.dtype.as_numpy_dtype)
    for row, array in enumerate(arrays):
        corner = (row, *map(slice, array.shape))
        stacked[corner] = array
    return stacked
