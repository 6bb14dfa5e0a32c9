"""What our connector adds to Rasa's."""

import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.channels.slack_text import plain_text
from tests.channels.slack import BOT, BOT_FILES, envelope, texts, workspace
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
    _, mention = user.write(f"<@{BOT}> block my card")
    (answer,) = await slack.deliver(mention)
    await user.say(f"<@{BOT}> /session_start", thread=answer["thread_ts"])
    edit = json.loads(mention)["event"] | {
        "text": f"<@{BOT}> block my card, please",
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
    assert await user.say("block my card", thread=thread) == []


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


async def test_a_post_that_meets_the_rate_limit_is_sent_again(slack, example_agent):
    user = slack.user()
    slack.rate_limits = 1
    assert texts(await user.say(VAGUE, "savings")) == await says(example_agent, SAVINGS)


async def test_what_the_bots_own_action_echoes_stays_text(slack):
    reference = "&lt;!channel&gt; <!here> <@U012AB3CD> <https://example.com|rent> &amp; *bills*"
    (post,) = await slack.user().say("I want to send money to my landlord", "*$900*", reference)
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


@pytest.mark.parametrize(
    ("delivered", "written"),
    [
        ("<mailto:jo_b@example.com|jo_b@example.com>", "jo_b@example.com"),
        ("<tel:5550100|555-0100>", "555-0100"),
        ("*<https://example.com/_a_/?b=1&amp;c=:d:>*", "https://example.com/_a_/?b=1&c=:d:"),
        ("<#C01|general> <#C01|> <!subteam^S01|@billing> <!here|here>", "#general #C01 @billing @here"),
        ("(*_very_* ~old~), `new`!", "(very old), new!"),
        ("```one\ntwo```\n&gt; three", "one\ntwo\nthree"),
        ("2*3*4 a_b_c * ** a::b::c at 10:30:45", "2*3*4 a_b_c * ** a::b::c at 10:30:45"),
        (":+1::skin-tone-3: :two::tada:", "👍 2"),
        (":wave:", ":wave:"),
        ("&amp;lt; &copy", "&lt; &copy"),
    ],
)
def test_markup_is_taken_off(delivered, written):
    assert plain_text(delivered) == written


@given(st.text(st.sampled_from("ab &<>|;#@!\n") | st.characters(exclude_characters="*_~`:")))
def test_unstyled_text_comes_back_as_it_was_written(text):
    assert plain_text(escape(f"a{text}a").replace("\n", "\n ")) == f"a{text}a".replace("\n", "\n ")


@given(st.text(st.sampled_from("a1 *_~`<>|:&;@#!\n")))
def test_no_markup_crashes_the_reader_or_grows_the_text(text):
    assert len(plain_text(text)) <= len(text)
