"""A question, its answer, and the conversation after it, on the example bot."""

import pytest

from rasa_topid.clarify.records import exchanges, is_replay
from rasa_topid.questions.wording import Phrases
from tests.dialogue.chat import CHECKING, CRISIS, SAVINGS, VAGUE, assert_same, says


async def test_a_vague_message_gets_one_question_with_the_exit_last(chat):
    [question] = await chat.say(VAGUE)
    assert "savings" in question and "checking" in question
    assert len(chat.buttons) == 3 and chat.buttons[-1]["title"] == "Neither"
    assert all(len(button["payload"].encode()) <= 64 for button in chat.buttons)


@pytest.mark.parametrize(("reply", "plain"), [("the savings one", SAVINGS), ("checking", CHECKING)])
async def test_a_typed_answer_gets_what_the_plain_request_gets(chat, reply, plain):
    assert await chat.say(VAGUE, reply) == await says(chat.agent, plain)
    await assert_same(chat, plain)


async def test_an_option_that_is_only_implied_is_confirmed(chat):
    await chat.say(VAGUE, "not savings")
    assert [button["title"] for button in chat.buttons] == ["Yes", "No"]
    assert await chat.say("yes") == await says(chat.agent, CHECKING)
    await assert_same(chat, CHECKING)


async def test_a_click_and_an_ordinal_pick_the_same_option(chat):
    await chat.say(VAGUE)
    assert await chat.say(chat.buttons[1]["payload"]) == await says(chat.agent, VAGUE, "the second")


async def test_stories_see_the_same_history_after_a_rule_turn(chat):
    await chat.say("hello", VAGUE, "savings", "I lost my debit card", "yes")
    await assert_same(chat, "hello", SAVINGS, "I lost my debit card", "yes")


@pytest.mark.parametrize("amount", ["$500", "$70"])
async def test_the_entities_of_the_vague_message_are_kept(chat, amount):
    assert await chat.say(f"I want to open an account with {amount}", "savings") == await says(
        chat.agent, f"{SAVINGS} with {amount}"
    )
    assert await chat.slot("opening_deposit") == amount


async def test_the_entities_of_the_reply_count(chat):
    await chat.say("I want to open an account with $500", "savings, but with $77")
    assert await chat.slot("opening_deposit") == "$77"


async def test_an_option_number_is_no_entity(chat):
    await chat.say(VAGUE, "2")
    assert (await chat.tracker()).latest_message.entities == []


async def test_both_runs_both_in_the_order_named(chat):
    expected = await says(chat.agent, CHECKING) + await says(chat.agent, SAVINGS)
    assert await chat.say(VAGUE, "checking and then savings") == expected
    await assert_same(chat, CHECKING, SAVINGS)


async def test_neither_reaches_the_bots_fallback_rule(chat):
    said = await chat.say(VAGUE, "neither")
    message = (await chat.tracker()).latest_message
    assert (message.intent_name, [message.parse_data["clarification"]["unmet"]]) == ("nlu_fallback", said)


async def test_never_mind_leaves_no_trace(chat):
    assert await chat.say("hello", VAGUE, "never mind")
    await assert_same(chat, "hello")


async def test_yes_to_an_either_or_is_asked_again_once_only(chat):
    [question] = await chat.say(VAGUE)
    [again] = await chat.say("yes")
    assert question in again
    [last] = await chat.say("yes")
    assert question not in last


async def test_the_answer_counts_after_asking_again(chat):
    await chat.say(VAGUE, "yes", "savings")
    await assert_same(chat, SAVINGS)


async def test_repeating_the_vague_message_does_not_loop(chat):
    [question] = await chat.say(VAGUE)
    [last] = await chat.say(VAGUE, VAGUE)
    assert question not in last


@pytest.mark.parametrize("request_", ["what's my balance?", "/check_balance"])
async def test_a_new_request_is_simply_served(chat, request_):
    assert await chat.say(VAGUE, request_) == await says(chat.agent, request_)
    await assert_same(chat, request_)


async def test_the_sub_intents_of_an_faq_are_told_apart(chat):
    await chat.say("what are your fees?")
    assert await chat.say(chat.payload("transfer")) == await says(chat.agent, "what does a transfer cost?")
    assert (await chat.tracker()).latest_message.full_retrieval_intent_name == "faq/transfer_fees"


async def test_an_untrained_request_is_named(chat):
    [answer] = await chat.say("I would like to reserve a seat and request a special meal on my flight")
    assert "reserve a seat or request a special meal" in answer


async def test_a_request_that_is_ruled_out_is_neither_run_nor_offered(chat):
    [answer] = await chat.say("please don't block my card")
    assert "block" not in answer and not chat.buttons


async def test_the_log_tells_what_was_asked_and_chosen(chat):
    await chat.say(VAGUE, "yes", "savings", VAGUE, "/back", VAGUE)
    events = await chat.events()
    answered, abandoned, still_open = exchanges(events)
    assert (answered.message, answered.reply, answered.chosen) == (
        VAGUE,
        "savings",
        ("open_savings_account",),
    )
    assert (abandoned.outcome, still_open.outcome) == ("abandoned", "open")
    assert [event["text"] for event in events if event["event"] == "user" and is_replay(event)] == [VAGUE]


async def test_the_users_text_is_stored_only_in_the_message_and_its_replay(chat):
    await chat.say("I want to open an account with $4321", "savings")
    holders = [event["event"] for event in await chat.events() if "an account with $4321" in str(event)]
    assert holders == ["user", "user"]


@pytest.mark.parametrize("reply", ["what's the difference?", "give me a minute"])
async def test_the_question_stays_open_after_a_reply_that_puts_it_off(chat, reply):
    [question] = await chat.say(VAGUE)
    assert await chat.say(reply) not in ([], [question])
    await chat.say("savings")
    await assert_same(chat, SAVINGS)
    assert [exchange.outcome for exchange in exchanges(await chat.events())] == ["chosen"]


@pytest.mark.parametrize("before", [(), (VAGUE,), ("I lost my debit card",), ("qwzx vbnm",)])
async def test_a_crisis_gets_the_line_wherever_it_comes(chat, before):
    assert await chat.say(*before, CRISIS) == [Phrases().crisis]
    assert await chat.say(SAVINGS) == await says(chat.agent, SAVINGS)


async def test_the_second_failure_in_a_row_says_what_the_bot_can_do(chat):
    first = await chat.say("qwzx vbnm")
    assert await chat.say("hello", "qwzx vbnm") == first
    [second] = await chat.say("qwzx vbnm")
    assert second.startswith(Phrases().can_do.partition("{")[0])


@pytest.mark.parametrize("before", [(), (VAGUE,), ("I want to send money", "my landlord")])
async def test_an_intent_to_confirm_never_runs_without_a_yes(chat, before):
    [closed] = await says(chat.agent, "/close_account")
    assert closed not in await chat.say(*before, "close my account")
    assert closed in await chat.say("yes")


@pytest.mark.parametrize(("answer", "plain"), [("yes block it", "yes"), ("no, don't block my card", "no")])
async def test_an_answer_to_a_storys_question_goes_to_its_branch(chat, answer, plain):
    assert await chat.say("I lost my debit card", answer) == await says(
        chat.agent, "I lost my debit card", plain
    )


async def test_a_story_still_waits_after_the_user_hesitates(chat):
    assert "blocked" not in " ".join(await chat.say("I lost my debit card", "hmm, let me think"))
    assert await chat.say("yes") == await says(chat.agent, "I lost my debit card", "yes")


async def test_a_follow_up_is_read_with_the_request_before_it(chat):
    balance = await chat.say("what's my balance?")
    assert await chat.say("thanks", "and in savings?") == balance


async def test_a_value_that_is_taken_back_fills_no_slot(chat):
    await chat.say(f"{SAVINGS} with $60, not $50")
    assert await chat.slot("opening_deposit") == "$60"
