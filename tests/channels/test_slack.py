"""What holds behind Rasa's stock Slack connector as well as behind ours."""

import json
import re
from pathlib import Path

import pytest

from rasa_topid.questions.question import MAX_LABEL
from rasa_topid.questions.wording import Phrases
from tests.channels.slack import BOT, BOT_FILES, texts, titles, workspace
from tests.dialogue.chat import CHECKING, SAVINGS, VAGUE, says
from tests.dialogue.shop import Shop, rule

MARKUP = re.compile(
    r"[<>*_~`@|]|&\w+;|://|www\.|\w\.(com|org)|\b(amp|lt|gt|mailto|U0\w+|C0\w+)\b", re.IGNORECASE
)


@pytest.fixture(
    params=[Path(__file__).with_name("stock-credentials.yml"), BOT_FILES / "credentials.yml"],
    ids=["stock", "ours"],
)
def credentials(request):
    return request.param


@pytest.fixture
async def slack(example_agent, credentials):
    async with workspace(example_agent, credentials) as slack:
        yield slack


async def test_slack_can_verify_the_address(slack):
    body = json.dumps({"type": "url_verification", "challenge": "abc"})
    assert await slack.request(body) == (200, '"abc"')


@pytest.mark.parametrize("fault", [{"secret": "another"}, {"age": 600}])
async def test_a_request_that_slack_did_not_just_sign_is_refused(slack, fault):
    status, _ = await slack.request(*slack.user().write(SAVINGS), **fault)
    assert (status, await slack.deliver()) == (400, [])


async def test_a_click_answers_the_question(slack, example_agent):
    user = slack.user()
    (question,) = await user.say(VAGUE)
    assert question["channel"] == user.channel
    assert "savings" in question["text"] and "checking" in question["text"]
    assert titles(question)[2:] == [Phrases().exit]
    assert texts(await user.click(question, "checking")) == await says(example_agent, CHECKING)


@pytest.mark.parametrize(
    "reply",
    [
        "the savings one",
        "*savings*",
        "_savings_ please",
        "`savings`",
        "*_the savings one_*",
        f"<@{BOT}> savings",
        "savings <@U012AB3CD>",
        "<!here> savings",
        "~checking~ savings",
        "savings :slightly_smiling_face:",
        "savings please <mailto:jo@example.com|jo@example.com>",
        "the savings one <https://example.com/offers?a=1&amp;b=2>",
    ],
)
async def test_a_typed_reply_answers_the_question_whatever_slack_makes_of_it(slack, example_agent, reply):
    assert texts(await slack.user().say(VAGUE, reply)) == await says(example_agent, SAVINGS)


async def test_an_ampersand_joins_two_answers(slack, example_agent):
    both = await says(example_agent, SAVINGS) + await says(example_agent, CHECKING)
    assert texts(await slack.user().say(VAGUE, "savings &amp; checking")) == both


async def test_a_thumbs_down_is_not_the_number_one(slack):
    assert texts(await slack.user().say(VAGUE, ":-1:")) == [Phrases().rephrase]


async def test_a_mention_is_answered_once_and_its_thread_holds_the_conversation(slack, example_agent):
    user = slack.user("CGENERAL")
    requests = user.write(f"<@{BOT}> {VAGUE}")
    assert len(requests) == 2
    (question,) = await slack.deliver(*requests)
    (answer,) = await user.click(question, "savings")
    assert question["thread_ts"] == answer["thread_ts"] == json.loads(requests[0])["event"]["ts"]
    assert [answer["text"]] == await says(example_agent, SAVINGS)


async def test_a_mention_in_the_thread_answers_the_question(slack, example_agent):
    user = slack.user("CGENERAL")
    (question,) = await user.say(f"<@{BOT}> {VAGUE}")
    posts = await user.say(f"<@{BOT}> checking", thread=question["thread_ts"])
    assert texts(posts) == await says(example_agent, CHECKING)


async def test_talk_among_people_is_left_alone(slack):
    assert await slack.user("CGENERAL").say(SAVINGS) == []


async def test_a_double_click_runs_the_flow_once(slack, example_agent):
    user = slack.user()
    (question,) = await user.say(VAGUE)
    posts = await user.click(question, "savings", times=2)
    assert texts(posts) == [*await says(example_agent, SAVINGS), Phrases().closed]


async def test_a_bystanders_click_runs_nothing_and_leaves_the_question_open(slack, example_agent):
    user, bystander = slack.user("CGENERAL"), slack.user("CGENERAL")
    (question,) = await user.say(f"<@{BOT}> {VAGUE}")
    assert texts(await bystander.click(question, "checking")) == [Phrases().closed]
    assert texts(await user.click(question, "savings")) == await says(example_agent, SAVINGS)


async def test_a_retry_after_a_slow_answer_is_not_served_again(slack):
    requests = slack.user().write("block my debit card")
    assert len(await slack.deliver(*requests)) == 1
    retry = {"X-Slack-Retry-Num": "1", "X-Slack-Retry-Reason": "http_timeout"}
    assert await slack.deliver(*requests, headers=retry) == []


@pytest.mark.parametrize(
    "text",
    [
        "I want to invite <!channel> to a party",
        "I want to invite &lt;!channel&gt; to a party",
        "please ping @here and wake @everyone",
        "I want to hire <@U012AB3CD>",
        "I want to hire <@U0ABCDEFG>",
        "I'd like to join <#C0ABCDEFG|gardening>",
        "I want to visit <https://example.com/a|example.com>",
        "I want to visit <https://example.com>",
        "I want to email <mailto:jo@example.com|jo@example.com>",
        "I would like to *reserve* a _seat_ and request a `special meal`",
        "I want to order fish &amp; chips",
        "I want to book a B&amp;B",
    ],
)
async def test_an_unmet_request_is_named_without_its_markup(slack, text):
    posts = await slack.user().say(text)
    assert posts
    assert [post["text"] for post in posts if MARKUP.search(post["text"])] == []


_REPORTS = {
    "report_sales": "<!channel> sales",
    "report_stock": "*stock* <@U012AB3CD>",
    "report_costs": "<https://example.com|costs> `costs`",
    "report_staff": "_staff_ @here www.example.com",
}


@pytest.fixture(scope="module")
def reports_agent(tmp_path_factory, example_actions):
    """Its examples were pasted from Slack, markup and all. One label is as long as a label can be."""
    shop = Shop(tmp_path_factory.mktemp("reports"))
    for intent, words in _REPORTS.items():
        starts = (
            "print the",
            "I want to print the",
            "please print a",
            "can you print my",
            "I need the",
            "send the",
        )
        shop.examples[intent] = [f"{start} {words} report" for start in starts]
        shop.examples[intent].append("I want to print the report")
        shop.rules[intent] = rule(intent, f"utter_{intent}")
        shop.responses[f"utter_{intent}"] = [{"text": intent}]
    shop.policy["labels"] = {"report_sales": "Sales by région 📈 & shop ".ljust(MAX_LABEL, "x")}
    return shop.start(example_actions)


async def test_four_options_and_the_longest_label_fit_slacks_buttons(reports_agent, credentials):
    async with workspace(reports_agent, credentials) as slack:
        user = slack.user()
        (question,) = await user.say("I want to print the report")
        assert len(titles(question)) == 5
        assert max(map(len, titles(question))) == MAX_LABEL
        assert texts(await user.click(question, "sales")) == ["report_sales"]


async def test_markup_in_training_data_reaches_no_question(reports_agent, credentials):
    async with workspace(reports_agent, credentials) as slack:
        (question,) = await slack.user().say("I want to print the report")
    section, _ = question["blocks"]
    shown = [question["text"].replace("&amp; shop", ""), section["text"]["text"], *titles(question)]
    assert [text for text in shown if MARKUP.search(text)] == []
