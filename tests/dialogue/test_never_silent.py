"""Late clicks, restarts, faults and strange input: the bot always answers, and never acts twice."""

import json
import logging
import time
from decimal import Decimal

import pytest
from rasa.core.tracker_store import SQLTrackerStore
from rasa.core.utils import replace_decimals_with_floats
from rasa.shared.core.events import SlotSet
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_topid.clarify.records import exchanges
from rasa_topid.running.agent import load_agent
from tests.dialogue.chat import CHECKING, SAVINGS, VAGUE, Chat, action_server_down, assert_same, says


def is_closed(said):
    return len(said) == 1 and "closed" in said[0]


async def test_a_double_click_runs_the_flow_once(chat):
    await chat.say(VAGUE)
    assert is_closed(await chat.say(chat.payload("savings"), chat.payload("savings")))
    await assert_same(chat, SAVINGS)


async def test_a_click_on_an_older_question_leaves_the_newer_one_open(chat):
    await chat.say(VAGUE)
    old = chat.payload("savings")
    await chat.say("never mind", VAGUE)
    assert is_closed(await chat.say(old))
    await chat.say("checking")
    await assert_same(chat, CHECKING)


@pytest.mark.parametrize("option", ["0", "9", "-1", "", "close_account", "１"])
async def test_a_forged_payload_runs_nothing(chat, option):
    await chat.say(VAGUE)
    assert is_closed(await chat.say(f"{chat.payload('savings').rpartition(':')[0]}:{option}"))


@pytest.mark.parametrize("command", ["/restart", "/session_start", "/back"])
async def test_a_control_command_closes_the_question(chat, command):
    await chat.say("hello", VAGUE, command)
    assert is_closed(await chat.say(chat.payload("savings")))


async def test_the_question_expires_with_the_conversation(chat, monkeypatch):
    await chat.say(VAGUE)
    tomorrow = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert is_closed(await chat.say(chat.payload("savings")))


async def test_a_reminder_is_served_and_the_question_stays_open(chat):
    await chat.say(VAGUE)
    assert await chat.remind("check_balance") == await says(chat.agent, "/check_balance")
    assert await chat.say("savings") == await says(chat.agent, SAVINGS)
    assert is_closed(await chat.say(chat.payload("savings")))


async def test_yes_belongs_to_the_question_that_a_reminder_has_asked_since(chat):
    await chat.say(VAGUE)
    await chat.remind("report_lost_card", {"card_type": "debit"})
    assert await chat.say("yes") == await says(chat.agent, "I lost my debit card", "yes")


async def test_a_slot_set_from_outside_while_the_question_is_open_survives(chat):
    await chat.say(VAGUE)
    tracker = await chat.tracker()
    tracker.update(SlotSet("card_type", "travel"))
    await chat.agent.tracker_store.save(tracker)
    await chat.say("savings")
    assert await chat.slot("card_type") == "travel"


@pytest.mark.parametrize(
    "text", [VAGUE, "block my debit card and order a new credit card", "qwzx vbnm", "clarify:0:1"]
)
async def test_with_the_action_server_down_the_bot_says_so_and_can_be_asked_again(chat, text):
    with action_server_down(chat.agent):
        assert len(await chat.say("hello", text)) == 1
    await assert_same(chat, "hello")
    assert exchanges(await chat.events()) == []
    assert await chat.say(text) == await says(chat.agent, text)


async def test_an_answer_that_failed_can_be_given_again(chat):
    await chat.say(VAGUE)
    with action_server_down(chat.agent):
        assert len(await chat.say("both")) == 1
    assert await chat.say("savings") == await says(chat.agent, SAVINGS)
    await assert_same(chat, SAVINGS)


async def test_flows_that_need_no_action_server_work_while_it_is_down(chat):
    await chat.say(VAGUE)
    with action_server_down(chat.agent):
        assert await chat.say("reset my PIN", "reset my PIN") == await says(chat.agent, "reset my PIN")


async def test_a_waiting_request_that_fails_gets_a_word_and_is_not_sprung_later(chat):
    await chat.say("I lost my debit card. Also, what's my balance?")
    with action_server_down(chat.agent):
        assert len(await chat.say("no")) == 2
    assert await chat.say("thanks") == await says(chat.agent, "thanks")


@pytest.mark.parametrize("turn", range(5))
async def test_a_form_whose_validation_is_down_says_so_and_takes_the_answer_again(chat, turn):
    turns = ["I want to send money", "my landlord", "$20", "rent", "yes"]
    await chat.say("hello", *turns[:turn])
    with action_server_down(chat.agent):
        assert await chat.say(turns[turn]) == await says(chat.agent, VAGUE)
    assert await chat.say(*turns[turn:]) == await says(chat.agent, *turns)


async def test_a_store_that_returns_integers_as_floats_keeps_the_waiting_request(chat):
    await chat.say("I want to open an account. Also, block my credit card")
    # What Rasa's DynamoDB store does to a conversation, on its way in and out.
    events = replace_decimals_with_floats(json.loads(json.dumps(await chat.events()), parse_int=Decimal))
    stored = DialogueStateTracker.from_dict(chat.sender, events, chat.agent.domain.slots)
    await chat.agent.tracker_store.save(stored)
    assert (await chat.say("savings"))[1:] == await says(chat.agent, "block my credit card")


async def test_a_restarted_server_reads_the_answer(bank_model, example_actions, tmp_path):
    def start():
        store = SQLTrackerStore(db=str(tmp_path / "conversations.db"))
        return load_agent(bank_model, example_actions, tracker_store=store)

    before = Chat(start())
    await before.say("I want to open an account. Also, block my debit card")
    after = Chat(start(), before.sender)
    await after.say("savings")
    await assert_same(after, SAVINGS, "block my debit card")


STRANGE = [
    "",
    " ",
    "\ud83d",
    "open \udc00 account",
    "\x00\x1b[2J",
    "{slot} {",
    "口座を開きたい",
    "🙂🙂",
    "/",
    "/x{",
]


@pytest.mark.parametrize("text", [*STRANGE, "pay " * 10_000], ids=range(len(STRANGE) + 1))
@pytest.mark.parametrize("before", [(), (VAGUE,)], ids=["alone", "as a reply"])
async def test_strange_input_gets_an_answer(chat, before, text, caplog):
    assert await chat.say(*before, text)
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert await chat.say("never mind", SAVINGS) == await says(chat.agent, SAVINGS)


async def test_a_message_past_the_limit_is_told_the_limit(chat):
    [answer] = await chat.say("a" * 40_000)
    assert "10,000" in answer


async def test_what_users_write_stays_out_of_our_logs(chat, caplog):
    with caplog.at_level(logging.DEBUG, logger="rasa_topid"):
        await chat.say("I want to open an account with $4321", "savings, with $4321")
    ours = [record.getMessage() for record in caplog.records if record.name.startswith("rasa_topid")]
    assert ours and not any("$4321" in line for line in ours)
