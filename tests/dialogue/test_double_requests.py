"""Two requests in one message, on the example bot."""

import pytest

from tests.dialogue.chat import SAVINGS, assert_same, says


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "block my debit card and order a new credit card",
            ["block my debit card", "order a new credit card"],
        ),
        ("What's my balance? Also, I need to reset my PIN", ["what's my balance", "reset my PIN"]),
        ("change my address and my phone number", ["change my address", "change my phone number"]),
        (
            "check my balance, block my debit card and then reset my password",
            ["check my balance", "block my debit card", "reset my password"],
        ),
    ],
)
async def test_each_request_runs_in_order(chat, text, plain):
    assert await chat.say(text) == [said for one in plain for said in await says(chat.agent, one)]
    await assert_same(chat, *plain)


async def test_each_request_has_its_own_entities(chat):
    blocked, ordered = await chat.say("block my credit card and order a new debit card")
    assert "credit" in blocked and "debit" in ordered
    message = (await chat.tracker()).latest_message
    assert [message.text[e["start"] : e["end"]] for e in message.entities] == ["debit"]


async def test_the_second_request_waits_for_the_first_ones_form(chat):
    assert await chat.say("I want to send money and block my debit card") == ["Who should get the money?"]
    said = await chat.say("my landlord", "$20", "rent", "yes")
    assert said[1:] == await says(chat.agent, "block my debit card")
    await assert_same(
        chat, "I want to send money", "my landlord", "$20", "rent", "yes", "block my debit card"
    )


async def test_the_second_request_waits_for_the_answer_to_a_storys_question(chat):
    [offer] = await chat.say("I lost my debit card. Also, what's my balance?")
    assert "Shall I block" in offer
    assert (await chat.say("no"))[1:] == await says(chat.agent, "check my balance")


async def test_a_vague_first_request_is_asked_about_and_the_second_waits(chat):
    await chat.say("I want to open an account. Also, block my debit card")
    assert await chat.say("savings") == await says(chat.agent, SAVINGS) + await says(
        chat.agent, "block my debit card"
    )


async def test_calling_off_the_first_request_keeps_the_second(chat):
    said = await chat.say("I want to open an account. Also, block my debit card", "never mind")
    assert said[1:] == await says(chat.agent, "block my debit card")


async def test_an_unknown_request_is_named_and_the_other_served(chat):
    unmet, served = await chat.say("block my debit card and reserve a seat on my flight")
    assert "reserve a seat" in unmet and [served] == await says(chat.agent, "block my debit card")


async def test_a_negated_request_is_none(chat):
    said = await chat.say("Don't close my account, just block my debit card")
    assert said == await says(chat.agent, "block my debit card")


@pytest.mark.parametrize(
    "text",
    [
        "I want to open a savings account for me and my wife",
        "hello, I want to open a savings account",
        "I want to open a savings account with the usual terms and conditions",
    ],
)
async def test_one_request_with_a_conjunction_stays_one(chat, text):
    assert await chat.say(text) == await says(chat.agent, SAVINGS)


async def test_leaving_a_form_goes_on_to_another_kind_of_request(chat):
    said = await chat.say("I want to send money. Also, block my debit card", "stop")
    assert said[1:] == await says(chat.agent, "block my debit card")


async def test_leaving_a_form_confirms_the_next_request_of_its_kind(chat):
    await chat.say("Send $50 to my sister. Also, send $20 to my brother", "stop")
    assert [button["title"] for button in chat.buttons] == ["Yes", "No"]
    assert (await chat.tracker()).active_loop_name is None
    await chat.say("yes")
    assert await chat.slot("amount") == "$20"


async def test_a_value_in_the_background_gives_way_to_the_requests_own(chat):
    await chat.say("I have $900 in savings. Send $50 to my sister")
    assert await chat.slot("amount") == "$50"


async def test_a_restart_empties_the_queue(chat):
    await chat.say("I want to send money and block my debit card", "/restart")
    assert await chat.say("hello") == await says(chat.agent, "hello")
