"""The network's weights by name, and the layout that training and serving both rely on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rasa_topid import storage

FILE = "open_intents.npz"
TRANSFORMER_HEADS = 12
ATTENTION_HEADS = 4
NORM_EPSILON = 1e-12
PAIR_WIDTH = 64
# The Universal POS tags.
WORD_CLASSES = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
# The columns of the network's output for a word.
TAG_COLUMNS = slice(0, 3)
CLASS_COLUMNS = slice(TAG_COLUMNS.stop, TAG_COLUMNS.stop + len(WORD_CLASSES))
ACTION_COLUMNS = slice(CLASS_COLUMNS.stop, CLASS_COLUMNS.stop + 2 * PAIR_WIDTH)
OBJECT_COLUMNS = slice(ACTION_COLUMNS.stop, ACTION_COLUMNS.stop + 2 * PAIR_WIDTH)

_VERSION = 1
# Seven bits: with eight, processors without VNNI overflow, and would give other results.
_LARGEST = 63


@dataclass(frozen=True, eq=False)
class Weights:
    """Arrays as stored: the transformer layers' matrices in int8, the rest in float16 for adapting."""

    branch: int
    """The encoder's layer at which our own transformer layers take over."""
    layers: int
    arrays: dict[str, np.ndarray]

    @classmethod
    def pack(cls, branch: int, layers: int, values: dict[str, np.ndarray]) -> "Weights":
        arrays = {}
        for name, value in values.items():
            if name.startswith("layer") and value.ndim == 2:
                arrays[name], arrays[f"{name}:scale"] = _quantise(value)
            else:
                arrays[name] = value.astype(np.float16)
        return cls(branch, layers, arrays)

    @classmethod
    def load(cls, folder: Path) -> "Weights":
        data, arrays = storage.load(folder / FILE, version=_VERSION)
        return cls(data["branch"], data["layers"], arrays)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        data = {"branch": self.branch, "layers": self.layers}
        storage.save(folder / FILE, version=_VERSION, data=data, arrays=self.arrays)

    def unpack(self) -> dict[str, np.ndarray]:
        return {name: self[name] for name in self.arrays if not name.endswith(":scale")}

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name].astype(np.float32) * self.arrays.get(f"{name}:scale", 1)

    def quantised(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A matrix, or a stack of them, in int8, and the scale of each column."""
        if f"{name}:scale" in self.arrays:
            return self.arrays[name], self.arrays[f"{name}:scale"]
        return _quantise(self[name])


def _quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = np.maximum(np.abs(matrix).max(axis=-2), 1e-8) / _LARGEST
    return np.rint(matrix / scale[..., None, :]).astype(np.int8), scale
