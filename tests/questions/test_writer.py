import re
from itertools import combinations

import pytest

from rasa_topid.errors import TopidError
from rasa_topid.questions.question import Question
from rasa_topid.questions.wording import Phrases, Wording
from rasa_topid.questions.writer import QuestionWriter
from tests.questions.shop import TEXTS, ask, fit, writer

COMPOSED = """
I want to open an account | open_savings_account open_checking_account
Would you like to open a savings account or a checking account?

I want to open an account | open_business_account open_savings_account open_checking_account
Which type of account would you like to open: business, savings or checking?

order a shirt | order_red_shirt order_blue_shirt
Which color shirt would you like to order: red or blue?

I need to change it | pin_change change_address
Would you like to change your PIN or your address?

stop my account | freeze_account close_account
Would you like to freeze your account or close it?

change the volume | increase_volume decrease_volume
How would you like to change the volume: increase it or decrease it?

I want to pay | pay_by_card pay_by_cheque
How would you like to pay: by card or by cheque?

money | balance faq/ask_exchange_rate
Are you asking about your balance or the exchange rate?

my account | balance close_account
Would you like to close your account or ask about your balance?

change it | pin_change intent_17 change_address
Would you like to change your PIN, book a table or change your address?

the kettle | intent_20
Would you like to know how to descale the kettle?

help | intent_20 intent_17
Would you like to book a table or find out how to descale your kettle?
"""


@pytest.mark.parametrize("case", COMPOSED.strip().split("\n\n"))
def test_options_are_combined_by_what_they_share(case):
    message, intents, question = re.split(r" \| |\n", case)
    asked = ask(message, intents)
    assert (asked.text, asked.source) == (question, "generated")
    assert sorted(option.intent for option in asked.options) == sorted(intents.split())


@pytest.mark.parametrize(
    ("intents", "question"),
    [
        ("card_not_working", 'Do you mean "My card isn\'t working"?'),
        ("intent_18 intent_19", 'Do you mean "How long does delivery take?" or "Where can I park?"'),
        ("balance intent_19", 'Do you mean "My balance" or "Where can I park?"'),
        ("intent_19 intent_17", 'Would you like to book a table, or do you mean "Where can I park?"'),
    ],
)
def test_what_cannot_surely_be_composed_is_quoted_whole(intents, question):
    asked = ask("help", intents)
    assert (asked.text, asked.source) == (question, "template")


def test_buttons_are_in_the_customers_voice_and_in_the_order_of_the_text():
    labels = [option.label for option in ask("my account", "intent_19 balance close_account").options]
    assert labels == ["Close my account", "My balance", "Where can I park?"]


def test_no_internal_name_or_detail_of_one_example_is_shown():
    for pair in combinations(TEXTS, 2):
        asked = ask("help", " ".join(pair))
        shown = writer().explain(asked, Wording())
        assert not re.search(r"[_/\d]|intent|faq|priya|omar|amir|oslo|elm", shown, re.IGNORECASE)
        assert asked.options[0].label != asked.options[1].label


def test_options_that_differ_only_in_direction_keep_it():
    frames = "move money from my {0} to my {1}|send 50 from {0} to {1}|I want to move money from {0} to {1}"
    fitted = fit({"a1": frames.format("wallet", "bank"), "a2": frames.format("bank", "wallet")})
    asked = ask("move money", "a1 a2", fitted)
    assert asked.text == (
        "Would you like to move money from your wallet to your bank or from your bank to your wallet?"
    )
    assert asked.options[1].label == "Move money from my bank to my wallet"


def test_a_builders_label_is_quoted_and_changes_no_other_option():
    plain = ask("account", "open_savings_account close_account")
    asked = ask("account", "open_savings_account close_account", labels={"close_account": "Leave {us}"})
    assert asked.text == 'Would you like to open a savings account, or do you mean "Leave {us}"?'
    assert (asked.options[0], asked.options[1].label, asked.source) == (
        plain.options[0],
        "Leave {us}",
        "override",
    )


def test_a_builders_label_never_makes_two_buttons_alike():
    asked = ask("account", "freeze_account close_account", labels={"close_account": "Freeze my account"})
    assert len({option.label for option in asked.options}) == 2


def test_a_title_from_the_domain_is_the_button_unless_there_is_a_label():
    titles = {"intent_19": "🚗 Parking", "close_account": "Leave the bank"}
    asked = ask("help", "close_account intent_19", titles=titles)
    assert asked.text == 'Would you like to close your account, or do you mean "🚗 Parking"?'
    assert [option.label for option in asked.options] == ["Leave the bank", "🚗 Parking"]
    assert writer().label("intent_19", Wording(titles=titles, labels={"intent_19": "Cars"})) == "Cars"


@pytest.mark.parametrize(
    "title", ["Yes", "Yes, park it", "2", "Tell me more", "Click here", "Park at {site}", "x" * 76]
)
def test_a_title_that_cannot_stand_alone_is_not_used(title):
    assert writer().label("intent_19", Wording(titles={"intent_19": title})) == "Where can I park?"


def test_a_title_that_two_intents_share_is_used_for_neither():
    asked = ask("help", "intent_18 intent_19", titles={"intent_18": "Transport", "intent_19": "transport"})
    assert "ransport" not in asked.text


def test_a_builders_question_brings_its_own_order():
    fixed = [{"intents": ["close_account", "freeze_account"], "text": "For good, or for now?"}]
    asked = ask("stop my account", "freeze_account close_account", questions=fixed)
    assert asked.text == "For good, or for now?"
    assert [option.intent for option in asked.options] == ["close_account", "freeze_account"]


def test_the_frames_can_be_reworded():
    asked = ask("change", "pin_change change_address", phrases={"ask_action": "Shall we {options}?"})
    assert asked.text == "Shall we change your PIN or your address?"


def test_a_bot_in_another_language_is_asked_in_its_own_words():
    texts = {
        "open": "ich möchte ein Konto eröffnen|Konto eröffnen|bitte ein neues Konto eröffnen",
        "block": "ich möchte meine Karte sperren|Karte sperren|bitte sofort die Karte sperren",
        "agent": "talk to a human|I want to talk to a human",
    }
    phrases = {name: getattr(Phrases(), name) for name in Phrases().untranslated()}
    phrases |= {"ask_label": "Meinen Sie {options}?", "either": "{first} oder {last}"}
    asked = ask("bitte", "open block agent", fit(texts), phrases=phrases)
    assert asked.text == 'Meinen Sie "Konto eröffnen", "Karte sperren" oder "Talk to a human"?'


def test_an_intent_with_examples_in_two_scripts_is_labelled_in_the_messages():
    fitted = fit(
        {"pay": "बिल भरना है|मुझे बिल भरना है|pay my bill|I want to pay my bill", "park": TEXTS["intent_19"]}
    )
    assert ask("बिल", "pay", fitted).options[0].label == "बिल भरना है"
    assert ask("my bill", "pay", fitted).options[0].label == "Pay my bill"


def test_a_question_back_gets_an_example_of_each_option_and_the_question():
    asked = ask("account", "freeze_account close_account")
    heading, *lines, question = writer().explain(asked, Wording()).splitlines()
    assert (heading, question) == ("Here is an example of each:", asked.text)
    for line, option in zip(lines, asked.options, strict=True):
        label, example = re.fullmatch('(.+): "(.+)"', line).groups()
        assert label == option.label != example
        assert example.lower() in TEXTS[option.intent].lower().split("|")


def test_the_bot_says_what_it_can_do_by_its_best_taught_intents():
    said = writer().can_do(["intent_18", "close_account", "open_savings_account", "intent_17"], Wording())
    assert said.endswith('You could try "Open a savings account", "Close my account" or "Book a table".')
    assert writer().can_do([], Wording()) == Phrases().rephrase


def test_an_intent_without_examples_is_named_in_the_error():
    with pytest.raises(TopidError, match="'gone'"):
        ask("hello", "gone balance")


def test_a_saved_writer_asks_the_same(tmp_path):
    writer().save(tmp_path)
    asked = ask("account", "close_account open_savings_account intent_19")
    assert (
        ask("account", "close_account open_savings_account intent_19", QuestionWriter.load(tmp_path)) == asked
    )
    assert Question.from_dict(asked.to_dict()) == asked
