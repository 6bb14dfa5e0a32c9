"""Questions in and around the example bot's form and story."""

import pytest

from rasa_topid.questions.wording import Phrases
from tests.dialogue.chat import CRISIS, SAVINGS, VAGUE, assert_same, parsed_as, says

AT_AMOUNT = ("I want to send money", "my landlord")
AT_REFERENCE = (*AT_AMOUNT, "$20")


@pytest.mark.parametrize(
    "text", ["for my account", VAGUE, "qwzx", "rent and bills", pytest.param("x" * 20_000, id="long")]
)
async def test_a_free_text_slot_is_filled_with_no_question(chat, text):
    [answer] = await chat.say(*AT_REFERENCE, text)
    assert not chat.buttons and text in answer
    assert await chat.slot("requested_slot") == "confirmed"


async def test_a_torn_side_question_is_cleared_up_and_the_form_resumes(chat):
    await chat.say(*AT_AMOUNT, VAGUE)
    assert await chat.say("savings") == [*await says(chat.agent, SAVINGS), "How much would you like to send?"]
    await assert_same(chat, *AT_AMOUNT, SAVINGS)


async def test_a_user_who_ignores_the_question_and_answers_the_form_is_served(chat):
    await chat.say(*AT_AMOUNT, VAGUE, "$20")
    await assert_same(chat, *AT_REFERENCE)


async def test_after_never_mind_the_form_asks_again(chat):
    said = await chat.say(*AT_AMOUNT, VAGUE, "never mind")
    assert said[-1] == "How much would you like to send?"
    await chat.say("$20")
    await assert_same(chat, *AT_REFERENCE)


async def test_a_lost_message_in_a_form_starts_no_other_flow(chat):
    unmet, prompt = await chat.say(*AT_AMOUNT, "I would like to reserve a seat on my flight")
    assert "reserve a seat" in unmet and prompt == "How much would you like to send?"


async def test_a_late_click_does_not_become_a_slot_value(chat):
    await chat.say(VAGUE, "savings", *AT_REFERENCE)
    [answer] = await chat.say(chat.payload("checking"))
    assert "closed" in answer
    await assert_same(chat, SAVINGS, *AT_REFERENCE)


async def test_a_story_goes_on_after_a_late_click(chat):
    await chat.say(VAGUE, "savings", "I lost my debit card")
    assert await chat.say(chat.payload("checking"), "yes") == await says(
        chat.agent, "I lost my debit card", "yes"
    )


@pytest.mark.parametrize(
    "reply", ["the first", "block my debit card", "change my address", "qwzx", "neither"]
)
async def test_a_replay_never_fills_the_slot_that_the_user_was_not_answering(chat, reply):
    await chat.say(*AT_REFERENCE)
    # A free-text slot lets through only what it lists, and a vague message goes by its likeliest intent.
    with parsed_as(chat.agent, "check_balance"):
        await chat.say(VAGUE)
    assert chat.buttons
    await chat.say(reply, *["neither"] * (reply == "qwzx"))
    assert await chat.slot("reference") is None


async def test_a_part_of_a_message_that_the_form_rejected_fills_no_slot(chat):
    await chat.say(*AT_REFERENCE)
    with parsed_as(chat.agent, "check_balance"):
        said = await chat.say("change my address and check my balance")
    assert said == [
        *await says(chat.agent, "change my address"),
        "What reference should go with the transfer?",
    ]
    assert (await chat.say("rent", "yes"))[1:] == await says(chat.agent, "check my balance")


@pytest.mark.parametrize("reply", ["ok wait", "hmm"])
async def test_hesitation_is_no_consent(chat, reply):
    said = await chat.say(*AT_REFERENCE, "rent", reply)
    assert said and await chat.slot("requested_slot") == "confirmed"
    assert (await chat.say("yes send it"))[0].startswith("Sent $20")


@pytest.mark.parametrize("place", [AT_AMOUNT, AT_REFERENCE, (*AT_AMOUNT, VAGUE)])
async def test_a_crisis_in_a_form_gets_the_line_and_fills_no_slot(chat, place):
    assert await chat.say(*place, CRISIS) == [Phrases().crisis]
    assert await chat.say("nobody would understand")
    assert await chat.slot("reference") is None
    assert (await chat.tracker()).active_loop_name == "transfer_form"


@pytest.mark.parametrize("pick", ["the second one", "credit card"])
async def test_a_typed_pick_of_the_forms_own_button_is_a_click(chat, pick):
    assert await chat.say("block my card", pick) == await says(chat.agent, "block my credit card")


@pytest.mark.parametrize("before", [(*AT_REFERENCE, "rent"), ("I lost my debit card",)])
async def test_an_ok_to_the_crisis_line_confirms_nothing(chat, before):
    question = await chat.say(*before)
    assert await chat.say(CRISIS, "ok") == question
    assert await chat.say("yes") == await says(chat.agent, *before, "yes")


async def test_a_yes_that_came_after_our_question_is_not_the_forms(chat):
    await chat.say(*AT_REFERENCE, "rent", VAGUE, "/affirm")
    assert (await chat.slot("confirmed"), await chat.slot("amount")) == (None, "$20")
