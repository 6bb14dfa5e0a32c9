"""Versioned files, written whole or not at all. JSON and NumPy arrays only: nothing is pickled."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rasa_topid.errors import TopidError

_HEADER = "__header__"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` only if the block ends well."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(
    path: Path, *, version: int, data: Mapping[str, Any], arrays: Mapping[str, np.ndarray] | None = None
) -> None:
    """Write plain `data` and `arrays` as one `.npz` file, marked with its format's version."""
    header = np.frombuffer(json.dumps({"version": version, "data": data}).encode(), dtype=np.uint8)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **{_HEADER: header}, **(arrays or {}))


def load(path: Path, *, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Read what `save` wrote. `version` is the newest format that the caller understands."""
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        header = json.loads(arrays.pop(_HEADER).tobytes())
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise TopidError(
            f"The model file {path.name} is missing or damaged. Train the model again."
        ) from error
    if header["version"] > version:
        raise TopidError(
            f"The model file {path.name} has format {header['version']}, and this rasa-topid reads up to "
            f"{version}. Upgrade rasa-topid, or train the model again."
        )
    return header["data"], arrays
