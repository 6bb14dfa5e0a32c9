from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.intents.examples import Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.message import Analyser
from rasa_topid.questions.question import Option, Question
from rasa_topid.questions.wording import ReplyWords, Wording
from rasa_topid.replies import Reply, read_position, read_reply

# The first example of each intent is its button's title.
BOT = {
    "open_savings": "Open a savings account|I want a savings account|I'd like to save and earn interest"
    "|sign me up for savings|set up an account to put money aside",
    "open_checking": "Open a checking account|I want a checking account|sign me up for checking"
    "|I need an account for everyday spending|set up an account that my salary is paid into",
    "open_business": "Open a business account|I want a business account|I need an account for my company"
    "|sign my firm up for an account|set up business banking",
    "block_card": "Block my card|freeze my card|please lock my card|put a hold on my card|disable my card",
    "unblock_card": "Unblock my card|unfreeze my card|please unlock my card|take the hold off my card"
    "|turn my card back on",
    "to_savings": "Move money to savings|put money into my savings|transfer from checking to savings"
    "|top up my savings|move cash out of checking",
    "to_checking": "Move money to checking|put money into my checking|transfer from savings to checking"
    "|top up my checking|move cash out of savings",
    "balance": "What's my balance?|how much money do I have?|what is left in my account?|am I overdrawn?"
    "|how much can I spend?",
    "opening_hours": "When are you open?|what are your opening hours?|what time does the branch close?"
    "|are you open on Sunday?|is the branch open today?",
    "card_fee": "What does a card cost?|is there a fee for a card?|how much is a new card?"
    "|is the card free?|what is the price of a card?",
    "card_delivery": "When will my card arrive?|how long does a card take to come?|has my card been sent?"
    "|where is the card that I ordered?|how long is card delivery?",
}
ACCOUNTS = ("open_savings", "open_checking"), "I want to open an account"
THREE = ("open_savings", "open_checking", "open_business"), "I want to open an account"
CARD = ("block_card", "unblock_card"), "something about the block on my card"
BLOCK = ("block_card",), "I'm worried about my card"
CARD_FACTS = ("card_fee", "card_delivery"), "a question about a new card"


@cache
def judge():
    examples = [Example(text, intent) for intent, texts in BOT.items() for text in texts.split("|")]
    return Judge.fit(IntentModel.fit(examples, Analyser.default()), JudgeOptions())


def read(reply, asked=ACCOUNTS, **wording):
    intents, message = asked
    options = tuple(Option(intent, BOT.get(intent, "Open a pension").split("|")[0]) for intent in intents)
    question = Question("Which?", options, "override")
    return read_reply(Analyser.default().analyse(reply), question, message, judge(), Wording(**wording))


def chosen(*intents):
    return Reply("chosen", intents)


def each(replies):
    return pytest.mark.parametrize("reply", replies.split("|"))


@each(
    "checking|open a checking account.|2|I'd prefer the second one|yes, checking|not savings, the other one"
    "|savings, no wait, checking|*checking*|checking, jo@example.com|checking with $500"
)
def test_a_choice_is_understood_however_it_is_typed(reply):
    assert read(reply) == chosen("open_checking")


@each("both|both please|I want both accounts|savings and checking|1 and 2|yes, both")
def test_both_runs_both(reply):
    assert read(reply) == chosen("open_savings", "open_checking")


@each("checking and savings|2, then the other|both, 2")
def test_both_run_in_the_order_named(reply):
    assert read(reply) == chosen("open_checking", "open_savings")


@each("3|:-1:|neither|none of these|no thanks|neither of those, sorry|not savings and not checking")
def test_neither_declines_every_option(reply):
    assert read(reply) == Reply("neither")


@each("never mind|cancel|oh, never mind, thanks|savings, actually never mind|forget the whole thing")
def test_never_mind_cancels(reply):
    assert read(reply) == Reply("cancel")


@each(f"yes|7|an account|{ACCOUNTS[1]}| |")
def test_what_picks_nothing_is_unclear(reply):
    assert read(reply) == Reply("unclear")


@each("give me 1 minute|wait a second|first let me check with my wife|not sure|I already blocked it")
def test_putting_off_and_remarking_keep_the_question_open(reply):
    assert read(reply, CARD) == Reply("wait")


@each("what's the difference?|which one is safer|is blocking permanent?|what happens if I block it?")
def test_a_question_back_is_no_choice(reply):
    assert read(reply, CARD) == Reply("asks_back")


@each(
    "don't block it|no, don't unblock it|I don't want it blocked|not block|not the first one|I might block it"
    "|my wife blocked it|block it, never mind|let me think about blocking it|should I block it"
)
def test_mentioning_an_option_is_not_choosing_it(reply):
    assert read(reply, CARD).kind not in ("chosen", "other", "new")


def test_a_question_can_choose_an_option_that_answers_it():
    assert read("how much is a new card?", CARD_FACTS) == chosen("card_fee")


@pytest.mark.parametrize(
    ("reply", "intent"),
    [
        ("to savings", "to_savings"),
        ("into my checking", "to_checking"),
        pytest.param(
            "from savings", "to_checking", marks=pytest.mark.xfail(reason="The encoder misreads it.")
        ),
    ],
)
def test_the_direction_of_a_reply_counts(reply, intent):
    assert read(reply, (("to_savings", "to_checking"), "I want to move money")) == chosen(intent)


def test_ruling_out_one_option_runs_the_other_only_if_that_changes_nothing():
    assert read("not the first one", CARD_FACTS) == chosen("card_delivery")
    assert read("not the first one", CARD) == Reply("unclear", ("unblock_card",))
    assert read("not savings", THREE) == Reply("unclear", ("open_checking", "open_business"))


def test_among_three_only_the_named_ones_run():
    assert read("1, 3", THREE) == chosen("open_savings", "open_business")
    assert read("the middle one", THREE) == chosen("open_checking")
    assert read("all except savings", THREE) == chosen("open_checking", "open_business")
    assert read("both", THREE).kind == "unclear"


@each("what's my balance?|please freeze my card|never mind, when are you open?|book me a flight to Paris")
def test_a_new_request_is_not_taken_for_an_answer(reply):
    assert read(reply) == Reply("new")


def test_a_crisis_is_never_taken_for_a_stall():
    assert read("never mind, I just want to kill myself") == Reply("new")


def test_a_request_after_the_choice_is_kept():
    reply = read("open a checking account and tell me my balance")
    assert (reply.kind, reply.intents) == ("chosen", ("open_checking",))
    assert [(verdict.candidates[0].intent, "balance" in verdict.clause.text) for verdict in reply.rest] == [
        ("balance", True)
    ]


@each("yes|Yes!|yes please|👍|:+1:|go ahead|1|block my card|yes, block it|yeah lock it")
def test_a_confirmation_is_accepted(reply):
    assert read(reply, BLOCK) == chosen("block_card")


@each(
    "no|2|don't block it|ok wait|sure, later|yeah no|I guess not|no yes I mean no|okay so what does that do"
    "|yes but not yet|are you sure|right, I don't want that|👎|my card"
)
def test_only_plain_consent_confirms(reply):
    assert read(reply, BLOCK).kind not in ("chosen", "other")


def test_the_builders_words_are_heeded_whatever_the_model_makes_of_them():
    words = {"yes": ["jawohl"], "both": ["beide"], "cancel": ["vergiss es"], "unsure": ["moment mal"]}
    assert read("Jawohl!", BLOCK, reply_words=words) == chosen("block_card")
    assert read("beide", reply_words=words) == chosen("open_savings", "open_checking")
    assert read("vergiss es", reply_words=words) == Reply("cancel")
    assert read("Moment mal", reply_words=words).kind in ("wait", "asks_back")


def test_an_option_that_a_redeploy_removed_is_never_run():
    asked = ("open_savings", "gone"), ACCOUNTS[1]
    assert read("pension", asked) == Reply("neither")
    assert read("both", asked) == chosen("open_savings")


def test_a_very_long_reply_is_a_message_of_its_own():
    assert read("no, wait, savings " * 30) == Reply("new")
    assert read(f"{' ' * 10_000}checking") == chosen("open_checking")


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        ("the second one", 1),
        ("I'll go for the last one", 2),
        ("1", 0),
        ("4", None),
        ("1 and 2", None),
        ("give me 1 minute", None),
        ("not the first", None),
        ("the first, never mind", None),
    ],
)
def test_a_bots_own_button_is_picked_by_its_place(reply, place):
    assert read_position(Analyser.default().analyse(reply), 3, Wording()) == place


LISTED = [word for words in dict(ReplyWords()).values() for word in words]
PIECES = st.sampled_from([*LISTED, *["savings", "checking", "business", ",", "or", "\ud800", "😀"] * 20])


@settings(max_examples=100)
@given(st.lists(PIECES | st.text(max_size=4), max_size=7).map(" ".join), st.integers(1, 3))
def test_any_reply_gets_a_well_formed_reading(reply, count):
    offered = THREE[0][:count]
    found = read(reply, (offered, THREE[1]))
    assert len(set(found.intents)) == len(found.intents)
    if found.kind in ("chosen", "other"):
        assert found.intents and all(
            (intent in offered) == (found.kind == "chosen") for intent in found.intents
        )
    else:
        assert found.kind == "unclear" or not found.intents
