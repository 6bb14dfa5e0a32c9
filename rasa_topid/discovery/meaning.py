"""A vector for what a message asks for, less moved than its sentence vector by names and details."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rasa_topid.discovery.gist import is_framing
from rasa_topid.discovery.proper_names import name_spans
from rasa_topid.discovery.reader import Reader
from rasa_topid.encoder import unit
from rasa_topid.message import Message
from rasa_topid.open_intents.model import Word

# Chosen on the development sets and the insurance calls of benchmarks/discover_sets.py.
_WORD_WEIGHTS = {"action": 2.0, "object": 1.0, "VERB": 1.2, "NOUN": 0.8, "ADJ": 0.8, "": 0.1}
_VERB_WEIGHTS = {"action": 1.0, "VERB": 0.5}
_NAMELESS_SHARE = 0.7
"""Not all: a name can be the request, as "Google Pay" is."""
_REQUESTS_WEIGHT, _STATES_WEIGHT, _VERBS_WEIGHT, _STANCE_WEIGHT = 0.35, 0.7, 0.3, 0.2


@dataclass(frozen=True)
class _Views:
    vector: np.ndarray
    verbs: dict[str, float]
    stance: np.ndarray


def meanings(texts: Sequence[str], reader: Reader) -> np.ndarray:
    """A unit vector for each text, from five views of it.

    They are: its sentence vector, mostly without its names, so that "buy tesla" is nearer to "buy apple"
    than to "tesla price"; its open intents; its word states, weighted by role; its verbs, or "file a car
    claim" would go with "quote for my car"; and its stance.
    """
    views = reader.map(partial(_views, reader), texts, "Grouping")
    verbs = sorted({verb for view in views for verb in view.verbs})
    vectors = np.stack([view.vector for view in views])
    if verbs:
        alone = np.stack([reader.analyse(verb).encoding.sentence for verb in verbs])
        directions = dict(zip(verbs, unit(alone - alone.mean(axis=0)), strict=True))
        for row, view in zip(vectors, views, strict=True):
            if view.verbs:
                row += _VERBS_WEIGHT * unit(
                    np.sum([w * directions[v] for v, w in view.verbs.items()], axis=0)
                )
    stances = _STANCE_WEIGHT * np.stack([view.stance for view in views])
    return unit(np.hstack([unit(vectors), stances])).astype(np.float32)


def _views(reader: Reader, text: str) -> _Views:
    message = reader.analyse(text)
    encoding, names, nameless = message.encoding, name_spans(message.encoding), message.text
    for start, end in reversed(names):
        nameless = nameless[:start] + nameless[end:]
    vector = encoding.sentence
    if names and any(map(str.isalpha, nameless)):
        vector = vector + _NAMELESS_SHARE * (reader.analyse(nameless).encoding.sentence - vector)
    requests = ", ".join(f"{one.action} {one.object}".lower() for one in message.whole.open_intents)
    vector = (
        vector + _REQUESTS_WEIGHT * (reader.analyse(requests).encoding if requests else encoding).sentence
    )

    starts, name_starts = [start for start, _ in encoding.token_spans], {start for start, _ in names}
    weights, verbs = np.zeros(len(starts), np.float32), {}
    for word in message.reading.words:
        role = "" if word.start in name_starts else _role(message, word)
        tokens = slice(*np.searchsorted(starts, (word.start, word.end)))
        focus = encoding.focus[tokens]
        weights[tokens] = _WORD_WEIGHTS[role] * focus / max(len(focus), 1)
        if role in _VERB_WEIGHTS and not is_framing(word.text.lower()):
            verbs[word.text.lower()] = _VERB_WEIGHTS[role] * float(focus.max(initial=0))
    # A custom encoder's sentence vectors do not share a space with the word states.
    if encoding.custom_sentence is None:
        vector = vector + _STATES_WEIGHT * unit(weights @ encoding.token_states())
    return _Views(vector, verbs, message.whole.stance_chances)


def _role(message: Message, word: Word) -> str:
    requests = message.whole.open_intents
    if any(word.start in range(*request.action_span) for request in requests):
        return "action"
    if any(word.start in range(*request.object_span) for request in requests):
        return "object"
    return word.word_class if word.word_class in _WORD_WEIGHTS and not is_framing(word.text.lower()) else ""
