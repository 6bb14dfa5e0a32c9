"""What our connector adds to Rasa's."""

import asyncio
import json

import pytest

from tests.channels.slack import BOT, BOT_FILES, envelope, error, gateway_page, hang_up, texts, workspace
from tests.dialogue.chat import CHECKING, SAVINGS, VAGUE, says


@pytest.fixture
async def slack(example_agent):
    async with workspace(example_agent, BOT_FILES / "credentials.yml") as slack:
        yield slack


@pytest.mark.parametrize("reason", ["http_timeout", "http_error", "connection_failed"])
async def test_a_retry_is_served_only_if_the_first_try_never_came(slack, reason):
    retry = {"X-Slack-Retry-Num": "1", "X-Slack-Retry-Reason": reason}
    requests = slack.user().write(VAGUE)
    assert len(await slack.deliver(*requests, headers=retry)) == 1
    assert await slack.deliver(*requests, headers=retry) == []


async def test_a_retry_that_overtakes_the_first_try_is_not_served_again(slack):
    assert len(await slack.deliver(*slack.user().write(VAGUE) * 2)) == 1


async def test_the_same_words_sent_twice_are_two_messages(slack):
    user = slack.user()
    assert texts(await user.say(SAVINGS)) == texts(await user.say(SAVINGS)) != []


async def test_editing_a_mention_does_not_run_it_again_even_in_a_later_session(slack):
    user = slack.user("CGENERAL")
    _, mention = user.write(f"<@{BOT}> block my debit card")
    (answer,) = await slack.deliver(mention)
    await user.say(f"<@{BOT}> /session_start", thread=answer["thread_ts"])
    edit = json.loads(mention)["event"] | {
        "text": f"<@{BOT}> block my debit card, please",
        "edited": {"user": user.id},
    }
    assert await slack.deliver(envelope(edit)) == []


async def test_direct_messages_are_answered_where_they_were_written(slack, example_agent):
    user = slack.user()
    (question,) = await user.say(VAGUE)
    (answer,) = await user.say("savings", thread=question["ts"])
    assert "thread_ts" not in question
    assert (answer["thread_ts"], [answer["text"]]) == (question["ts"], await says(example_agent, SAVINGS))
    (question,) = await user.say(VAGUE)
    (answer,) = await user.click(question, "savings")
    assert "thread_ts" not in answer


async def test_only_the_askers_answer_in_the_thread_needs_no_mention(slack, example_agent):
    user, bystander = slack.user("CGENERAL"), slack.user("CGENERAL")
    (question,) = await user.say(f"<@{BOT}> {VAGUE}")
    thread = question["thread_ts"]
    assert await bystander.say("checking", thread=thread) == []
    assert await user.say("checking") == []
    assert texts(await user.say("savings", thread=thread)) == await says(example_agent, SAVINGS)
    assert await user.say("block my debit card", thread=thread) == []


async def test_two_threads_of_one_user_keep_their_own_questions(slack, example_agent):
    user = slack.user("CGENERAL")
    (first,), (second,) = [await user.say(f"<@{BOT}> {VAGUE}") for _ in range(2)]
    assert texts(await user.click(first, "savings")) == await says(example_agent, SAVINGS)
    assert texts(await user.say("checking", thread=second["thread_ts"])) == await says(
        example_agent, CHECKING
    )


async def test_a_content_type_with_a_charset_is_served(slack, example_agent):
    user = slack.user()
    (question,) = await user.say(VAGUE, content_type="application/json; charset=utf-8")
    posts = await user.click(question, "savings", charset="; charset=utf-8")
    assert texts(posts) == await says(example_agent, SAVINGS)


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr("rasa_topid.channels.slack_output.RETRY_SECONDS", (0.01,) * 4)


RATE_LIMIT = error("ratelimited", 429, **{"Retry-After": "0"})


@pytest.mark.parametrize(
    "faults",
    [[RATE_LIMIT] * 4, [gateway_page], [error("internal_error"), error("fatal_error", 500)], [hang_up]],
)
async def test_a_post_that_fails_for_a_while_is_sent_again(slack, example_agent, short_pauses, faults):
    slack.faults = list(faults)
    assert texts(await slack.user().say(SAVINGS)) == await says(example_agent, SAVINGS)


@pytest.mark.parametrize("faults", [[gateway_page] * 5, [RATE_LIMIT] * 5, [error("channel_not_found")]])
async def test_a_transfer_is_sent_once_though_its_receipt_is_never_posted(slack, short_pauses, faults):
    user = slack.user()
    await user.say("send $50 to my sister", "rent")
    slack.faults = list(faults)
    assert (await user.say("yes"), slack.faults) == ([], [])
    (answer,) = await user.say("yes")
    assert "$50" not in answer["text"]


async def test_the_turn_is_saved_while_its_posts_wait_and_they_keep_their_order(slack, example_agent):
    user, saved = slack.user(), []

    async def refuse_once_saved(request):
        for _ in range(200):
            tracker = await example_agent.tracker_store.retrieve(user.id)
            saved[:] = [event.text for event in tracker.events if event.type_name == "bot"]
            if len(saved) > 1:
                break
            await asyncio.sleep(0.05)
        return await RATE_LIMIT(request)

    await user.say("I want to send money")
    slack.faults = [refuse_once_saved]
    posts = await user.say("what are the transfer fees?")
    assert len(posts) == 2 and texts(posts) == saved[-2:]


async def test_what_lies_between_two_links_reaches_the_bot(slack, example_agent):
    user = slack.user()
    await user.say("I paid at <https://shop.example/x> so block my card, I am <mailto:a@b.co|a@b.co>")
    tracker = await example_agent.tracker_store.retrieve(user.id)
    heard = next(event.text for event in tracker.events if event.type_name == "user")
    assert heard == "I paid at https://shop.example/x so block my card, I am a@b.co"


@pytest.mark.parametrize("aside", ["~block my debit card~ ", "&gt; block my debit card\n"])
async def test_struck_out_and_quoted_words_are_no_request(slack, example_agent, aside):
    assert texts(await slack.user().say(aside + SAVINGS)) == await says(example_agent, SAVINGS)
    (answer,) = await slack.user().say(aside)
    assert "blocked" not in answer["text"]


@pytest.mark.parametrize(
    "aside", ["<@U012AB3CD> checking?", "checking, <@U012AB3CD>?", "<!here> checking", "&gt; checking"]
)
async def test_a_word_to_a_colleague_leaves_the_question_open(slack, example_agent, aside):
    user = slack.user("CGENERAL")
    (question,) = await user.say(f"<@{BOT}> {VAGUE}")
    assert await user.say(aside, thread=question["thread_ts"]) == []
    assert texts(await user.say("savings", thread=question["thread_ts"])) == await says(
        example_agent, SAVINGS
    )


@pytest.mark.parametrize("text", [f"&gt; <@{BOT}> {SAVINGS}\nlook!", f"<@U012AB3CD> tell <@{BOT}> {SAVINGS}"])
async def test_a_mention_that_does_not_speak_to_the_bot_is_left_alone(slack, text):
    assert await slack.user("CGENERAL").say(text) == []


@pytest.mark.parametrize("name", ["<@U012AB3CD>", "to <@U012AB3CD>"])
async def test_a_colleague_can_be_the_answer_to_a_form(slack, name):
    user = slack.user("CGENERAL")
    (who,) = await user.say(f"<@{BOT}> I want to send money")
    assert texts(await user.say(name, thread=who["thread_ts"])) == ["How much would you like to send?"]


async def test_what_the_bots_own_action_echoes_stays_text(slack):
    reference = "&lt;!channel&gt; <!here> <@U012AB3CD> <https://example.com|rent> &amp; *bills*"
    (post,) = await slack.user().say("I want to send money to my landlord", "*$900*", reference, "yes")
    assert post["text"] == (
        'Sent $900 to landlord, with the reference "&lt;!channel&gt; @here @U012AB3CD rent &amp; bills".'
    )
    assert (post["mrkdwn"], post["parse"], post.get("link_names")) == (False, "none", None)


async def test_an_attachment_needs_no_text(slack):
    response = {"text": None, "attachment": {"title": "Fees"}}
    await slack.connector.get_output_channel("CGENERAL").send_response("U1", response)
    (post,) = await slack.deliver()
    assert post["attachments"] == [{"title": "Fees"}]


async def test_a_custom_response_keeps_its_formatting(slack):
    formatted = "*See* <https://example.com|our fees>"
    await slack.connector.get_output_channel("CGENERAL").send_response("U1", {"custom": {"text": formatted}})
    (post,) = await slack.deliver()
    assert (post["channel"], post["text"], post.get("mrkdwn", True)) == ("CGENERAL", formatted, True)
