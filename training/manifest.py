"""Records what the shipped weights were made from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from training import base
from training.bots import DATA
from training.stages import Stage

FILE = "manifest.json"
_WRITTEN = ("bots/*.txt", "customers/*.txt", "general/*.txt", "open-intents/*")
_PUBLIC = (
    *(f"open-intents/{name}.jsonl" for name in ("train", "answers-train", "unlabelled")),
    "corpora/intents/*.jsonl",
    "corpora/pairs/*.jsonl",
)


def write_manifest(data: Path, stages: Sequence[Stage], out: Path) -> None:
    public = [path for pattern in _PUBLIC for path in sorted(data.glob(pattern))]
    manifest = {
        "base model": f"{base.REPOSITORY}@{base.REVISION}",
        "stages": list(map(asdict, stages)),
        "model-written": {pattern: _describe(sorted(DATA.glob(pattern))) for pattern in _WRITTEN},
        "public": {path.relative_to(data).as_posix(): _describe([path]) for path in public},
    }
    (out / FILE).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _describe(paths: Sequence[Path]) -> dict[str, int | str]:
    content = b"".join(path.read_bytes() for path in paths)
    return {"files": len(paths), "lines": content.count(b"\n"), "sha256": hashlib.sha256(content).hexdigest()}
