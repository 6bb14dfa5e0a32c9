"""Where a message could divide into requests, and what each side would say if it stood alone."""

import re
from dataclasses import dataclass

from rasa_topid.open_intents.model import OpenIntent, Reading

Span = tuple[int, int]

_ADDING = r"also|then|plus|after that|afterwards|as well as|additionally|in addition|by the way|btw"
_LINKING = rf"and|&|oh and|{_ADDING}"
_BUT_NOT = r"but (?:please |I )?do ?n[o'’]?t\s"
_JOINT = re.compile(
    rf"(?<=\S)(?:(?P<stop>[.;!?]+\s+|[ \t]*\n\s*)|(?P<comma>,\s+)|\s+(?=(?:{_LINKING}),?\s|{_BUT_NOT}))"
    rf"(?P<words>(?:(?:{_LINKING}|but|just),?\s+)*)(?=\S)",
    re.IGNORECASE,
)
_LINKS = re.compile(rf"(?<!\w)(?:{_LINKING})(?!\w)", re.IGNORECASE)
_ADDS = re.compile(rf"\b(?:{_ADDING})\b", re.IGNORECASE)
_ADDS_INSIDE = re.compile(r"^(?:\S+\s+){1,3}also\b|\b(?:too|as well)\W*$", re.IGNORECASE)
_ASKS = re.compile(
    r"(?:please|what|when|where|which|who|why|how|can|could|would|will|do|does|did|is|are|am|should|may)\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:ones?|it|them)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|them|they|that|this|those|these|one|there|now|still|yet)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Joint:
    """The words or marks between two clauses: `text[start:end]`."""

    start: int
    end: int
    is_stop: bool
    is_linked: bool
    """By "and" or the like, not by punctuation alone."""
    adds: bool
    """It announces one more thing: "also", "and then"."""


@dataclass(frozen=True)
class Clause:
    span: Span
    text: str
    standalone: str
    """The text with the action or object that it shares with a neighbour filled in."""
    has_verb: bool
    action: str | None = None
    """What TOP-ID finds that it asks to have done."""
    borrows: bool = False

    @property
    def asks(self) -> bool:
        return bool(self.action) or bool(_ASKS.match(self.text))

    @property
    def points_back(self) -> bool:
        return bool(_POINTS_BACK.search(self.standalone))


def find_joints(text: str) -> list[Joint]:
    return [
        Joint(
            match.start(),
            match.end(),
            is_stop=bool(match["stop"]),
            is_linked=bool(_LINKS.search(match["words"])),
            adds=bool(_ADDS.search(match["words"]) or _ADDS_INSIDE.search(text[match.end() :])),
        )
        for match in _JOINT.finditer(text)
    ]


def read_clause(text: str, span: Span, reading: Reading) -> Clause:
    start, end = span
    own = text[start:end]
    has_verb = any(word.word_class in ("VERB", "AUX") for word in reading.words if start <= word.start < end)
    earlier = [intent for intent in reading.intents if intent.object_span[1] <= start]
    if first := next((intent for intent in reading.intents if start <= intent.action_span[0] < end), None):
        if first.object_span[0] >= end:  # "block" and replace my card
            return Clause(span, own, f"{own} {first.object}", True, first.action, borrows=True)
        pronoun = _PRONOUN.search(text, first.action_span[1], end)
        if earlier and pronoun and not _names_a_thing(reading, start, pronoun.start()):  # order a new "one"
            head = earlier[-1].object.split()[-1]
            filled = text[start : pronoun.start()] + head + text[pronoun.end() : end]
            return Clause(span, own, filled, True, first.action)
        return Clause(span, own, own, True, first.action)
    if (
        earlier
        and not has_verb
        and _names_a_thing(reading, start, end)
        and _follows(text, earlier[-1], start)
    ):
        # change my address and "my number"
        return Clause(span, own, f"{earlier[-1].action} {own}", False, earlier[-1].action, borrows=True)
    return Clause(span, own, own, has_verb)


def _names_a_thing(reading: Reading, start: int, end: int) -> bool:
    return any(word.word_class in ("NOUN", "PROPN") for word in reading.words if start <= word.start < end)


def _follows(text: str, intent: OpenIntent, start: int) -> bool:
    """Whether a clause that begins at `start` could be the next item after the intent's object."""
    joint = _JOINT.match(text, intent.object_span[1])
    return joint is not None and not joint["stop"] and joint.end() == start
