import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.intents.examples import Example
from rasa_topid.message import Analyser
from rasa_topid.questions.question import MAX_LABEL
from rasa_topid.questions.wording import Wording
from rasa_topid.questions.writer import QuestionWriter
from tests.questions.shop import ask, fit, writer

OTHER = {"other": "what are your opening hours|when do you open"}


def asked_about(texts, intent="a1"):
    return ask("help", intent, fit({intent: texts, **OTHER}))


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        ("cancle my order|pls cancel my order|cancel my ordr", "Cancel my order"),
        ("hi, can you please renew my permit, thanks", "Renew my permit"),
        ("RENEW MY PERMIT!!|Renew My Permit", "Renew my permit"),
        ("reset my pasword|forgot my pasword|new pasword|I want to reset my password", "Reset my password"),
        ("which sizes are availible|are more sizes availible in the spring", "Which sizes are available?"),
        (
            "when is the Security Deposit due|is the security Deposit due in advance",
            "When is the security deposit due?",
        ),
        ("how the parcel can be tracked|how can the parcel be tracked", "How can the parcel be tracked?"),
        ("turn on 2fa|turn on 2fa at 5pm", "Turn on 2FA"),
        ("wheres my parcel", "Where is my parcel?"),
        ("i cant log in", "I can't log in"),
        ("where i can collect the parcel|where can i collect the parcel", "Where can I collect the parcel?"),
        ("where is nearest depot|where is the nearest depot", "Where is the nearest depot?"),
        ("is there a extra fee|is there an extra fee", "Is there an extra fee?"),
        ("the deposit for the|is there a deposit for the flat", "Is there a deposit for the flat?"),
        ("cancel my fucking order|please cancel my order now", "Cancel my order now"),
    ],
)
def test_the_label_is_the_well_written_example_tidied(texts, label):
    assert asked_about(texts).options[0].label == label


@pytest.mark.parametrize(
    ("texts", "question"),
    [
        (
            "block my [debit](kind) card|block my [travel](kind) card|I lost my card",
            "Would you like to block your card?",
        ),
        ("book a table for [Saturday](day)|book a table for [4](guests)", "Would you like to book a table?"),
        (
            "book an [early](slot) visit|book a [late](slot) visit|I need a visit",
            "Would you like to book a visit?",
        ),
    ],
)
def test_values_of_entities_are_left_out(texts, question):
    assert asked_about(texts).text == question


def test_examples_that_are_only_frames_round_a_value_are_labelled_by_its_entity():
    frames = "tell me about [{0}]({2})|what is [{1}]({2})|details on [{1}]({2}) please|describe [{0}]({2})"
    texts = {
        "device_info": frames.format("Zorvo", "Quillix", "device"),
        "plan_info": frames.format("Velmo", "Tarnix", "plan_name"),
    }
    asked = ask("I want information", "device_info plan_info", fit(texts))
    assert asked.text == "Are you asking about a device or a plan?"


@pytest.mark.parametrize("texts", ["show my bill", "resend my tickets", "recommend a film", "tell me a joke"])
def test_what_the_bot_is_to_do_is_not_offered_as_the_customers_to_do(texts):
    assert not asked_about(texts).text.startswith("Would you like")


@pytest.mark.parametrize("texts", ["book tickets", "prices tickets", "I want to open account", "latest news"])
def test_keywords_and_missing_articles_are_not_built_into_a_sentence(texts):
    assert asked_about(texts).source == "template"


@pytest.mark.parametrize("name", ["dialog_tv", "arthritis", "cancel_policy", "on_her"])
def test_an_intents_name_is_never_read_as_grammar(name):
    assert (
        asked_about("how long does delivery take", name).text == 'Do you mean "How long does delivery take?"'
    )


def test_a_long_question_is_quoted_whole_above_a_button_with_its_start():
    text = "What happens to my deposit if the landlord sells the building before the end of my tenancy?"
    asked = asked_about(text)
    assert asked.text == f'Do you mean "{text}"'
    assert (
        asked.options[0].label == "What happens to my deposit if the landlord sells the building before the…"
    )


def test_no_private_value_is_shown_even_where_every_example_has_one():
    texts = {
        "flow_b": "Peter Jones here|Anna Berg speaking",
        "tx_v2": "Maria",
        "INT_0042": "this is john smith",
        "send_money": "send money to Frank|send money to Bill|where is my bill",
        "mail": "my email is jo@example.com|see https://example.com/jo|ping <@U123>",
        "pin": "my PIN is 4921|my password is [sunshine](password)",
        "payee": "pay [rose](person)|pay [rose](person) back",
    }
    fitted = fit(texts)
    said = " ".join(f"{fitted.label(one, Wording())} {fitted.typical_example(one)}" for one in texts)
    private = (
        r"(?i)peter|jones|anna|berg|maria|john|smith|frank|to bill|flow|tx|\bint\b|\d\d|example|sunshine|rose"
    )
    assert not re.search(private, said)


def test_no_button_repeats_a_cry_for_help():
    fitted = fit({"sos": "I want to kill myself|I want to end my life", **OTHER})
    assert not re.search("kill|life", fitted.label("sos", Wording()) + fitted.typical_example("sos"))


def test_weak_labels_are_flagged_with_the_reason_until_the_builder_gives_one():
    fitted = fit({"tx_v2": "Maria", "a1": "where i can park", "a2": "close my account", "a3": "2024"})
    weak = fitted.weak_labels(Wording())
    assert weak.keys() == {"tx_v2", "a1", "a3"}
    assert "order of a statement" in weak["a1"]
    assert fitted.weak_labels(Wording(labels={"tx_v2": "Maria"}, titles={"a1": "Parking"})).keys() == {"a3"}
    assert not writer().weak_labels(Wording())


def test_intents_with_the_same_examples_still_get_different_buttons():
    fitted = fit(dict.fromkeys(("a1", "a2", "a3", "a4"), "pay my bill"))
    assert len({option.label.lower() for option in ask("pay", "a1 a2 a3 a4", fitted).options}) == 4


WORDS = (
    "i you my your the a to not is are was do does can have how what why who and or of for by up on top card "
    "cards open pay want tell working please new long something it me about 12 , ? { <b> é 漢 \ud800 _ can't"
)
SOUP = st.lists(st.sampled_from(WORDS.split()), max_size=8)
SOME_TEXTS = st.lists(SOUP.map(" ".join) | st.text(), min_size=1, max_size=3)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.dictionaries(SOUP.map("_".join), SOME_TEXTS, min_size=1, max_size=4))
def test_any_names_and_examples_give_a_question_with_distinct_buttons(texts):
    analyser = Analyser.default()
    fitted = QuestionWriter.fit(
        [Example(text, name) for name, own in texts.items() for text in own], analyser
    )
    asked = fitted.ask(analyser.analyse("hello").whole, list(texts), Wording())
    labels = [option.label for option in asked.options]
    assert len(set(labels)) == len(texts)
    assert all(0 < len(label) <= MAX_LABEL and not re.search("[_<{]", label) for label in labels)
    assert asked.text.encode().endswith((b"?", b'?"'))
