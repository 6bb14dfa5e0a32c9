import re
import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.questions.question import MAX_LABEL, Question
from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.questions.wording import Wording
from rasa_topid.encoder import Encoder
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.open_intents.model import OpenIntentModel
from tests.questions.phrasing_bot import EXAMPLES, TEXTS, writer


def ask(message, intents, fitted=None, **wording):
    return (fitted or writer()).ask(Encoder.default().encode(message), intents.split(), Wording(**wording))


def fit(texts):
    examples = [Example(text, intent) for intent, own in texts.items() for text in own]
    return QuestionWriter.fit(examples, Encoder.default(), OpenIntentModel.shipped())


COMBINED = """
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

it failed | card_not_working payment_declined
Are you asking about a card that isn't working or a declined payment?

my payment | cancel_transfer payment_declined
Would you like to cancel a transfer, or are you asking about a declined payment?

money | payment_declined check_balance faq/ask_exchange_rate
Would you like to check your balance or the exchange rate, or get help with a declined payment?

money | payment_declined cancel_transfer card_not_working
Are you asking about a declined payment, a card that isn't working or canceling a transfer?

change it | pin_change intent_17 change_address
Would you like to change your PIN or your address, or book a table?

my order | cancel_transfer intent_18
Would you like to cancel a transfer or find out how long delivery takes?

balance | check_balance
Would you like to check your balance?
"""


@pytest.mark.parametrize("case", COMBINED.strip().split("\n\n"))
def test_options_are_combined_by_what_they_share(case):
    message, intents, question = re.split(r" \| |\n", case)
    asked = ask(message, intents)
    assert (asked.text, asked.source) == (question, "generated")
    assert sorted(option.intent for option in asked.options) == sorted(intents.split())


def test_buttons_follow_the_order_of_the_text():
    asked = ask("change it", "pin_change intent_17 change_address")
    assert [option.label for option in asked.options] == [
        "Change your PIN",
        "Change your address",
        "Book a table",
    ]


NAMED = {
    "cant_login": ("Trouble logging in", "I can't log in|it won't let me log in|unable to sign in"),
    "no_signal": ("Having no signal", "I have no signal|my phone has no signal|no bars at home"),
    "shipping_cost": ("How much shipping costs", "how much is shipping|what does shipping cost|is it free"),
    "refund_timing": ("How long a refund takes", "how long does a refund take|is a refund quick"),
    "sim_activation": ("Activate your SIM", "activate my SIM|how do I activate my SIM|I got a new SIM"),
    "track_pkg": ("Track your package", "track my package|can I track my package|where is my package"),
    "taxi": ("Book a taxi", "book a taxi|I want to book a taxi|get me a taxi|call a cab"),
    "faq/side_effect": ("Side effects", "is there a side effect|will I get a side effect|is it safe"),
}


def test_names_are_said_as_people_say_them():
    fitted = fit({intent: texts.split("|") for intent, (_, texts) in NAMED.items()})
    labels = {intent: ask("hm", intent, fitted).options[0].label for intent in NAMED}
    assert labels == {intent: label for intent, (label, _) in NAMED.items()}


@pytest.mark.parametrize(
    ("intent", "question"),
    [
        ("intent_17", "Would you like to book a table?"),
        ("intent_18", "Would you like to know how long delivery takes?"),
        ("intent_19", "Would you like to know where you can park?"),
        ("intent_20", "Are you asking about a forgotten password?"),
    ],
)
def test_examples_describe_an_intent_whose_name_says_nothing(intent, question):
    assert ask("hm", intent).text == question


def test_typical_phrases_stand_in_where_no_rule_applies():
    asked = ask("well", "intent_21 intent_22")
    assert (asked.text, asked.source) == ('Do you mean "Well done" or "So sorry"?', "template")
    mixed = ask("well", "payment_declined intent_21")
    assert mixed.text == 'Are you asking about a declined payment or something like "Well done"?'


def test_no_internal_name_or_detail_of_one_example_is_shown():
    for pair in combinations(TEXTS, 2):
        asked = ask("help", " ".join(pair))
        shown = " ".join([asked.text, *(option.label for option in asked.options)])
        assert not re.search(r"[_/\d]|intent|faq|priya|omar|amir|oslo|elm|yen|\bvan\b", shown, re.IGNORECASE)
        assert asked.options[0].label != asked.options[1].label


def test_an_entity_value_in_several_examples_is_still_a_detail(encoder):
    texts = ["block my travel card", "please block my travel card", "block my student card", "block my card"]
    examples = [
        Example(text, "a1", tuple(Entity("kind", *m.span()) for m in re.finditer("travel|student", text)))
        for text in texts
    ]
    fitted = QuestionWriter.fit(examples + EXAMPLES[:6], encoder, OpenIntentModel.shipped())
    assert ask("card", "a1", fitted).text == "Would you like to block your card?"


def test_a_tiny_intent_with_an_opaque_name_shows_neither_that_name_nor_a_persons():
    texts = {
        "flow_b": ["Peter Jones here", "Anna Berg speaking"],
        "tx_v2": ["Maria"],
        "INT_0042": ["this is john smith"],
        "send_money": ["send money to Frank"],
    }
    said = " ".join(one.text for own in fit(texts).descriptions.values() for one in own)
    assert not re.search(r"(?i)peter|jones|anna|berg|maria|smith|frank|flow|tx|\bint\b|42", said)


def test_intents_with_the_same_examples_still_get_different_buttons():
    fitted = fit({name: ["pay my bill"] for name in ("a1", "a2", "a3", "a4")})
    assert len({option.label.lower() for option in ask("pay", "a1 a2 a3 a4", fitted).options}) == 4


def test_a_builders_label_is_the_button_and_is_quoted():
    asked = ask("account", "open_savings_account close_account", labels={"close_account": "Leave {us}"})
    assert asked.text == 'Do you mean "Open a savings account" or "Leave {us}"?'
    assert (asked.options[1].label, asked.source) == ("Leave {us}", "override")


def test_a_builders_question_brings_its_own_order():
    fixed = [{"intents": ["close_account", "freeze_account"], "text": "For good, or for now?"}]
    asked = ask("stop my account", "freeze_account close_account", questions=fixed)
    assert asked.text == "For good, or for now?"
    assert [option.intent for option in asked.options] == ["close_account", "freeze_account"]


def test_the_frames_can_be_reworded():
    asked = ask("change", "pin_change change_address", phrases={"ask_action": "Shall we {options}?"})
    assert asked.text == "Shall we change your PIN or your address?"


def test_a_bot_in_another_language_is_asked_in_its_own_words():
    fitted = fit(
        {
            "open": ["ich möchte ein Konto eröffnen", "Konto eröffnen", "bitte ein neues Konto eröffnen"],
            "block": ["ich möchte meine Karte sperren", "Karte sperren", "bitte sofort die Karte sperren"],
        }
    )
    phrases = {"ask_label": "Meinen Sie {options}?", "either": "{first} oder {last}"}
    asked = ask("bitte", "open block", fitted, phrases=phrases)
    assert asked.text == 'Meinen Sie "Konto eröffnen" oder "Karte sperren"?'


def test_an_intent_without_examples_is_named_in_the_error():
    with pytest.raises(TopidError, match="'gone'"):
        ask("hello", "gone check_balance")


def test_a_saved_writer_asks_the_same(tmp_path):
    writer().save(tmp_path)
    asked = ask("account", "close_account open_savings_account")
    assert ask("account", "close_account open_savings_account", QuestionWriter.load(tmp_path)) == asked
    assert Question.from_dict(asked.to_dict()) == asked


def test_asking_does_not_load_the_lexicon():
    serving = "question_writer, unmet, language"
    script = f"import sys; from rasa_topid.clarify import {serving}; sys.exit('lemminflect' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


WORDS = (
    "i you my your the a to not is are was do does can have how what why who and or of for by up on top card "
    "cards open pay working declined new long something it me unable about 12 , ? { <b> é 漢 \ud800 _"
)
SOUP = st.lists(st.sampled_from(WORDS.split()), max_size=8)
SOME_TEXTS = st.lists(SOUP.map(" ".join) | st.text(), min_size=1, max_size=3)


@settings(max_examples=60)
@given(st.dictionaries(SOUP.map("_".join), SOME_TEXTS, min_size=1, max_size=4))
def test_any_names_and_examples_give_a_question_with_distinct_buttons(texts):
    asked = fit(texts).ask(Encoder.default().encode("hello"), list(texts), Wording())
    labels = [option.label for option in asked.options]
    assert len(set(labels)) == len(texts)
    assert all(0 < len(label) <= MAX_LABEL and not re.search("[_<{]", label) for label in labels)
    assert asked.text.encode().endswith(b"?")
