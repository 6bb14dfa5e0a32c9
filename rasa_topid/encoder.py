"""Text to token states and a sentence vector, computed once and shared by all in a process."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from rasa_topid.errors import TopidError
from rasa_topid.parallel import map_in_threads

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# The open-intent weights were trained on exactly these files.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WIDTH = 384
MAX_CHARACTERS = 100_000

_NETWORK = "onnx/model_quantized.onnx"
_TOKENIZER = "tokenizer.json"
_LAYERS = 6
_LAYER_OUTPUTS = [
    "/embeddings/LayerNorm/Add_1_output_0",
    *(f"/encoder/layer.{layer}/output/LayerNorm/Add_1_output_0" for layer in range(_LAYERS - 1)),
    "last_hidden_state",
]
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
    """The embeddings and then each layer's states, each (tokens, WIDTH), with [CLS] first and [SEP] last."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """A text as the encoder read it. Spans are character offsets into `text`, end exclusive."""

    text: str
    token_ids: list[int]
    token_spans: list[tuple[int, int]]
    token_words: list[int]
    """For each token, the position of its word. A punctuation mark is a word."""
    windows: tuple[Window, ...]
    sentence: np.ndarray
    """The whole text's meaning, with length 1."""

    def token_states(self, layer: int = -1) -> np.ndarray:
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

    def word_states(self, layer: int = -1) -> np.ndarray:
        """One layer's states averaged over each word's tokens, (words, WIDTH)."""
        states = self.token_states(layer)
        if not len(states):
            return states
        lengths = np.diff(self.word_starts, append=len(states)).astype(np.float32)
        return np.add.reduceat(states, self.word_starts) / lengths[:, None]


class Encoder:
    """all-MiniLM-L6-v2 in int8. Get one from `default` or `load`, which share it within the process.

    Texts are never batched: int8 scales are chosen per run, so a text's result would depend on its
    neighbours. A batch is no faster on a CPU; `encode_all` uses threads instead.
    """

    def __init__(self, files: dict[str, bytes], layers: int = _LAYERS) -> None:
        self._tokenizer = Tokenizer.from_buffer(files[_TOKENIZER])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A user who types "[SEP]" means the text.
        self._tokenizer.encode_special_tokens = True
        self._start, self._end = (self._tokenizer.token_to_id(mark) for mark in ("[CLS]", "[SEP]"))
        self._session = start_session(_exposing(files[_NETWORK], _LAYER_OUTPUTS[: layers + 1]))
        self._recent = lru_cache(maxsize=8)(self._encode)

    @staticmethod
    @cache
    def default() -> "Encoder":
        """The encoder from the Hugging Face cache, downloaded on first use."""
        return Encoder.load(download())

    @staticmethod
    @cache
    def lower(layers: int) -> "Encoder":
        """The default encoder, stopped after that many layers. It is quicker, and `sentence` means little."""
        return Encoder(_read_files(download()), layers)

    @staticmethod
    def load(folder: Path) -> "Encoder":
        """The encoder in a folder that `download` returned, or in a copy of it."""
        try:
            files = _read_files(folder)
            key = hashlib.sha256(b"".join(files.values())).hexdigest()
            return _loaded.get(key) or _loaded.setdefault(key, Encoder(files))
        except Exception as error:  # ONNX Runtime and tokenizers raise bare exceptions.
            raise TopidError("The encoder's files are missing or damaged. Train the model again.") from error

    def encode(self, text: str) -> Encoding:
        """Encode a text of any length up to `MAX_CHARACTERS`. The last few results are remembered."""
        return self._recent(text)

    def encode_all(self, texts: Iterable[str]) -> Iterator[Encoding]:
        """Encode lazily and in order. An encoding holds 10 kB a token, so keep only what you need."""
        return map_in_threads(self._encode, texts)

    def sentences(self, texts: Iterable[str]) -> np.ndarray:
        """The texts' sentence vectors, a row each."""
        rows = [encoding.sentence for encoding in self.encode_all(texts)]
        return np.stack(rows) if rows else np.empty((0, len(self.encode("").sentence)), np.float32)

    def _encode(self, text: str) -> Encoding:
        if len(text) > MAX_CHARACTERS:
            raise TopidError(
                f"A text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it."
            )
        # To the tokenizer, a word that touches an emoji is an unknown word.
        spaced = _PICTOGRAPH.sub(" ", text) if any(map(str.isalnum, text)) else text
        tokens = self._tokenizer.encode(tidy(spaced), add_special_tokens=False)
        ids = tokens.ids
        windows = tuple(self._read_window(ids, own) for own in _divide(len(ids)))
        total: np.ndarray = np.add.reduce([window.layers[-1].sum(axis=0) for window in windows])
        words = cast(list[int], tokens.word_ids)  # None only for special tokens
        return Encoding(text, ids, tokens.offsets, words, windows, total / np.linalg.norm(total))

    def _read_window(self, ids: list[int], own: range) -> Window:
        first = max(own.start - _CONTEXT, 0)
        row = np.array([[self._start, *ids[first : own.stop + _CONTEXT], self._end]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        return Window(first, own, tuple(layer[0] for layer in self._session.run(None, inputs)))


class CustomEncoder(Encoder):
    """Takes the sentence vector from a sentence-transformers model. Token states stay MiniLM's."""

    def __init__(self, base: Encoder, name_or_folder: str) -> None:
        self._base = base
        self._model = _sentence_transformer(name_or_folder)
        self._recent = lru_cache(maxsize=8)(lambda text: self._with_sentence(base.encode(text)))

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)

    def encode_all(self, texts: Iterable[str]) -> Iterator[Encoding]:
        # PyTorch has its own threads, and its tokenizer cannot be shared between ours.
        return map(self._with_sentence, self._base.encode_all(texts))

    def _with_sentence(self, encoding: Encoding) -> Encoding:
        vector = self._model.encode(tidy(encoding.text), normalize_embeddings=True, show_progress_bar=False)
        return replace(encoding, sentence=vector)


_loaded: "WeakValueDictionary[str, Encoder]" = WeakValueDictionary()


def tidy(text: str) -> str:
    """The text with straight quotes and no lone surrogates. Every character keeps its offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text).translate(_PLAIN_QUOTES)


def download() -> Path:
    """The folder that holds the encoder's files, fetched unless they are in the cache."""
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in (_TOKENIZER, _NETWORK)]
    except OSError as error:
        raise TopidError(
            f"The encoder {REPOSITORY} (23 MB) could not be downloaded. Check the connection to "
            "huggingface.co and the free disk space, or point HF_HOME at a cache that has it."
        ) from error
    return Path(paths[0]).parent


def copy_files(target: Path) -> None:
    """Put the encoder's files where `Encoder.load(target)` finds them."""
    for name, content in _read_files(download()).items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)


def start_session(network: bytes) -> onnxruntime.InferenceSession:
    """An ONNX Runtime session on one thread: for a chat message, more threads only add waiting."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


def _divide(tokens: int) -> list[range]:
    if tokens <= _WINDOW:
        return [range(tokens)]
    step = _WINDOW - 2 * _CONTEXT
    return [range(start, min(start + step, tokens)) for start in range(0, tokens, step)]


def _read_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in (_NETWORK, _TOKENIZER)}


def _exposing(network: bytes, outputs: list[str]) -> bytes:
    """The network with these outputs, and no step after the last of them."""
    import onnx

    model = onnx.load_from_string(network)
    last = next(position for position, node in enumerate(model.graph.node) if outputs[-1] in node.output)
    del model.graph.node[last + 1 :]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    return bytes(model.SerializeToString())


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
