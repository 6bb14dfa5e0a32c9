import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.judge import Verdict
from rasa_topid.message import Analyser
from rasa_topid.open_intents.model import OpenIntent
from rasa_topid.questions.refusals import after_neither, refusal
from rasa_topid.questions.wording import Phrases, Wording
from tests.questions.shop import ask

UNNAMED = Phrases().unmet_part_unnamed


def refused(text, *pairs, reason="unmet", is_part=True, **phrases):
    spans = [[(text.index(words), text.index(words) + len(words)) for words in pair] for pair in pairs]
    unmet = tuple(OpenIntent(*pair, *places, 0.9) for pair, places in zip(pairs, spans, strict=True))
    verdict = Verdict("decline", Analyser.default().analyse(text).whole, (), reason=reason, unmet=unmet)
    return refusal(verdict, Wording(phrases=phrases), is_part=is_part)


@pytest.mark.parametrize(
    ("text", "action", "thing", "words"),
    [
        ("I would like to reserve a seat", "reserve", "seat", "reserve a seat"),
        ("Cancel my gym membership", "Cancel", "gym membership", "cancel your gym membership"),
        ("can I apply for a visa", "apply", "visa", "apply for a visa"),
        ("buy a nice umbrella tomorrow", "buy", "umbrella", "buy a nice umbrella"),
        ("buy insurance", "buy", "insurance", "buy insurance"),
        ("help with booking flights", "booking", "flights", "book flights"),
        ("turn off the heating", "turn off", "heating", "turn off the heating"),
        ("I need a lawyer", "need", "lawyer", "get a lawyer"),
        ("show me the menu", "show", "menu", "see the menu"),
        ("tell me a joke", "tell", "joke", "with a joke"),
        ("RESET MY ROUTER", "RESET", "ROUTER", "reset your router"),
        ("install Ubuntu", "install", "Ubuntu", "install Ubuntu"),
    ],
)
def test_a_request_is_said_back_in_the_customers_own_words(text, action, thing, words):
    assert refused(text, (action, thing)) == f"I can't help you {words}."


def test_two_requests_are_both_named():
    text = "reserve a seat and request a special meal"
    assert refused(text, ("reserve", "seat"), ("request", "special meal"), is_part=False) == (
        "I can't help you reserve a seat or request a special meal. Is there anything else I can do for you?"
    )


@pytest.mark.parametrize(
    ("text", "action", "thing"),
    [
        ("notify <!channel>", "notify", "channel"),
        ("notify @here", "notify", "here"),
        ("open the *orders*", "open", "orders"),
        ("I want to visit example.com", "visit", "example"),
        ("I want to email <mailto:jo@example.com|jo@example.com>", "email", "mailto"),
        ("cancel my card 41111111", "cancel", "card 41111111"),
        ("save my password sunshine", "save", "password sunshine"),
        ("cancel my fucking order", "cancel", "order"),
        ("I want to hurt myself", "hurt", "myself"),
        ("I want to end my life", "end", "life"),
        ("help me forge a passport", "forge", "passport"),
    ],
)
def test_what_would_expose_or_offend_is_never_echoed(text, action, thing):
    assert refused(text, (action, thing)) == UNNAMED


@pytest.mark.parametrize(
    ("text", "action", "thing"),
    [
        ("sign me up for yoga", "sign", "yoga"),
        ("remind me to water plants", "remind", "water plants"),
        ("turn the heating off", "turn", "heating"),
        ("I want to get a copy of my lease", "get", "copy"),
        ("cancel my card insurance", "cancel", "card"),
        ("cancle my subscription", "cancle", "subscription"),
        ("cancel my subscirption", "cancel", "subscirption"),
        ("order umbrella", "order", "umbrella"),
        ("recommend a film", "recommend", "film"),
    ],
)
def test_what_would_come_out_garbled_or_cut_short_is_not_named(text, action, thing):
    assert refused(text, (action, thing)) == UNNAMED


@pytest.mark.parametrize("is_part", [False, True])
@pytest.mark.parametrize("reason", ["crisis", "crime", "ruled_out", "wait"])
def test_other_declines_have_their_own_line_with_no_echo(reason, is_part):
    said = refused("buy a rope", ("buy", "rope"), reason=reason, is_part=is_part)
    assert said == getattr(Phrases(), reason)
    assert refused("buy a rope", reason=reason, **{reason: "Call {{us}}."}) == "Call {us}."


def test_the_crisis_line_points_to_help_and_offers_no_menu():
    assert "emergency" in Phrases().crisis
    assert "?" not in Phrases().crisis


def test_no_phrase_promises_a_feature():
    assert not [phrase for _, phrase in Phrases() if " yet" in phrase]


def test_a_builder_who_reworded_only_the_plain_phrase_gets_that_one():
    assert refused("buy milk", ("buy", "milk"), unmet_part_unnamed="Das geht nicht.") == "Das geht nicht."


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("I want to open a pension account", "I can't help you open a pension account."),
        ("I want to open an account", Phrases().rephrase),
        ("I want to manage my account", Phrases().rephrase),
        ("account", Phrases().rephrase),
    ],
)
def test_after_neither_a_request_is_named_unless_the_options_would_have_served_it(text, said):
    question = ask(text, "open_savings_account open_checking_account")
    assert after_neither(Analyser.default().analyse(text), question, Wording()).startswith(said)


@settings(deadline=None, derandomize=True)
@given(st.sampled_from(["buy", "show me"]) | st.text(), st.text())
def test_any_words_give_a_sentence_that_is_safe_to_send(action, thing):
    assert not set(refused(f"{action} my {thing}", (action, thing))) & set("<>*_`~@{}\n")
