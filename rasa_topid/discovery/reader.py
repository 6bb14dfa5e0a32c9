"""Messages as a report shows them: masked, with their requests and the attention on each word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from rasa_topid.discovery.export import one_line, printable
from rasa_topid.discovery.masking import mask
from rasa_topid.encoder import CustomEncoder
from rasa_topid.message import Analyser, Message
from rasa_topid.parallel import map_in_threads

Item = TypeVar("Item")
Result = TypeVar("Result")

READ_CHARACTERS = 1000
"""A longer message is grouped, named and shown by its start."""


@dataclass(frozen=True)
class Piece:
    """A stretch of a message. Its role is "action", "object" or empty."""

    text: str
    role: str
    attention: float


class Reader:
    def __init__(self, analyser: Analyser, *, masks: bool = True) -> None:
        self.analyser = analyser
        self.masks = masks

    def analyse(self, text: str) -> Message:
        return self.analyser.analyse(text[:READ_CHARACTERS])

    def masked(self, text: str) -> str:
        """All of the text, with its secrets hidden unless masking is off."""
        return mask(text) if self.masks else text

    def shown(self, text: str) -> str:
        """The text's start, masked and on one line."""
        return one_line(self._start(text)) + "…" * (len(text) > READ_CHARACTERS)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
        """The function's results, on every core, with a progress bar if standard error is a terminal."""
        # A custom encoder cannot be shared between threads.
        is_custom = isinstance(self.analyser.encoder, CustomEncoder)
        results = map(function, items) if is_custom else map_in_threads(function, items)
        console = Console(stderr=True)
        return list(
            track(
                results, label, len(items), console=console, transient=True, disable=not console.is_terminal
            )
        )

    def pieces(self, text: str) -> list[Piece]:
        """The message as shown, cut wherever its role or its attention changes."""
        reading = self.analyse(text).reading
        shown = printable(self._start(text))
        roles, weights = [""] * len(shown), [0.0] * len(shown)
        for intent in reading.intents:
            for role, (start, end) in (("object", intent.object_span), ("action", intent.action_span)):
                roles[start:end] = [role] * (end - start)
        for word, weight in reading.attention():
            weights[word.start : word.end] = [weight] * (word.end - word.start)
        runs = groupby(zip(shown, roles, weights, strict=True), key=lambda letter: letter[1:])
        pieces = [Piece("".join(letter[0] for letter in run), *marks) for marks, run in runs]
        return pieces + [Piece("…", "", 0)] * (len(text) > len(shown))

    def _start(self, text: str) -> str:
        return masked_start(text) if self.masks else text[:READ_CHARACTERS]


def masked_start(text: str) -> str:
    # Masked before it is cut: part of a number would no longer look like one.
    return mask(text[: 2 * READ_CHARACTERS])[:READ_CHARACTERS]
