"""A vector for what a message asks for, less moved than its sentence vector by greetings and details."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from rasa_topid.clarify.features import unit
from rasa_topid.clarify.phrasing.english import words
from rasa_topid.discovery.reader import Reader
from rasa_topid.encoder import Encoding
from rasa_topid.open_intents.model import Reading, Word

_SMALL_TALK = words(
    "name morning afternoon evening day today good great fine sure sorry quick possible able help helping "
    "assist assistance question questions call calling called thank thanks appreciate hope hoping wondering "
    "wonder want wanted need needed like trying try know think mean see have had got do doing going taking "
    "thing things something sir ma'am mind bother more right much please looking"
)
# Chosen on the development sets of benchmarks/discover_sets.py.
_WORD_WEIGHTS = {"action": 2.0, "object": 1.0, "VERB": 1.2, "NOUN": 0.8, "ADJ": 0.8, "": 0.1}
_VERB_WEIGHTS = {"action": 1.0, "VERB": 0.5}
_REQUESTS_WEIGHT, _STATES_WEIGHT, _VERBS_WEIGHT = 0.27, 0.53, 0.23


def meanings(texts: Sequence[str], reader: Reader) -> np.ndarray:
    """A unit vector for each text, as the sum of four views of it.

    They are: its clauses that are not small talk, its open intents, its word states weighted by role, and
    its verbs. The encoder minds nouns most, so without the verbs "add a driver" is "remove a driver".
    """
    views = _Views(reader)
    vectors, verbs = zip(*reader.map(views.of, texts, "Grouping"), strict=True)
    vocabulary = {verb: views.sentence(verb) for verb in sorted(set().union(*verbs))}
    any_verb = np.mean(list(vocabulary.values()), axis=0) if vocabulary else 0
    result = np.stack(vectors)
    for row, weights in zip(result, verbs, strict=True):
        if weights:
            directions = unit(np.array([vocabulary[verb] for verb in weights]) - any_verb)
            row += _VERBS_WEIGHT * unit(np.array(list(weights.values())) @ directions)
    return unit(result)


class _Views:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.sentence = lru_cache(maxsize=None)(lambda text: reader.encode(text).sentence)

    def of(self, text: str) -> tuple[np.ndarray, dict[str, float]]:
        """The sum of the first three views, and the verbs with their weights."""
        encoding, reading = self._reader.read(text)
        roles = list(map(partial(_role, reading), reading.words))
        core = _without_small_talk(text, reading.words)
        vector = encoding.sentence if core in ("", encoding.text) else self.sentence(core)
        requests = ", ".join(f"{intent.action} {intent.object}".lower() for intent in reading.intents)
        vector = vector + _REQUESTS_WEIGHT * (self.sentence(requests) if requests else vector)
        # A custom encoder's sentence vectors do not share a space with the word states.
        if not self._reader.has_custom_encoder:
            vector += _STATES_WEIGHT * _weighted_states(encoding, reading.words, roles)
        verbs = zip(reading.words, roles, strict=True)
        return vector, {
            word.text.lower(): _VERB_WEIGHTS[role]
            for word, role in verbs
            if role in _VERB_WEIGHTS and _is_content(word)
        }


def _is_content(word: Word) -> bool:
    return word.word_class in ("NOUN", "VERB", "ADJ") and word.text.lower() not in _SMALL_TALK


def _role(reading: Reading, word: Word) -> str:
    if any(word.start in range(*intent.action_span) for intent in reading.intents):
        return "action"
    if any(word.start in range(*intent.object_span) for intent in reading.intents):
        return "object"
    return word.word_class if _is_content(word) else ""


def _without_small_talk(text: str, all_words: Sequence[Word]) -> str:
    clauses: list[list[Word]] = [[]]
    for word in all_words:
        clauses[-1].append(word)
        if word.text in (".", "?", "!", ","):
            clauses.append([])
    return " ".join(text[c[0].start : c[-1].end] for c in clauses if any(map(_is_content, c)))


def _weighted_states(encoding: Encoding, all_words: Sequence[Word], roles: list[str]) -> np.ndarray:
    starts = [start for start, _ in encoding.token_spans]
    weights = np.zeros(len(starts), np.float32)
    for word, role in zip(all_words, roles, strict=True):
        first, last = np.searchsorted(starts, (word.start, word.end))
        weights[first:last] = _WORD_WEIGHTS[role] / max(last - first, 1)
    return unit(weights @ encoding.token_states())
