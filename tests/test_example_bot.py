"""The example bot is what people copy, so it must not act on anything that the user has not agreed to."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rasa.core.actions.action import RemoteAction
from rasa.shared.exceptions import RasaException

from actions.amounts import in_dollars
from tests.dialogue.chat import Chat, action_server_down

TRANSFER = "send $50 to my sister"
HOW_MUCH = "How much would you like to send?"


@pytest.fixture
def chat(example_agent):
    return Chat(example_agent)


async def receipts(chat):
    return [e["text"] for e in await chat.events() if e["event"] == "bot" and e["text"].startswith("Sent ")]


@given(st.integers(1, 10**10), st.sampled_from(["${:,.2f}", "{:.2f}", "{:.2f} dollars", "$ {:,.2f}"]))
def test_an_amount_keeps_its_value_however_it_is_written(cents, style):
    assert round(100 * float(in_dollars(style.format(cents / 100))[1:].replace(",", ""))) == cents


@pytest.mark.parametrize(
    ("typed", "amount"),
    [
        ("$12.5", "$12.50"),
        ("$5k", "$5,000"),
        ("$1.5K", "$1,500"),
        ("2 grand", "$2,000"),
        ("$1,200.00", "$1,200"),
        ("75", "$75"),
        *((doubt, None) for doubt in ("$1.500", "$10,50", "1 500", "€20", "20 cents", "$5m", "-$5", "$0")),
    ],
)
async def test_an_amount_is_read_rightly_or_asked_for(chat, typed, amount):
    said = await chat.say(f"send {typed} to my dad")
    assert (await chat.slot("amount"), said[-1] == HOW_MUCH) == (amount, amount is None)


@pytest.mark.parametrize(
    "answer", ["no", "ok wait", "hmm", "yes but not yet", "is that free?", "stop", "yes, but make it $60"]
)
async def test_only_a_yes_sends_the_money(chat, answer):
    assert await chat.say(TRANSFER, "rent", answer)
    assert await receipts(chat) == []


async def test_a_second_yes_sends_nothing(chat):
    await chat.say(TRANSFER, "rent", "yes", "yes")
    assert await receipts(chat) == ['Sent $50 to sister, with the reference "rent".']


@pytest.mark.parametrize(
    "turns", [["I want to send money"], [TRANSFER], [TRANSFER, "rent"], ["block my card"], ["I lost my card"]]
)
@pytest.mark.parametrize("way_out", ["never mind", "no thanks"])
async def test_every_form_can_be_left(chat, turns, way_out):
    assert await chat.say(*turns, way_out) == ["All right, I haven't sent or changed anything."]
    assert (await chat.tracker()).active_loop_name is None


async def test_an_urgent_request_ends_the_transfer_with_a_word(chat):
    dropped, blocked = await chat.say(TRANSFER, "please block my credit card")
    assert "unfinished" in dropped and "credit card is blocked" in blocked
    await chat.say("yes")
    assert await receipts(chat) == []


async def test_another_request_about_a_card_is_no_answer_to_which_card(chat):
    said = await chat.say("block my card", "I want to order a credit card")
    assert "new credit card" in said[-1] and not any("blocked" in text for text in said)


async def test_the_lost_cards_story_goes_on_after_a_side_question(chat):
    said = await chat.say("I lost my card", "when are you open?", "credit", "yes")
    assert "credit card is blocked" in said[0]


async def test_both_cards_can_be_blocked_at_once(chat):
    (said,) = await chat.say("block my card", "both")
    assert "credit card is blocked" in said and "debit card is blocked" in said


async def test_an_outage_leaves_no_amount_for_a_later_transfer(chat):
    await chat.say(TRANSFER, "rent")
    with action_server_down(chat.agent):
        assert await chat.say("yes")
    assert await chat.say("I want to send money to my brother") == [HOW_MUCH]
    assert await receipts(chat) == []


async def test_an_outage_just_before_the_sending_gets_a_word_and_nothing_is_sent_later(chat, monkeypatch):
    run = RemoteAction.run

    async def only_validate(action, *args, **kwargs):
        if action.name() != "validate_transfer_form":
            raise RasaException("The action server has gone down.")
        return await run(action, *args, **kwargs)

    await chat.say(TRANSFER, "rent")
    with monkeypatch.context() as patch:
        patch.setattr(RemoteAction, "run", only_validate)
        assert await chat.say("yes")
    await chat.say("yes")
    assert await chat.say("I want to send money to my brother") == [HOW_MUCH]
    assert await receipts(chat) == []
