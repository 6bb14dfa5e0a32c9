"""A bot's training examples, as the core sees them."""

from dataclasses import dataclass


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
