"""bot/serve.py with real Redis, real PostgreSQL and real Rasa processes."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import aiohttp
import psutil
import pytest

from benchmarks.load import crowd, pastes, send
from bot import serve
from rasa_topid.errors import TopidError
from rasa_topid.questions.wording import Phrases
from rasa_topid.running.project import Project
from tests.dialogue.chat import SAVINGS, VAGUE, says
from tests.servers import HOST, postgres_port, redis_port  # noqa: F401

BOT_FILES = Path(serve.__file__).parent


@pytest.fixture(scope="module")
def variables(redis_port):  # noqa: F811
    others = {name: value for name, value in os.environ.items() if not name.startswith(("SLACK_", "REDIS_"))}
    return others | {"REDIS_HOST": HOST, "REDIS_PORT": str(redis_port)}


@pytest.fixture(scope="module")
def deployment(example_bot, example_model, variables):
    def start(**changes):
        usual = {"credentials": example_bot / "credentials.yml", "variables": variables}
        return serve.deployment(Project.find(example_bot), **(usual | changes))

    return start


@pytest.fixture(scope="module")
def urls(deployment):
    with deployment() as servers:
        yield [server.url for server in servers]


@pytest.fixture
async def session():
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60)) as session:
        yield session


def texts(messages):
    return [message["text"] for message in messages]


def savings_button(question):
    return next(button["payload"] for button in question["buttons"] if "savings" in button["title"].lower())


async def test_fifty_conversations_at_once_change_server_at_every_turn(urls):
    tally = await crowd(urls, users=50)
    assert (len(tally.latencies), tally.lost, tally.wrong) == (350, 0, 0)


async def test_a_double_click_that_reaches_both_servers_runs_the_flow_once(urls, session, example_agent):
    async def double_click():
        sender = uuid4().hex
        (question,) = await send(session, urls[0], sender, VAGUE)
        answers = await asyncio.gather(
            *(send(session, url, sender, savings_button(question)) for url in urls)
        )
        return sorted(map(texts, answers))

    once = sorted([await says(example_agent, SAVINGS), [Phrases().closed]])
    assert await asyncio.gather(*(double_click() for _ in range(10))) == [once] * 10


async def test_long_pastes_are_answered_beside_other_conversations(urls, session, example_bot):
    longest, too_long = (next(pastes(example_bot, length)) for length in (10_000, 40_000))
    pasting = [send(session, urls[0], uuid4().hex, text) for text in (longest, too_long)]
    answer, refusal, tally = await asyncio.gather(*pasting, crowd(urls, users=2))
    assert texts(refusal) == [Phrases().too_long.format(limit="10,000")]
    assert texts(answer) not in ([], texts(refusal))
    assert (tally.lost, tally.wrong) == (0, 0)


async def test_the_second_server_goes_on_when_the_first_is_killed(
    example_bot,
    example_agent,
    variables,
    postgres_port,  # noqa: F811
    session,
):
    command = [sys.executable, serve.__file__, example_bot, "--ports", "0", "0"]
    command += ["--endpoints", BOT_FILES / "endpoints-sql.yml"]
    database = {"DATABASE_URL": f"postgresql://rasa@{HOST}:{postgres_port}/postgres"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=variables | database, **pipes) as script:
        try:
            lines = [script.stdout.readline() for _ in range(2)]
            (first, process), (second, _) = (
                re.search(r"(http\S+) \(process (\d+)", s).groups() for s in lines
            )
            children = psutil.Process(script.pid).children(recursive=True)
            (question,) = await send(session, first, "clicks", VAGUE)
            await send(session, first, "types", VAGUE)
            await send(session, first, "waits", "send $20 to my landlord and block my debit card")
            os.kill(int(process), signal.SIGKILL)
            clicked = await send(session, second, "clicks", savings_button(question))
            typed = await send(session, second, "types", "the savings one")
            await send(session, second, "waits", "rent")
            waited = await send(session, second, "waits", "yes")
        finally:
            script.terminate()
        log = script.stderr.read()
    assert texts(clicked) == texts(typed) == await says(example_agent, SAVINGS)
    sent = 'Sent $20 to landlord, with the reference "rent".'
    assert texts(waited) == [sent, *await says(example_agent, "block my debit card")]
    assert first.startswith(f"http://{HOST}:")
    assert "landlord" not in log
    assert (script.returncode, [child for child in children if child.is_running()]) == (0, [])


def test_a_missing_secret_is_named(deployment):
    with (
        pytest.raises(TopidError, match="SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET"),
        deployment(credentials=BOT_FILES / "credentials.yml"),
    ):
        pass


def test_a_redis_that_is_down_is_named(deployment, variables):
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        wrong = variables | {"REDIS_PORT": str(deaf.getsockname()[1])}
        with pytest.raises(TopidError, match="Start redis-server"), deployment(variables=wrong):
            pass


def test_a_busy_port_is_named(deployment):
    with socket.create_server((HOST, 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(TopidError, match=str(port)), deployment(ports=[0, port]):
            pass
