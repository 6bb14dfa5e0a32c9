import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.exact_replies import ExactReader, Picks
from rasa_topid.questions.wording import ReplyWords, Wording

ACCOUNTS = ("Open a savings account", "Open a checking account")


def read(text, titles=ACCOUNTS, **wording):
    return ExactReader(titles, Wording(**wording)).read(text)


def each(replies):
    return pytest.mark.parametrize("reply", replies.split("|"))


@each(
    "2|2.|#2|(2)|the second|option 2|number two|the latter|the last one|checking|Checking!|ｃｈｅｃｋｉｎｇ"
    "|the checking one|a checking account please|no, checking|1, actually 2|savings, no wait, checking"
    "|savings... sorry, checking|the second, $77"
)
def test_a_place_or_a_part_of_one_title_is_a_choice(reply):
    assert read(reply) == Picks((1,))


@each("checking and savings|2 then 1|2 1|2,  1|two & one|the second, then the first")
def test_several_choices_keep_their_order(reply):
    assert read(reply) == Picks((1, 0))


@each("checking, not savings|not savings, checking|checking rather than savings|not 1, 2")
def test_what_is_ruled_out_is_not_chosen(reply):
    assert read(reply) == Picks((1,), frozenset({0}))


@each(
    "give me 1 minute|I have 2 cards|wait a second|one moment|at last|the first two|1/2|savings?|$2"
    "|savings or checking|the first one is wrong|savings, no|not savings or checking|savings, actually"
    "|I already have savings|close savings|an account|savings, not savings"
)
def test_a_number_or_a_title_among_other_words_is_no_choice(reply):
    picks = read(reply)
    assert picks is None or not picks.chosen or picks.said


def test_a_direction_is_not_lost_with_its_preposition():
    assert read("from savings", ("Move to savings", "Move to checking")) is None
    assert read("to savings", ("Move from savings", "Move from checking")) is None
    assert read("from checking", ("Move to savings", "Move from savings into checking")) is None


def test_cancel_is_a_choice_only_where_one_option_is_named_so():
    assert read("cancel", ("Track a transfer", "Cancel a transfer")) == Picks((1,))
    assert read("cancel") == Picks(said=frozenset({"cancel"}))


def test_the_builders_words_replace_ours():
    words = {"second": ["zweite"], "negation": ["nicht"], "filler": ["das", "bitte"]}
    assert read("Das zweite, bitte", reply_words=words) == Picks((1,))
    assert read("nicht das zweite", reply_words=words) == Picks(ruled_out=frozenset({1}))
    assert read("second", reply_words=words) is None
    assert read("weder noch", phrases={"exit": "Weder noch"}) == Picks(said=frozenset({"neither"}))


LISTED = [word for words in dict(ReplyWords()).values() for word in words]


@given(st.lists(st.sampled_from([*LISTED, *["savings", ",", "2"] * 30]) | st.text(max_size=3), max_size=6))
def test_no_option_is_both_chosen_and_ruled_out_or_chosen_twice(words):
    if picks := read(" ".join(words)):
        assert len(set(picks.chosen) - picks.ruled_out) == len(picks.chosen)
