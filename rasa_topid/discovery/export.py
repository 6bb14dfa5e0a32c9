"""Write training data and overrides for review. No file of the builder's is ever replaced."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from rasa_topid.errors import TopidError
from rasa_topid.running.files import write_together

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")
# Rasa reads [this](as) an entity, and a backslash as the start of an escape.
_NOT_MARKUP = str.maketrans("[]\\", "()/")


def printable(text: str) -> str:
    """The text with a space for each control character that YAML refuses or a terminal obeys."""
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def training_data(examples: Mapping[str, Iterable[str]]) -> str:
    """Rasa NLU YAML with each intent's distinct examples, in order."""
    blocks = []
    for intent, texts in examples.items():
        lines: dict[str, str] = {}
        for line in filter(None, (one_line(text).translate(_NOT_MARKUP) for text in texts)):
            lines.setdefault(line.casefold(), f"- {line}\n")
        if lines:
            blocks.append({"intent": intent, "examples": LiteralScalarString("".join(lines.values()))})
    return 'version: "3.1"\n\n' + as_yaml({"nlu": blocks})


def as_yaml(data: Mapping[str, Any]) -> str:
    writer, output = YAML(), io.StringIO()
    writer.width = 10_000  # type: ignore[assignment]
    writer.dump(data, output)
    return output.getvalue()


def check_new(path: Path) -> None:
    """Refuse a path that is taken. Call it before long work, too."""
    if path.exists() or path.is_symlink():
        raise TopidError(f"{path} exists already, and is left as it is. Choose another name, or remove it.")


def write_new(path: Path, text: str) -> None:
    check_new(path)
    write_together({path: text.encode()})
