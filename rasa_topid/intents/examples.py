"""A bot's training examples, as the core sees them."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from rasa_topid import storage

_FILE = "examples.npz"
_VERSION = 1


@dataclass(frozen=True)
class Entity:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Example:
    """A labelled message. The intent of a retrieval intent's example is the full name, `faq/hours`."""

    text: str
    intent: str
    entities: tuple[Entity, ...] = ()


def save_examples(examples: Sequence[Example], folder: Path) -> None:
    storage.save(folder / _FILE, version=_VERSION, data={"examples": [astuple(e) for e in examples]})


def load_examples(folder: Path) -> list[Example]:
    data, _ = storage.load(folder / _FILE, version=_VERSION)
    return [
        Example(text, intent, tuple(Entity(*entity) for entity in entities))
        for text, intent, entities in data["examples"]
    ]


def base_intent(intent: str) -> str:
    """The intent that stories and rules see: `faq` for `faq/hours`."""
    return intent.partition("/")[0]


def name_as_text(intent: str) -> str:
    """`faq/openingHours` as "faq opening hours"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", intent))).lower()
