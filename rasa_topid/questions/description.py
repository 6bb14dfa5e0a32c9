"""One way to say what an intent is for."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Description:
    """A button's label and, where its grammar is sure, the same words as the bot would say them.

    An action is "open" "a" "savings" "account". A clause has the same parts, after "how to". A topic has no
    verb. A quote has only its label, which is shown in quotation marks.
    """

    label: str
    """In the customer's voice: "Close my account"."""
    kind: Literal["action", "clause", "topic", "quote"] = "quote"
    verb: str = ""
    determiner: str = ""
    modifier: str = ""
    head: str = ""
    tail: str = ""
    is_plural: bool = False
    in_full: str = ""
    """What to quote in the question, where the label had to be shortened to fit a button."""

    @property
    def thing(self) -> str:
        return spaced(self.determiner, self.modifier, self.head)

    @property
    def text(self) -> str:
        """In the bot's voice: "close your account"."""
        return spaced("how to" * (self.kind == "clause"), self.verb, self.thing, self.tail)


def spaced(*parts: str) -> str:
    return " ".join(filter(None, parts))
