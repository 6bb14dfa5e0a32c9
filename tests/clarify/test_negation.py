import pytest

from rasa_topid.clarify.negation import learn_refusals, refuses, rules_out


@pytest.mark.parametrize(
    "text",
    [
        "don't block my card",
        "Please do not send it",
        "actually, I don’t want to close my account",
        "I'm not trying to pay a bill",
        "no need to call me",
        "could you not charge me",
    ],
)
def test_a_request_is_ruled_out(text):
    assert rules_out(text)


@pytest.mark.parametrize(
    "text",
    [
        "block my card",
        "I don't recognise this payment",
        "don't know my PIN",
        "never received my card",
        "don't let me forget the milk",
        "I don't want this card any more",
        "",
    ],
)
def test_a_report_or_a_request_rules_nothing_out(text):
    assert not rules_out(text)


def test_an_intent_that_is_worded_as_a_refusal_can_still_be_refused():
    words = learn_refusals(["I don't want these emails", "unsubscribe me"])
    assert not refuses("I don't want your newsletter", words)
    assert refuses("don't unsubscribe me", words)
