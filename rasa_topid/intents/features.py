"""What the intent model keeps of a clause."""

from dataclasses import dataclass

import numpy as np

from rasa_topid import heads
from rasa_topid.encoder import BASE_LAYERS, sigmoid, unit
from rasa_topid.message import Clause

MAX_TOKENS = 12
_LITERAL_SHARE = 0.3
"""Of the vector, the part that comes from the words themselves. It tells a bot's close intents apart."""
_CUSTOM_SHARE = 0.7


@dataclass(frozen=True)
class Features:
    meaning: np.ndarray
    """The clause's vector, with length 1."""
    vector: np.ndarray
    """That and its words' literal sense, with length 1."""
    token_ids: np.ndarray
    """The most important tokens first, as are the next two."""
    importance: np.ndarray
    match_vectors: np.ndarray
    length: int
    stances: np.ndarray
    answers: np.ndarray
    safety: np.ndarray
    vagueness: float

    @classmethod
    def of(cls, clause: Clause) -> "Features":
        message, rows = clause.message, clause.rows
        encoding = message.encoding
        importance = sigmoid(encoding.scores[rows, heads.IMPORTANCE])
        kept = (-importance).argsort(kind="stable")[:MAX_TOKENS]
        meaning = clause.vector
        literal = unit((importance * encoding.focus[rows]) @ encoding.token_states(BASE_LAYERS)[rows])
        vector = _joined(meaning, literal, _LITERAL_SHARE)
        if encoding.custom_sentence is not None:
            is_whole = clause.tokens == message.whole.tokens
            custom = (encoding if is_whole else message.analyser.encoder.encode(clause.text)).sentence
            meaning, vector = _joined(meaning, custom, _CUSTOM_SHARE), _joined(vector, custom, _CUSTOM_SHARE)
        return cls(
            meaning,
            vector,
            np.array(encoding.token_ids[rows], int)[kept],
            importance[kept],
            encoding.match_vectors[rows][kept],
            len(clause.tokens),
            clause.stance_chances,
            message.answer_chances,
            message.safety_chances,
            message.vagueness,
        )


def _joined(first: np.ndarray, second: np.ndarray, share_of_second: float) -> np.ndarray:
    return np.concatenate([(1 - share_of_second) ** 0.5 * first, share_of_second**0.5 * second])
