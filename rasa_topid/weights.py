"""A network's weights by name, as they are stored: large matrices in int8, the rest in float16."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rasa_topid import storage

SHIPPED = Path(__file__).parent / "shipped"
TRANSFORMER_HEADS = 12
NORM_EPSILON = 1e-12

_VERSION = 1
# Seven bits: with eight, processors without VNNI overflow, and would give other results.
_LARGEST = 63


@dataclass(frozen=True, eq=False)
class Weights:
    branch: int
    """How many of the encoder's layers come before these weights' own. For the encoder itself, 0."""
    layers: int
    """How many transformer layers they have, named `layer0`, `layer1` and so on."""
    arrays: dict[str, np.ndarray]

    @classmethod
    def pack(cls, branch: int, layers: int, values: dict[str, np.ndarray]) -> "Weights":
        """Integer arrays stay as they are."""
        arrays = {}
        for name, value in values.items():
            if name.startswith("layer") and value.ndim == 2:
                arrays[name], arrays[f"{name}:scale"] = _quantise(value)
            else:
                arrays[name] = value.astype(np.float16) if value.dtype.kind == "f" else value
        return cls(branch, layers, arrays)

    @classmethod
    def load(cls, file: Path) -> "Weights":
        data, arrays = storage.load(file, version=_VERSION)
        return cls(data["branch"], data["layers"], arrays)

    def save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        data = {"branch": self.branch, "layers": self.layers}
        storage.save(file, version=_VERSION, data=data, arrays=self.arrays)

    def digest(self) -> str:
        """The same for equal weights. Their files may differ, as each Python packs them in its own way."""
        digest = hashlib.sha256(repr((self.branch, self.layers, list(self.arrays))).encode())
        for array in self.arrays.values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def unpack(self) -> dict[str, np.ndarray]:
        return {name: self[name] for name in self.arrays if not name.endswith(":scale")}

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name].astype(np.float32) * self.arrays.get(f"{name}:scale", 1)

    def quantised(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A matrix, or a stack of them, in int8, and the scale of each column."""
        if f"{name}:scale" in self.arrays:
            return self.arrays[name], self.arrays[f"{name}:scale"]
        return _quantise(self[name])


def renumbered(arrays: dict[str, np.ndarray], layers: range, *, first: int = 0) -> dict[str, np.ndarray]:
    """The arrays of these transformer layers alone, with the layers counted from `first`."""
    return {
        f"layer{number}.{name.partition('.')[2]}": array
        for number, layer in enumerate(layers, first)
        for name, array in arrays.items()
        if name.startswith(f"layer{layer}.")
    }


def _quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = np.maximum(np.abs(matrix).max(axis=-2), 1e-8) / _LARGEST
    return np.rint(matrix / scale[..., None, :]).astype(np.int8), scale
