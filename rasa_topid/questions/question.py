"""A clarifying question, as plain data that travels in a conversation's events."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

MAX_LABEL = 75
"""The longest button title that Slack accepts."""


@dataclass(frozen=True)
class Option:
    intent: str
    label: str
    """The button's title. It reads well alone."""


@dataclass(frozen=True)
class Question:
    """With one option, a confirmation. The exit button is not among the options."""

    text: str
    options: tuple[Option, ...]
    source: str
    """One of "generated", "template" and "override"."""

    def to_dict(self) -> dict[str, Any]:
        options = [dict(vars(option)) for option in self.options]
        return {"text": self.text, "options": options, "source": self.source}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Question":
        return cls(data["text"], tuple(Option(**option) for option in data["options"]), data["source"])
