"""One way to say what an intent is for, already turned round to face the customer."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Description:
    """An action ("open a savings account"), a topic ("a card that isn't working"), a clause ("how long a
    transfer takes") or, where no rule applied, a phrase quoted from the examples.

    A clause and a phrase are all `tail`.
    """

    kind: Literal["action", "topic", "clause", "phrase"]
    verb: str = ""
    gerund: str = ""
    """That of `verb`, or of `usual_verb`."""
    determiner: str = ""
    modifier: str = ""
    head: str = ""
    tail: str = ""
    plural: bool = False
    is_problem: bool = False
    usual_verb: str = ""
    """What one does with a topic, if that goes without saying: "check", for "your balance"."""
    role: str = ""
    """The question that the tail answers: "Where", "When", "How" or "To whom"."""
    verb_hypernyms: str = ""
    modifier_hypernyms: str = ""
    """Words with spaces between, nearest first."""

    @property
    def thing(self) -> str:
        return spaced(self.determiner, self.modifier, self.head)

    @property
    def text(self) -> str:
        return spaced(self.verb, self.thing, self.tail)

    @property
    def as_action(self) -> "Description":
        return replace(self, kind="action", verb=self.usual_verb) if self.usual_verb else self

    @property
    def label(self) -> str:
        words = self.text
        if self.kind == "topic" and self.determiner in ("a", "an", "the"):
            words = spaced(self.modifier, self.head, self.tail)
        return words[:1].upper() + words[1:]


def spaced(*parts: str) -> str:
    return " ".join(filter(None, parts))
