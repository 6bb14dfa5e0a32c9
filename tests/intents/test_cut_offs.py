"""The promises of the options, on many simulated bots whose messages are like their examples."""

import numpy as np
import pytest

from rasa_topid.intents.cut_offs import Outcomes, fit_futility_cut_off, fit_risk_cut_off


def draw(rng, count):
    risks = rng.beta(0.6, 1.5, count)
    is_wrong, never = rng.random(count) < risks / 2, np.zeros(count, bool)
    return Outcomes(
        risks, np.column_stack([never, is_wrong, ~is_wrong]), np.column_stack([~never, never, ~never])
    )


def mean_rates(count, **limits):
    rng = np.random.default_rng(0)
    later = draw(rng, 30_000)
    cut_offs = [fit_risk_cut_off(draw(rng, count), **limits) for _ in range(300)]
    rates = [later.rates(later.risks > cut_off) for cut_off in cut_offs]
    return np.mean([r.asked for r in rates]), np.mean([r.wrong for r in rates])


@pytest.mark.parametrize("count", [40, 400])
def test_later_messages_are_asked_about_no_more_often_than_allowed(count):
    asked, _ = mean_rates(count, max_ask_rate=0.2, max_error_rate=None)
    assert 0.17 < asked < 0.21


@pytest.mark.parametrize("count", [40, 400])
def test_later_messages_go_wrong_no_more_often_than_allowed(count):
    _, wrong = mean_rates(count, max_ask_rate=None, max_error_rate=0.05)
    assert 0.035 < wrong < 0.055


def test_the_ask_rate_holds_when_both_limits_cannot():
    asked, wrong = mean_rates(400, max_ask_rate=0.1, max_error_rate=0.01)
    assert asked < 0.11
    assert wrong > 0.01


def test_the_lost_rate_is_kept():
    scores = np.random.default_rng(0).random(999)
    assert (scores > fit_futility_cut_off(scores, max_lost_rate=0.05, max_ask_rate=None)).sum() == 49
