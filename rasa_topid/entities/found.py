"""Entities as the extractor learns them and as it gives them."""

from dataclasses import dataclass
from typing import Any

from rasa_topid.intents.examples import Entity

ATTRIBUTES = ("role", "group")


@dataclass(frozen=True)
class MarkedEntity(Entity):
    """Use it in an `Example` in place of `Entity`, to teach a role or a group."""

    role: str | None = None
    group: str | None = None


@dataclass(frozen=True, kw_only=True)
class FoundEntity(MarkedEntity):
    text: str
    """As it was typed."""
    value: str
    """The text, or the value of which it is a synonym."""
    confidence: float
    role_confidence: float | None = None
    group_confidence: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Under Rasa's keys."""
        found = {"entity": self.name, "start": self.start, "end": self.end, "value": self.value}
        found["confidence_entity"] = self.confidence
        if self.role:
            found |= {"role": self.role, "confidence_role": self.role_confidence}
        if self.group:
            found |= {"group": self.group, "confidence_group": self.group_confidence}
        return found
