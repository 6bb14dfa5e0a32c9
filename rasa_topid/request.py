"""One thing that a user has asked for, as plain data that can wait in a conversation's state."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rasa_topid.message import Message

Assessment = dict[str, Any]
"""A verdict as JSON: Rasa's parse data holds it under `clarification`. docs/components.md lists its keys."""
EntityData = dict[str, Any]
"""An entity in Rasa's shape: `entity` and `value`, with `start` and `end` if it stands in the text."""


@dataclass(frozen=True)
class Request:
    """A message, or the part of one that makes a single request."""

    text: str
    entities: list[EntityData]
    assessment: Assessment
    source: float = 0
    """Tells its message from the others in the conversation."""
    span: tuple[int, int] | None = None
    """Its place in that message, if it is only a part."""
    message: "Message | None" = field(default=None, compare=False, repr=False)
    """The analysis of `text`, if this process has made one. It is not stored."""

    @property
    def kind(self) -> str:
        return str(self.assessment["kind"])

    @property
    def intent(self) -> str | None:
        """The intent, once the bot is sure of it. A sub-intent has its full name, `faq/hours`."""
        candidates = self.assessment.get("candidates")
        return candidates[0]["intent"] if candidates and self.kind == "sure" else None

    @property
    def reason(self) -> str | None:
        """Why it is declined: "unmet", "no_request", "ruled_out", "wait", "crime" or "crisis"."""
        return self.assessment.get("reason")

    def part(self, assessment: Assessment) -> "Request":
        """One of the assessment's `parts`, with its own text and entities."""
        start, end = map(int, assessment["span"])  # DynamoDB returns every number as a float
        own = [_moved(entity, start, end) for entity in self.entities if _starts_in(entity, start, end)]
        shared = [e for e in self.entities if _starts_in(e, *assessment.get("object_span", (0, 0)))]
        rest = {key: value for key, value in assessment.items() if key not in ("span", "object_span")}
        text = assessment.get("payload", self.text[start:end])
        return Request(text, _merged(map(unplaced, shared), own), rest, self.source, (start, end))

    def meaning(self, intent: str, *, is_chosen: bool) -> "Request":
        """As if it had plainly said `intent`. `is_chosen`: the user has picked that from what was offered."""
        assessment = {"kind": "sure", "candidates": [{"intent": intent, "confidence": 1.0}]}
        return replace(self, assessment=assessment | ({"chosen": True} if is_chosen else {}))

    def adding(self, entities: Iterable[EntityData]) -> "Request":
        """With entities from another text. They replace its own of the same type, role and group."""
        return replace(self, entities=_merged(self.entities, map(unplaced, entities)))

    def to_dict(self) -> dict[str, Any]:
        data = {name: value for name, value in vars(self).items() if name != "message"}
        return data | {"span": self.span and list(self.span)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Request":
        span = data["span"] and (int(data["span"][0]), int(data["span"][1]))
        return cls(data["text"], list(data["entities"]), dict(data["assessment"]), data["source"], span)


def span_of(entity: EntityData) -> tuple[int, int] | None:
    """None for an entity that came from a button or from another text."""
    return None if entity.get("start") is None else (int(entity["start"]), int(entity["end"]))


def kind_of(entity: EntityData) -> tuple[Any, ...]:
    """Entities of one kind would fill the same slot."""
    return entity["entity"], entity.get("role"), entity.get("group")


def unplaced(entity: EntityData) -> EntityData:
    """The entity without offsets, which would point into the wrong text."""
    return {key: value for key, value in entity.items() if key not in ("start", "end")}


def _starts_in(entity: EntityData, start: int, end: int) -> bool:
    span = span_of(entity)
    return start <= span[0] < end if span else start < end


def _moved(entity: EntityData, start: int, end: int) -> EntityData:
    span = span_of(entity)
    return entity | {"start": span[0] - start, "end": min(span[1], end) - start} if span else entity


def _merged(earlier: Iterable[EntityData], later: Iterable[EntityData]) -> list[EntityData]:
    later = list(later)
    replaced = set(map(kind_of, later))
    return [entity for entity in earlier if kind_of(entity) not in replaced] + later
