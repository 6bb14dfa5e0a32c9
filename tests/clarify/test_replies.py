from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rasa_topid.clarify.ambiguity import AmbiguityJudge, AmbiguityOptions
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.question import Option, Question
from rasa_topid.clarify.replies import Reply, ReplyReader
from rasa_topid.clarify.wording import ReplyWords, Wording
from rasa_topid.encoder import Encoder
from rasa_topid.open_intents.model import OpenIntentModel
from tests.clarify.phrasing_bot import EXAMPLES, TEXTS, writer

SAVINGS, CHECKING, BUSINESS = (f"open_{kind}_account" for kind in ("savings", "checking", "business"))
MESSAGE = "I want to open an account"


@cache
def judge():
    encoder = Encoder.default()
    return AmbiguityJudge.fit(IntentModel.fit(EXAMPLES, encoder), EXAMPLES, encoder, AmbiguityOptions())


def reader(**wording):
    return ReplyReader(judge(), Encoder.default(), OpenIntentModel.shipped(), Wording(**wording))


def read(reply, intents=(SAVINGS, CHECKING), message=MESSAGE, **wording):
    question = writer().ask(Encoder.default().encode(message), intents, Wording(**wording))
    return reader(**wording).read(reply, question, message)


def chosen(*intents):
    return Reply("chosen", intents)


def each(replies):
    return pytest.mark.parametrize("reply", replies.split("|"))


@each(
    "checking|Checking!|chekcing|the checking one|a checking account please|Open a checking account|2|2.|#2"
    "|the second|secnod|option 2|number two|the latter|the last one|I'd prefer the second one|yes, checking"
    "|no, checking|not the savings one|not savings|not the first|anything but savings|checking, not savings"
    "|not savings, checking|not savings, the other one|savings, no wait, checking|savings... sorry, checking"
    "|1, actually 2|savings no checking|the second, $77|the second with $500|checking with $500"
    "|_checking_ please|checking, write to jo@example.com"
    "|the one for everyday spending|checking rather than savings|no I meant checking|ｃｈｅｃｋｉｎｇ"
)
def test_a_choice_is_understood_however_it_is_typed(reply):
    assert read(reply) == chosen(CHECKING)


@each("savings|saving|savngs|1|one|a|first|the former|the one that earns interest|I don't want checking")
def test_the_first_option_can_be_chosen_too(reply):
    assert read(reply) == chosen(SAVINGS)


@each("both|both please|I want both accounts|all of them|savings and checking|1 and 2|yes, both|one of each")
def test_both_runs_both(reply):
    assert read(reply) == chosen(SAVINGS, CHECKING)


@each(
    "checking and savings|checking first, then savings|2 then 1|both, checking first|2, then the other"
    "|2 1|savings, but first checking"
)
def test_both_run_in_the_order_named(reply):
    assert read(reply) == chosen(CHECKING, SAVINGS)


@each(
    "3|:-1:|neither|Neither|niether|none of these|no|nope|no thanks|something else|neither of those, sorry"
    "|neither savings nor checking|that's not what I meant|not savings and not checking"
)
def test_neither_declines_every_option(reply):
    assert read(reply) == Reply("neither")


@each("never mind|nevermind|forget it|cancel|oh, never mind, thanks|savings, actually never mind|stop")
def test_never_mind_cancels(reply):
    assert read(reply) == Reply("cancel")


@each(
    f"yes|ok|4|7|I don't know|what?|savings or checking?|an account|{MESSAGE}|???| |asdfgh|not both"
    "||😀|\ud800|what's the difference?|which is better?|not sure|hold on|i want to open an account!"
)
def test_what_picks_nothing_is_unclear(reply):
    assert read(reply) == Reply("unclear")


@each(
    "what's my balance?|I want to change my PIN|close my savings account|cancel my transfer"
    "|book me a flight to Paris|never mind, what is the exchange rate?|my card isn't working"
    "|no, I want to change my address|book a table for two"
)
def test_a_new_request_is_not_taken_for_an_answer(reply):
    assert read(reply) == Reply("new")


@each("business|a business one|neither, business")
def test_an_intent_that_was_not_offered_can_be_named(reply):
    assert read(reply) == Reply("other", (BUSINESS,))


@each("yes|Yes!|yep|yesss|sure|ok|that's right|yes please|👍|:+1:|yes, with $500|savings|go ahead")
def test_a_confirmation_is_accepted(reply):
    assert read(reply, [SAVINGS]) == chosen(SAVINGS)


@each("no|No.|not really|not savings|no, not that one|the other one|wrong|no I don't want a savings account")
def test_a_confirmation_is_declined(reply):
    assert read(reply, [SAVINGS]) == Reply("neither")


@each(
    "don't close it|no don't close it|don't close my account|yes but don't close it|ok don't|I can't do it"
    "|I won't do it|keep it|keep my account open|ok I'll keep it|ok keep it open|ok wait|are you sure|sure?"
    "|ok what happens to my money?|ok but will I lose my money|is it ok|y tho|ok thanks bye|that's all"
    "|one more question"
)
def test_only_plain_consent_confirms(reply):
    assert read(reply, ["close_account"], "I'm done with this account").kind != "chosen"


@each("close it|yes, close it|ok close it|yes I'm moving abroad|1")
def test_consent_can_be_given_in_the_labels_own_verb(reply):
    assert read(reply, ["close_account"], "I'm done with this account") == chosen("close_account")


@each(
    "no savings|savings no|savings? no|savings, no thanks|not interested in savings|the first one is wrong"
    "|I already have a savings account|the first one isn't it|I don't think it's the first one|that's all"
    "|not savings or checking|savings, never mind|the first, no forget it|not now, savings later|is that all?"
    "|what is savings?|tell me more about savings|close savings|savings balance|the first two|1/2"
    "|savings after checking|don't open a savings account"
)
def test_mentioning_an_option_is_not_choosing_it(reply):
    assert SAVINGS not in read(reply).intents


@each("not the first or the second|give me a second|one minute|what's a checking account?|nothing at all")
def test_stalling_and_asking_back_run_nothing(reply):
    assert not read(reply).intents


def test_among_three_only_the_named_ones_run():
    three = [SAVINGS, CHECKING, BUSINESS]
    assert read("both savings and business", three) == read("1,3", three) == chosen(SAVINGS, BUSINESS)
    assert read("both", three) == read("all but savings", three) == Reply("unclear")
    assert read("the middle one", three) == chosen(CHECKING)


def test_declining_a_confirmation_can_name_what_was_meant():
    assert read("no, checking", [SAVINGS]) == Reply("other", (CHECKING,))


def test_ruling_out_one_of_three_is_not_yet_a_choice():
    three = [SAVINGS, CHECKING, BUSINESS]
    assert read("not savings", three) == Reply("unclear")
    assert read("not savings and not business", three) == chosen(CHECKING)
    assert read("all except savings", three) == chosen(CHECKING, BUSINESS)


def test_an_options_own_word_is_no_cue():
    assert read("cancel", ["payment_declined", "cancel_transfer"], "payment") == chosen("cancel_transfer")
    assert read("not working", ["payment_declined", "card_not_working"], "help") == chosen("card_not_working")


def test_cues_can_be_given_in_another_language():
    words = {"second": ["zweite"], "both": ["beide"], "filler": ["das", "bitte"]}
    assert read("das zweite bitte", reply_words=words) == chosen(CHECKING)
    assert read("Beide", reply_words=words) == chosen(SAVINGS, CHECKING)
    assert read("weder noch", phrases={"exit": "Weder noch"}) == Reply("neither")


def test_an_option_that_a_redeploy_removed_is_never_run():
    options = (Option(SAVINGS, "Open a savings account"), Option("gone", "Open a pension account"))
    question = Question("Savings or pension?", options, "override")
    assert reader().read("pension", question, MESSAGE) == Reply("neither")
    assert reader().read("both", question, MESSAGE) == chosen(SAVINGS)
    assert reader().read("the one that earns interest", question, MESSAGE) == chosen(SAVINGS)


def test_a_very_long_reply_is_a_message_of_its_own():
    story = "no, wait, savings " * 555
    assert read(story) == Reply("new")
    assert read(story, message=story) == read("!" * 10_000) == Reply("unclear")
    assert read(f"{' ' * 10_000}checking") == chosen(CHECKING)


def test_cancel_it_is_a_choice_where_the_examples_say_so():
    assert read("stop it", ["payment_declined", "cancel_transfer"], "payment") == chosen("cancel_transfer")
    assert read("stop it") == Reply("cancel")


OFFERS = st.lists(st.sampled_from(sorted(TEXTS)), min_size=2, max_size=4, unique=True)


@settings(max_examples=40)
@given(OFFERS, st.sampled_from([str, str.upper, " {}. ".format]))
def test_any_option_is_chosen_by_its_label_and_by_its_number(intents, typed):
    question = writer().ask(Encoder.default().encode("help"), intents, Wording())
    for number, option in enumerate(question.options, 1):
        for reply in (option.label, str(number)):
            assert reader().read(typed(reply), question, "help") == chosen(option.intent)


@settings(max_examples=40)
@given(OFFERS, st.sampled_from([example.text for example in EXAMPLES]))
def test_repeating_the_message_is_unclear_unless_it_is_a_label(intents, message):
    question = writer().ask(Encoder.default().encode(message), intents, Wording())
    assume(all(option.label.lower() != message.lower() for option in question.options))
    assert reader().read(message, question, message) == Reply("unclear")


CUES = [word for words in dict(ReplyWords()).values() for word in words]
PIECES = st.sampled_from([*CUES, *["savings", "checking", "business", ",", "or", "\ud800", "😀"] * 20])


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=4), max_size=7).map(" ".join), st.integers(1, 3))
def test_any_reply_gets_a_well_formed_reading(reply, count):
    offered = [SAVINGS, CHECKING, BUSINESS][:count]
    found = read(reply, offered)
    assert bool(found.intents) == (found.kind in ("chosen", "other"))
    assert len(set(found.intents)) == len(found.intents)
    assert all((intent in offered) == (found.kind == "chosen") for intent in found.intents)
