"""Cut-offs that keep to the rates which a builder has set, fitted to the bot's held-out examples."""

import math
from dataclasses import dataclass

import numpy as np

BREAK_EVEN = 0.5
"""The cut-off at which the cheapest answer is taken."""
_NEGLIGIBLE_RISK = 0.02
"""A budget of questions is not spent below this."""


@dataclass(frozen=True)
class Rates:
    """Shares of clear messages: interrupted, run in the wrong flow unasked, and reaching their intent."""

    asked: float
    wrong: float
    reached: float


@dataclass(frozen=True)
class Outcomes:
    """What comes of each held-out example. Columns are as in `Rates`, and a fall-back counts as asked."""

    risks: np.ndarray
    if_trusted: np.ndarray
    if_doubted: np.ndarray

    def rates(self, is_doubted: np.ndarray) -> Rates:
        chosen = np.where(is_doubted[:, None], self.if_doubted, self.if_trusted)
        return Rates(*(chosen.sum(axis=0) / max(len(chosen), 1)).tolist())


def fit_risk_cut_off(
    outcomes: Outcomes, *, max_error_rate: float | None, max_ask_rate: float | None
) -> float:
    """The risk above which to ask. Of two limits that cannot both be met, `max_ask_rate` holds."""
    asked, wrong, _ = outcomes.if_trusted.T
    asked_in_doubt, wrong_in_doubt, _ = outcomes.if_doubted.T
    count = len(outcomes.risks)

    def asking_at_most(rate: float) -> float:
        return _exceeded_by(outcomes.risks[asked_in_doubt & ~asked], _allowed(rate, count) - asked.sum())

    if max_error_rate is not None:
        avoidable = np.sort(outcomes.risks[wrong & ~wrong_in_doubt])
        spare = max(_allowed(max_error_rate, count) - wrong_in_doubt.sum(), 0)
        # Clear examples say nothing of vague messages, so few errors are no reason to stop asking.
        cut_off = float(np.nextafter(avoidable[spare:].min(initial=BREAK_EVEN), -1))
    else:
        cut_off = _NEGLIGIBLE_RISK
    if max_ask_rate is None:
        return cut_off
    return max(cut_off, asking_at_most(max_ask_rate)) if max_ask_rate else 1.0


def fit_futility_cut_off(
    futilities: np.ndarray, *, max_lost_rate: float | None, max_ask_rate: float | None
) -> float:
    """The futility above which to decline. A refusal interrupts too, so `max_ask_rate` bounds it."""
    if max_lost_rate is not None:
        return _exceeded_by(futilities, _allowed(max_lost_rate, len(futilities)))
    if not max_ask_rate:
        return BREAK_EVEN
    return max(BREAK_EVEN, _exceeded_by(futilities, _allowed(max_ask_rate, len(futilities))))


def _allowed(rate: float, count: int) -> int:
    """How many of `count` held-out examples may fail, if the next message's chance is to be at most `rate`.

    This is the conformal rule: the next message counts as one more failure.
    """
    return max(math.floor(rate * (count + 1)) - 1, 0)


def _exceeded_by(scores: np.ndarray, count: int) -> float:
    """The lowest cut-off that at most `count` scores exceed."""
    return float(np.sort(scores)[::-1][max(count, 0)]) if max(count, 0) < len(scores) else 0.0
