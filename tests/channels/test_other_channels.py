"""REST, Socket.IO, and channels with no buttons or with small ones."""

import json
import re
from contextlib import asynccontextmanager
from uuid import uuid4

import aiohttp
import pytest
from rasa.core.channels import OutputChannel, RestInput, SocketIOInput, UserMessage

from benchmarks.load import send
from rasa_topid import protocol
from rasa_topid.questions.wording import Phrases
from tests.channels.webhooks import serving
from tests.dialogue.chat import CHECKING, SAVINGS, VAGUE, Chat, says


async def test_rest_sends_the_question_as_one_message_and_takes_its_payload(example_agent):
    async with serving(example_agent, RestInput()) as url, aiohttp.ClientSession() as session:
        sender = uuid4().hex
        (question,) = await send(session, url, sender, VAGUE)
        (button,) = (button for button in question["buttons"] if "savings" in button["title"].lower())
        (answer,) = await send(session, url, sender, button["payload"])
    assert [answer["text"]] == await says(example_agent, SAVINGS)


@asynccontextmanager
async def web_chat(url, session):
    """Yield a function that sends a text and returns the bot's next message.

    It speaks Socket.IO's frames itself, as the library's client needs a later aiohttp than Rasa allows.
    """
    address = f"{url}/socket.io/?EIO=4&transport=websocket"
    async with aiohttp.ClientSession() as browser, browser.ws_connect(address, receive_timeout=20) as socket:

        async def emit(event, **data):
            await socket.send_str("42" + json.dumps([event, {"session_id": session, **data}]))
            return json.loads((await socket.receive_str()).removeprefix("42"))[1]

        await socket.receive_str()
        await socket.send_str("40")
        await socket.receive_str()
        assert await emit("session_request") == session
        yield lambda text: emit("user_uttered", message=text)


async def test_socket_io_offers_quick_replies_and_takes_a_typed_one(example_agent):
    async with serving(example_agent, SocketIOInput()) as url, web_chat(url, uuid4().hex) as say:
        question = await say(VAGUE)
        answer = await say("the checking one")
    assert [reply["title"] for reply in question["quick_replies"]][2:] == [Phrases().exit]
    assert [answer["text"]] == await says(example_agent, CHECKING)


async def test_a_socket_io_question_outlives_a_reload_of_the_page(example_agent):
    session = uuid4().hex
    async with serving(example_agent, SocketIOInput(session_persistence=True)) as url:
        async with web_chat(url, session) as say:
            options = (await say(VAGUE))["quick_replies"]
        async with web_chat(url, session) as say:
            answer = await say(next(o["payload"] for o in options if "savings" in o["title"].lower()))
    assert [answer["text"]] == await says(example_agent, SAVINGS)


class TextOnly(OutputChannel):
    """Like SMS. Rasa turns each button into a numbered line."""

    def __init__(self, agent):
        self._agent, self._sender, self._lines = agent, uuid4().hex, []

    async def send_text_message(self, recipient_id, text, **kwargs):
        self._lines.append(text)

    async def say(self, text):
        self._lines = []
        await self._agent.handle_message(UserMessage(text, self, self._sender))
        return self._lines


@pytest.mark.parametrize(
    "reply", ["2", "2.", "#2", "{title}", "2: {title}", "{payload}", "({payload})", "{line}"]
)
async def test_any_part_of_a_numbered_line_chooses_its_option(example_agent, reply):
    phone = TextOnly(example_agent)
    _, _, line, _ = await phone.say(VAGUE)
    title, payload = re.fullmatch(r"2: (.+) \((\S+)\)", line).groups()
    plainly = SAVINGS if "savings" in title.lower() else CHECKING
    answer = await phone.say(reply.format(title=title, payload=payload, line=line))
    assert answer == await says(example_agent, plainly)


async def test_the_exits_number_takes_the_exit(example_agent):
    phone = TextOnly(example_agent)
    assert (await phone.say(VAGUE))[-1].startswith(f"3: {Phrases().exit} ")
    assert await phone.say("3") == [Phrases().rephrase]


async def test_a_number_past_the_exit_gets_the_list_again(example_agent):
    phone = TextOnly(example_agent)
    _, *options = await phone.say(VAGUE)
    assert (await phone.say("4"))[1:] == options


async def test_payloads_fit_telegrams_64_bytes(example_agent):
    chat = Chat(example_agent)
    await chat.say(VAGUE)
    payloads = [button["payload"] for button in chat.buttons]
    # They hold no intent's name, so no bot can have longer ones.
    assert [protocol.read_click(payload)[1] for payload in payloads] == ["1", "2", protocol.EXIT]
    assert max(len(payload.encode()) for payload in payloads) <= 64
