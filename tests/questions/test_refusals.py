import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.questions.refusals import name_unmet
from rasa_topid.questions.wording import Wording
from rasa_topid.open_intents.model import OpenIntent


def named(text, *pairs, **phrases):
    spans = [[(text.index(words), text.index(words) + len(words)) for words in pair] for pair in pairs]
    intents = [OpenIntent(*pair, *places, 0.9) for pair, places in zip(pairs, spans, strict=True)]
    return name_unmet(intents, Wording(phrases=phrases), text=text, part=True)


@pytest.mark.parametrize(
    ("text", "action", "thing", "words"),
    [
        ("I would like to reserve a seat", "reserve", "seat", "reserve a seat"),
        ("Cancel my gym membership", "Cancel", "gym membership", "cancel your gym membership"),
        ("can I apply for a visa", "apply", "visa", "apply for a visa"),
        ("order umbrella", "order", "umbrella", "order an umbrella"),
        ("buy a nice umbrella", "buy", "umbrella", "buy an umbrella"),
        ("buy insurance", "buy", "insurance", "buy insurance"),
        ("help with booking flights", "booking", "flights", "book flights"),
        ("I need a lawyer", "need", "lawyer", "get a lawyer"),
        ("show me the menu", "show", "menu", "see the menu"),
        ("tell me a joke", "tell", "joke", "with a joke"),
        ("RESET MY ROUTER", "RESET", "ROUTER", "reset your router"),
        ("install Ubuntu", "install", "Ubuntu", "install Ubuntu"),
    ],
)
def test_a_request_is_turned_round_with_its_article(text, action, thing, words):
    assert named(text, (action, thing)) == f"I can't help you {words} yet."


def test_two_requests_are_both_named():
    text = "reserve a seat and request a special meal"
    assert named(text, ("reserve", "seat"), ("request", "special meal")) == (
        "I can't help you reserve a seat or request a special meal yet."
    )


@pytest.mark.parametrize("thing", ["<!channel>", "@here", "*all*", "example.com", "card 41111111", "{x}"])
def test_mentions_links_markup_and_long_numbers_are_not_echoed(thing):
    assert named(f"notify {thing}", ("notify", thing)) == Wording().phrases.unmet_part_unnamed


def test_part_of_an_address_is_not_taken_for_a_thing():
    text = "I want to email <mailto:jo@example.com|jo@example.com>"
    assert named(text, ("email", "mailto")) == Wording().phrases.unmet_part_unnamed


@pytest.mark.parametrize(
    ("text", "action", "thing"),
    [
        ("I want to hurt myself", "hurt", "myself"),
        ("save my password hunter2", "save", "password hunter2"),
        ("sign me up for yoga", "sign", "yoga"),
        ("remind me to water plants", "remind", "water plants"),
    ],
)
def test_what_two_words_would_garble_or_expose_is_not_named(text, action, thing):
    assert named(text, (action, thing)) == Wording().phrases.unmet_part_unnamed


def test_a_builder_who_reworded_only_the_plain_phrase_gets_that_one():
    assert named("buy milk", ("buy", "milk"), unmet_part_unnamed="Das geht nicht.") == "Das geht nicht."


@given(st.text(), st.text())
def test_any_words_give_a_sentence_that_is_safe_to_send(action, thing):
    assert not set(named(f"{action} {thing}", (action, thing))) & set("<>&*_`~@{}\n")
