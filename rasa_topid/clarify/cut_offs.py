"""Cut-offs for asking and for falling back, fitted to a bot's held-out examples."""

import math
from dataclasses import dataclass

import numpy as np

DEFAULT_ASK_RATE = 0.2
DEFAULT_ERROR_RATE = 0.01
DEFAULT_LOST_RATE = 0.03
# Under default settings a cut-off stays in these ranges. The lower ends keep a well-separated bot from
# spending its budget on plain messages. The upper ends keep a few odd examples from silencing a small one.
_RISK_RANGE = (0.12, 0.6)
_OFF_TOPIC_RANGE = (0.5, 0.85)
# A message that is more likely wrong than right is worth a question, however few errors are left.
_EVEN_ODDS = 0.5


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
    """The risk above which to ask. A limit that is set overrules a default; of two, `max_ask_rate` holds."""
    asked, wrong, _ = outcomes.if_trusted.T
    asked_in_doubt, wrong_in_doubt, _ = outcomes.if_doubted.T
    count = len(outcomes.risks)

    allowed = _allowed(DEFAULT_ERROR_RATE if max_error_rate is None else max_error_rate, count)
    avoidable = np.sort(outcomes.risks[wrong & ~wrong_in_doubt])
    spare = max(allowed - wrong_in_doubt.sum(), 0)
    cut_off = min(np.nextafter(avoidable[spare], -1), _EVEN_ODDS) if spare < len(avoidable) else _EVEN_ODDS

    optional = outcomes.risks[asked_in_doubt & ~asked]
    if max_error_rate is None:
        # Few examples cannot show that errors are rare, so they do not earn the right to ask less.
        cut_off = max(cut_off if count * DEFAULT_ERROR_RATE >= 5 else 0, _RISK_RANGE[0])
    if max_ask_rate is not None:
        budget = _allowed(max_ask_rate, count) - asked.sum()
        return max(cut_off, _exceeded_by(optional, budget)) if max_ask_rate else 1.0
    if max_error_rate is None:
        budget = _allowed(DEFAULT_ASK_RATE, count) - asked.sum()
        return max(cut_off, min(_exceeded_by(optional, budget), _RISK_RANGE[1]))
    return float(cut_off)


def fit_lost_cut_off(
    off_topic: np.ndarray, *, max_lost_rate: float | None, max_ask_rate: float | None
) -> float:
    """The chance of being off topic above which to fall back."""
    count = len(off_topic)
    if max_lost_rate is not None:
        return _exceeded_by(off_topic, _allowed(max_lost_rate, count))
    rate = min(DEFAULT_LOST_RATE, 1 if max_ask_rate is None else max_ask_rate)
    return float(np.clip(_exceeded_by(off_topic, round(rate * count)), *_OFF_TOPIC_RANGE))


def _allowed(rate: float, count: int) -> int:
    """How many of `count` held-out examples may fail, if the next message's chance is to be at most `rate`.

    This is the conformal rule: the next message counts as one more failure.
    """
    return max(math.floor(rate * (count + 1)) - 1, 0)


def _exceeded_by(scores: np.ndarray, count: int) -> float:
    """The lowest cut-off that at most `count` scores exceed."""
    return float(np.sort(scores)[::-1][max(count, 0)]) if max(count, 0) < len(scores) else 0.0
