"""What each way of answering a message is expected to cost. The bot takes the cheapest."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

MAX_OPTIONS = 4
"""With the exit, five buttons: Rasa's Slack channel drops them all when there are more."""

# In units of the user's patience. They were set on model-written bots that the encoder never saw.
WRONG_ACTION = 2.8
WRONG_INFORMATION = 1.9
WRONG_REFUSAL = 3.8
QUESTION = 0.5
FURTHER_OPTION = 0.09
NO_RIGHT_OPTION = 1.1
"""On top of the question's own cost."""
_LEAST_TO_RUN = 0.5
"""What is more likely wrong than right is never the cheapest answer, however poor the others are."""


@dataclass(frozen=True)
class Costs:
    run: float
    ask: float
    decline: float
    options: int
    """How many options the cheapest question has."""

    @classmethod
    def of(cls, best: float, options: Sequence[float], unknown: float, *, changes_something: bool) -> "Costs":
        """From the chances of the best intent, of those that can be offered, likeliest first, and of none."""
        questions = [
            QUESTION + further * FURTHER_OPTION + (1 - covered) * NO_RIGHT_OPTION
            for further, covered in enumerate(accumulate(options[:MAX_OPTIONS]))
        ]
        run = (1 - best) * (WRONG_ACTION if changes_something else WRONG_INFORMATION)
        if best < _LEAST_TO_RUN:
            run = max(run, 2 * min(questions, default=WRONG_REFUSAL))
        if not questions:
            return cls(run, run, best * WRONG_REFUSAL, options=0)
        return cls(run, min(questions), (1 - unknown) * WRONG_REFUSAL, questions.index(min(questions)) + 1)

    @property
    def risk(self) -> float:
        """From 0 to 1. Above a half, asking is cheaper than running."""
        return self.run / (self.run + self.ask + 1e-9)

    @property
    def futility(self) -> float:
        """From 0 to 1. Above a half, declining is cheaper than both."""
        trying = min(self.run, self.ask)
        return trying / (trying + self.decline + 1e-9)
