"""What training keeps of an intent, for asking about it in one language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rasa_topid.questions.description import Description


@dataclass(frozen=True)
class Profile:
    intent: str
    language: str
    descriptions: tuple[Description, ...]
    """Best first. There is at least one."""
    merits: tuple[float, ...]
    weakness: str
    """Why the first description makes a poor label, if it does."""
    examples: tuple[str, ...]
    """The most typical, whole and free of private values. There may be none."""
    size: int
    """The number of its examples."""

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Profile":
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in data.items()
        }
        fields["descriptions"] = tuple(Description(**one) for one in data["descriptions"])
        return cls(**fields)
