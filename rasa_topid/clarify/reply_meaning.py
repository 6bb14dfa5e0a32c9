"""The paper's section 3.4, with the classifier helping the cosine: what a reply means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.phrasing.english import CLOSED_CLASSES, PARTICLES
from rasa_topid.clarify.question import Option
from rasa_topid.clarify.reply_cues import split_words
from rasa_topid.encoder import Encoder

# Both are fitted by `python -m benchmarks.replies_fit`.
OPTION_WEIGHTS = np.array([0.4, 0.6, -0.3, 5.0, 2.0])
ANSWER_WEIGHTS = np.array([3.0, 0.5, 0.5, 0, 0, 2.0, 2.0, 0, 0, 0])

_LONGEST_CONTEXT = 200
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STARTS_A_REQUEST = re.compile(
    r"(?:how|what|whats|when|where|why|who|which|can|could|do|does|is|are|will|please|tell|show)\b"
    r"|(?:i|id) (?:want|need|like|would)\b"
)


@dataclass(frozen=True)
class Evidence:
    options: np.ndarray
    """A row for each option: what speaks for it."""
    answer: np.ndarray
    """What speaks for the reply being an answer at all."""
    alone: np.ndarray
    in_context: np.ndarray
    before: np.ndarray
    """Every intent's probability, given the reply, the original message with the reply, and that message."""

    @property
    def shares(self) -> np.ndarray:
        """Each option's probability, given that the reply picks one."""
        scores = self.options @ OPTION_WEIGHTS
        weights = np.exp(scores - scores.max())
        return weights / weights.sum()

    @property
    def is_answer(self) -> bool:
        return bool(self.answer @ ANSWER_WEIGHTS > 0)


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def is_content(word: str) -> bool:
    return word.isalnum() and word not in CLOSED_CLASSES


def starts_a_request(text: str) -> bool:
    return bool(_STARTS_A_REQUEST.match(" ".join(split_words(text))))


def telling_words(options: Sequence[Option]) -> list[set[str]]:
    """For each option, the words of its label that some other label lacks."""
    labels = [
        # The second word may be a verb's particle: "Turn on".
        {word for at, word in enumerate(words) if is_content(word) or (at == 1 and word in PARTICLES)}
        for words in (split_words(option.label) for option in options)
    ]
    shared = (
        set.intersection(*({stem(word) for word in label} for label in labels)) if len(labels) > 1 else set()
    )
    return [{word for word in label if stem(word) not in shared} for label in labels]


class Weigher:
    def __init__(self, model: IntentModel, encoder: Encoder) -> None:
        self._model = model
        self._encoder = encoder
        self._positions = {intent: position for position, intent in enumerate(model.intents)}
        self._label_meaning = lru_cache(maxsize=512)(lambda label: encoder.encode(label).sentence)

    def weigh(self, reply: str, options: Sequence[Option], original: str) -> Evidence:
        original = original[:_LONGEST_CONTEXT]
        encodings = [self._encoder.encode(text) for text in (reply, f"{original} {reply}", original)]
        chances = np.array([self._model.probabilities(encoding) for encoding in encodings])
        # An intent that a redeploy removed is judged by its label alone.
        padded = np.column_stack([chances, np.full(3, 1 / chances.shape[1])])
        offered = padded[:, [self._positions.get(option.intent, -1) for option in options]]
        likeness = np.array([self._label_meaning(option.label) for option in options]) @ encodings[0].sentence
        words = split_words(reply)
        said = {stem(word) for word in words if is_content(word)}
        own = [said & set(map(stem, telling)) for telling in telling_words(options)]
        overlap = np.array([len(stems) / max(len(said), 1) for stems in own])
        answer = [
            1,
            *_log(offered[:2].sum(axis=1)),
            *chances[:2].max(axis=1),
            likeness.max(),
            overlap.max(),
            np.log(min(len(words), 12) + 1),
            starts_a_request(reply),
            encodings[0].sentence @ encodings[2].sentence,
        ]
        rows = np.column_stack([*_log(offered), likeness, overlap])
        return Evidence(rows, np.array(answer, float), *chances)


def _log(chances: np.ndarray) -> np.ndarray:
    return np.log(chances + 1e-5)
