"""The weights that training starts from: all-MiniLM-L6-v2, under heads that know nothing yet."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from rasa_topid import heads
from rasa_topid.encoder import BASE_LAYERS, LAYERS, WIDTH
from rasa_topid.open_intents.training.initial import new_layers
from rasa_topid.weights import Weights, renumbered

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
TAGGER_BRANCH = LAYERS - 1
"""The tagger has a top layer of its own: the encoder's blurs words into the sentence's meaning."""

Values = dict[str, np.ndarray]

_POSITIONS, _HIDDEN = 256, 256
_DENSE = {
    "attend": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mix": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}
_NORMS = {"mix_norm": "attention.output.LayerNorm", "narrow_norm": "output.LayerNorm"}


def pretrained() -> Values:
    """MiniLM under our names, with untrained heads."""
    source = load_file(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION))
    tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json", revision=REVISION)).read_bytes()
    words = source["embeddings.word_embeddings.weight"]
    step = (np.abs(words).max(axis=1, keepdims=True) / 126).astype(np.float16)
    values = {
        "tokenizer": np.frombuffer(tokenizer, np.uint8),
        "words": np.rint(words / step).astype(np.int8),
        "words.step": step,
        "positions": source["embeddings.position_embeddings.weight"][:_POSITIONS]
        + source["embeddings.token_type_embeddings.weight"][0],
        "embedding_norm.gain": source["embeddings.LayerNorm.weight"],
        "embedding_norm.bias": source["embeddings.LayerNorm.bias"],
    }
    for layer in range(LAYERS):
        ours, theirs = f"layer{layer}", f"encoder.layer.{layer}"
        for name, parts in _DENSE.items():
            values[f"{ours}.{name}.kernel"] = np.hstack([source[f"{theirs}.{p}.weight"].T for p in parts])
            values[f"{ours}.{name}.bias"] = np.hstack([source[f"{theirs}.{p}.bias"] for p in parts])
        for name, part in _NORMS.items():
            values[f"{ours}.{name}.gain"] = source[f"{theirs}.{part}.weight"]
            values[f"{ours}.{name}.bias"] = source[f"{theirs}.{part}.bias"]
    return values | _new_heads()


def trainable(encoder: Values) -> Values:
    """All that training changes, as one network.

    The layers above the base keep the tagger's numbering, from `layer0` to its own top layer. The encoder's
    top layer follows them.
    """
    layers = LAYERS - BASE_LAYERS
    return {
        **renumbered(encoder, range(BASE_LAYERS, LAYERS)),
        **renumbered(encoder, range(TAGGER_BRANCH, LAYERS), first=layers),
        **{name: value for name, value in encoder.items() if name.startswith("heads.")},
        **new_layers(seed=0),
        "loss.logits": np.zeros(6),
    }


def split(trained: Values) -> tuple[Weights, Weights]:
    """The encoder and the tagger, as they ship."""
    shared = TAGGER_BRANCH - BASE_LAYERS
    encoder = {
        **pretrained(),
        **renumbered(trained, range(shared), first=BASE_LAYERS),
        **renumbered(trained, range(shared + 1, shared + 2), first=TAGGER_BRANCH),
        **{name: value for name, value in trained.items() if name.startswith("heads.")},
    }
    tagger = {name: trained[name] for name in new_layers(seed=0)} | renumbered(
        trained, range(shared, shared + 1)
    )
    return Weights.pack(0, LAYERS, encoder), Weights.pack(TAGGER_BRANCH, 1, tagger)


def _new_heads() -> Values:
    random = np.random.default_rng(0)
    shapes = {
        "hidden": (2 * WIDTH, _HIDDEN, 1.0),
        "output": (_HIDDEN, heads.COLUMNS, 0.05),
        "match": (2 * WIDTH, heads.MATCH_WIDTH, 1.0),
    }
    values = {}
    for name, (rows, columns, spread) in shapes.items():
        values[f"heads.{name}.kernel"] = random.normal(0, spread / np.sqrt(rows), (rows, columns))
        values[f"heads.{name}.bias"] = np.zeros(columns)
    return values
