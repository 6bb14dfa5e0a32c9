"""One pass of our fine-tuned MiniLM: text to token states, the heads' scores and a sentence vector."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
from tokenizers import Tokenizer

from rasa_topid import heads
from rasa_topid.errors import TopidError
from rasa_topid.onnx_graph import Graph, start_session
from rasa_topid.parallel import map_in_threads
from rasa_topid.weights import SHIPPED, Weights

FILE = "encoder.npz"
WIDTH = 384
LAYERS = 6
BASE_LAYERS = 2
"""The lowest layers are all-MiniLM-L6-v2's own. They never change, so adapted models rest on them."""
MAX_CHARACTERS = 100_000
UNKNOWN_TOKEN = 100

_WINDOW = 254
_CONTEXT = 32
_SURROGATE = re.compile("[\ud800-\udfff]")
_PICTOGRAPH = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]")
_PLAIN_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")


@dataclass(frozen=True, eq=False)
class Window:
    """One pass of the network over part of a text."""

    first: int
    """Position, among the text's tokens, of the token after [CLS]."""
    own: range
    """Positions of the tokens that this window answers for. The rest is context."""
    layers: tuple[np.ndarray, ...]
    """The embeddings, each layer's states, the heads' scores and the match vectors. Each has a row for each
    token, with [CLS] first and [SEP] last."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """A text as the encoder read it. Spans are character offsets into `text`, end exclusive."""

    text: str
    token_ids: list[int]
    token_spans: list[tuple[int, int]]
    token_words: list[int]
    """For each token, the position of its word. A punctuation mark is a word."""
    windows: tuple[Window, ...] = field(repr=False)
    custom_sentence: np.ndarray | None = None
    """The vector of the builder's own encoder, if there is one."""

    @cached_property
    def sentence(self) -> np.ndarray:
        """The meaning of the text's request, with length 1. Background counts for little."""
        if self.custom_sentence is not None:
            return self.custom_sentence
        return unit(self.focus @ self.token_states())

    @cached_property
    def scores(self) -> np.ndarray:
        """The heads' logits for each token, in the columns that `heads` names."""
        return self.token_states(LAYERS + 1)

    @cached_property
    def text_scores(self) -> np.ndarray:
        """The heads' logits for the text as a whole, a row for each window."""
        return np.array([window.layers[LAYERS + 1][0] for window in self.windows])

    @cached_property
    def focus(self) -> np.ndarray:
        return sigmoid(self.scores[:, heads.FOCUS]) + heads.LEAST_FOCUS

    @cached_property
    def match_vectors(self) -> np.ndarray:
        return self.token_states(LAYERS + 2)

    def token_states(self, layer: int = LAYERS) -> np.ndarray:
        """One layer's states over the whole text, (tokens, WIDTH), without [CLS] and [SEP]."""
        return np.concatenate(
            [w.layers[layer][w.own.start - w.first + 1 : w.own.stop - w.first + 1] for w in self.windows]
        )

    @cached_property
    def word_starts(self) -> np.ndarray:
        """The position of each word's first token."""
        return np.flatnonzero(np.diff(self.token_words, prepend=-1))

    @cached_property
    def word_spans(self) -> list[tuple[int, int]]:
        bounds = [*self.word_starts.tolist(), len(self.token_ids)]
        return [(self.token_spans[start][0], self.token_spans[end - 1][1]) for start, end in pairwise(bounds)]

    def word_states(self, layer: int = LAYERS) -> np.ndarray:
        """One layer's states averaged over each word's tokens, (words, WIDTH)."""
        states = self.token_states(layer)
        if not len(states):
            return states
        lengths = np.diff(self.word_starts, append=len(states)).astype(np.float32)
        return np.add.reduceat(states, self.word_starts) / lengths[:, None]


class Encoder:
    """Our MiniLM in int8. Get one from `default` or `load`, which share it within the process.

    Texts are never batched: int8 scales are chosen per run, so a text's result would depend on its
    neighbours. A batch is no faster on a CPU; `encode_all` uses threads instead.
    """

    def __init__(self, weights: Weights, layers: int = LAYERS) -> None:
        self.weights = weights
        self._tokenizer = Tokenizer.from_buffer(weights.arrays["tokenizer"].tobytes())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A user who types "[SEP]" means the text.
        self._tokenizer.encode_special_tokens = True
        self._start, self._end = (self._tokenizer.token_to_id(mark) for mark in ("[CLS]", "[SEP]"))
        self._word_steps, self._positions = weights["words.step"], weights["positions"]
        self._session = start_session(_build_graph(weights, layers))

    @staticmethod
    @cache
    def default() -> "Encoder":
        """The encoder that comes with the package."""
        return Encoder.load(SHIPPED)

    @staticmethod
    @cache
    def lower(layers: int) -> "Encoder":
        """The default encoder, stopped after that many layers. It is quicker, and gives only token states."""
        return Encoder(Weights.load(SHIPPED / FILE), layers)

    @staticmethod
    def load(folder: Path) -> "Encoder":
        """The encoder that `save` wrote. Equal files give one object, and the folder may go afterwards."""
        weights = Weights.load(folder / FILE)
        key = weights.digest()
        return _loaded.get(key) or _loaded.setdefault(key, Encoder(weights))

    def save(self, folder: Path) -> None:
        self.weights.save(folder / FILE)

    def encode(self, text: str) -> Encoding:
        """Encode a text of any length up to `MAX_CHARACTERS`."""
        if len(text) > MAX_CHARACTERS:
            raise TopidError(
                f"A text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it."
            )
        # To the tokenizer, a word that touches an emoji is an unknown word.
        spaced = _PICTOGRAPH.sub(" ", text) if any(map(str.isalnum, text)) else text
        tokens = self._tokenizer.encode(tidy(spaced), add_special_tokens=False)
        ids = tokens.ids
        windows = tuple(self._read_window(ids, own) for own in _divide(len(ids)))
        words = cast(list[int], tokens.word_ids)  # None only for special tokens
        return Encoding(text, ids, tokens.offsets, words, windows)

    def encode_all(self, texts: Iterable[str]) -> Iterator[Encoding]:
        """Encode lazily and in order. An encoding holds 12 kB a token, so keep only what you need."""
        return map_in_threads(self.encode, texts)

    def sentences(self, texts: Iterable[str]) -> np.ndarray:
        """The texts' sentence vectors, a row each."""
        rows = [encoding.sentence for encoding in self.encode_all(texts)]
        return np.stack(rows) if rows else np.empty((0, len(self.encode("").sentence)), np.float32)

    def _read_window(self, ids: list[int], own: range) -> Window:
        first = max(own.start - _CONTEXT, 0)
        row = [self._start, *ids[first : own.stop + _CONTEXT], self._end]
        words = self.weights.arrays["words"][row] * self._word_steps[row]
        outputs = self._session.run(None, {"embedded": words + self._positions[: len(row)]})
        return Window(first, own, tuple(outputs))


class CustomEncoder(Encoder):
    """Adds the sentence vector of a sentence-transformers model. All else stays our MiniLM's."""

    def __init__(self, base: Encoder, name_or_folder: str) -> None:
        self.base, self.weights = base, base.weights
        self._model = _sentence_transformer(name_or_folder)

    def save_model(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)

    def encode(self, text: str) -> Encoding:
        encoding = self.base.encode(text)
        vector = self._model.encode(tidy(text), normalize_embeddings=True, show_progress_bar=False)
        return replace(encoding, custom_sentence=vector)

    def encode_all(self, texts: Iterable[str]) -> Iterator[Encoding]:
        # PyTorch has its own threads, and its tokenizer cannot be shared between ours.
        return map(self.encode, texts)


_loaded: "WeakValueDictionary[str, Encoder]" = WeakValueDictionary()


def tidy(text: str) -> str:
    """The text with straight quotes and no lone surrogates. Every character keeps its offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text).translate(_PLAIN_QUOTES)


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors along the last axis, scaled to length 1. Zeros stay zeros."""
    return vectors / np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True) + 1e-12)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _divide(tokens: int) -> list[range]:
    if tokens <= _WINDOW:
        return [range(tokens)]
    step = _WINDOW - 2 * _CONTEXT
    return [range(start, min(start + step, tokens)) for start in range(0, tokens, step)]


def _build_graph(weights: Weights, layers: int) -> bytes:
    """It mirrors `training/network.py` at the repository's root, and a test holds the two equal."""
    graph = Graph(weights)
    outputs = [graph.norm("embedded", "embedding_norm")]
    for layer in range(layers):
        outputs.append(graph.transformer_layer(outputs[-1], f"layer{layer}"))
    if layers == LAYERS:
        both = graph.op("Concat", outputs[BASE_LAYERS], outputs[-1], axis=-1)
        scores = graph.exact_dense(graph.gelu(graph.dense(both, "heads.hidden")), "heads.output")
        outputs += [scores, graph.op("LpNormalization", graph.dense(both, "heads.match"))]
    return graph.serialise({"embedded": np.float32}, outputs)


def _sentence_transformer(name_or_folder: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise TopidError(
            f"The encoder '{name_or_folder}' needs sentence-transformers. "
            "Install the extra from rasa-topid's folder: pip install '.[encoders]'"
        ) from error
    try:
        return SentenceTransformer(name_or_folder, device="cpu")
    except (OSError, ValueError) as error:
        raise TopidError(
            f"The encoder '{name_or_folder}' could not be loaded. Give a sentence-transformers model's name "
            "on huggingface.co, or its folder."
        ) from error
