"""Questions in and around the example bot's form and story."""

import pytest

from tests.dialogue.chat import SAVINGS, VAGUE, assert_same, says

AT_AMOUNT = ("I want to send money", "my landlord")
AT_REFERENCE = (*AT_AMOUNT, "$20")


@pytest.mark.parametrize(
    "text", ["for my account", VAGUE, "qwzx", "rent and bills", pytest.param("x" * 20_000, id="long")]
)
async def test_a_free_text_slot_is_filled_with_no_question(chat, text):
    [answer] = await chat.say(*AT_REFERENCE, text)
    assert not chat.buttons and text in answer
    assert (await chat.tracker()).active_loop_name is None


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
    await chat.say(VAGUE, "savings", "I lost my card")
    assert await chat.say(chat.payload("checking"), "yes") == await says(chat.agent, "I lost my card", "yes")
