"""Slack's side of a conversation, on loopback: it signs what users do, and takes the bot's posts."""

import asyncio
import hashlib
import hmac
import json
import time
from contextlib import asynccontextmanager
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlencode
from uuid import uuid4

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer as LoopbackServer
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.web.async_client import AsyncWebClient

from rasa_topid.running.files import read_yaml
from tests.channels.webhooks import serving

BOT_FILES = Path(__file__).parents[2] / "bot"
TOKEN, SECRET, BOT = "test-token", "test-secret", "UBOT"
_clock = count(1)


def _timestamp():
    return f"1700000000.{next(_clock):06}"


def titles(post):
    return [button["text"]["text"] for button in post["blocks"][1]["elements"]]


def texts(posts):
    return [post["text"] for post in posts]


def error(name, status=200, **headers):
    async def answer(request):
        return web.json_response({"ok": False, "error": name}, status=status, headers=headers)

    return answer


async def gateway_page(request):
    return web.Response(text="<h1>Service Unavailable</h1>", content_type="text/html", status=503)


async def hang_up(request):
    request.transport.close()
    return web.Response()


class Workspace:
    """Sends the `events` that the app subscribes to. Each act returns the bot's posts in answer to it."""

    def __init__(self, events):
        self.events = events
        self.faults = []
        """What to answer the next posts with, in place of taking them."""
        self._posts = []

    async def post_message(self, request):
        if self.faults:
            return await self.faults.pop(0)(request)
        post = await request.json()
        assert request.headers["Authorization"] == f"Bearer {TOKEN}"
        try:
            for block in Block.parse_all(post.get("blocks")):
                block.to_dict()  # checks Slack's limits, as its own SDK records them
        except SlackObjectFormationError:
            return web.json_response({"ok": False, "error": "invalid_blocks"})
        self._posts.append(post | {"ts": _timestamp()})
        return web.json_response({"ok": True})

    async def request(self, body, content_type="application/json", *, secret=SECRET, age=0, headers=None):
        sent = str(int(time.time()) - age)
        digest = hmac.new(secret.encode(), f"v0:{sent}:{body}".encode(), hashlib.sha256).hexdigest()
        signed = {"X-Slack-Request-Timestamp": sent, "X-Slack-Signature": f"v0={digest}"}
        headers = {"Content-Type": content_type, **signed, **(headers or {})}
        async with aiohttp.request("POST", self.url, data=body.encode(), headers=headers) as response:
            return response.status, await response.text()

    async def deliver(self, *bodies, **options):
        """Send the requests all at once."""
        for status, _ in await asyncio.gather(*(self.request(body, **options) for body in bodies)):
            assert 200 <= status < 300
        await asyncio.gather(*self.connector._background_tasks)
        posts, self._posts = self._posts, []
        return posts

    def user(self, channel=None):
        """Someone new, in that channel or else in a direct message."""
        name = uuid4().hex[:8].upper()
        return User(self, f"U{name}", channel or f"D{name}")


class User:
    def __init__(self, workspace, name, channel):
        self.workspace, self.id, self.channel = workspace, name, channel

    def write(self, text, *, thread=None):
        """The requests that Slack makes of one message."""
        event = {"user": self.id, "channel": self.channel, "text": text, "ts": _timestamp()}
        event |= {"thread_ts": thread} if thread else {}
        is_direct, events = self.channel.startswith("D"), []
        if ("message.im" if is_direct else "message.channels") in self.workspace.events:
            events.append(event | {"type": "message", "channel_type": "im" if is_direct else "channel"})
        if f"<@{BOT}>" in text and not is_direct and "app_mention" in self.workspace.events:
            events.append(event | {"type": "app_mention"})
        return [envelope(event) for event in events]

    async def say(self, *messages, thread=None, **options):
        for text in messages:
            posts = await self.workspace.deliver(*self.write(text, thread=thread), **options)
        return posts

    async def click(self, post, word, *, times=1, charset=""):
        (button,) = (b for b in post["blocks"][1]["elements"] if word in b["text"]["text"].lower())
        payload = {
            "type": "block_actions",
            "user": {"id": self.id},
            "channel": {"id": post["channel"]},
            "message": {key: post[key] for key in ("ts", "thread_ts") if key in post},
            "actions": [button],
        }
        body = urlencode({"payload": json.dumps(payload)})
        form = f"application/x-www-form-urlencoded{charset}"
        return await self.workspace.deliver(*[body] * times, content_type=form)


def envelope(event):
    wrapping = {"type": "event_callback", "event_id": uuid4().hex, "authorizations": [{"user_id": BOT}]}
    return json.dumps(wrapping | {"event": event})


@asynccontextmanager
async def workspace(agent, credentials):
    """An app made from our manifest, with `agent` behind the connector that the credentials file names."""
    from rasa.core.run import create_http_input_channels

    settings = read_yaml(BOT_FILES / "slack-manifest.yml")["settings"]
    slack = Workspace(settings["event_subscriptions"]["bot_events"])
    path = "/" + settings["event_subscriptions"]["request_url"].split("/", 3)[3]
    api = web.Application()
    api.router.add_post("/chat.postMessage", slack.post_message)
    with patch.dict("os.environ", SLACK_BOT_TOKEN=TOKEN, SLACK_SIGNING_SECRET=SECRET):
        (slack.connector,) = create_http_input_channels(None, str(credentials))
    async with LoopbackServer(api) as mock, serving(agent, slack.connector) as url:
        slack.url = url + path
        # Rasa has no setting for the address of Slack's API, and Slack's client obeys the proxy variables.
        with (
            patch(
                "rasa.core.channels.slack.AsyncWebClient",
                partial(AsyncWebClient, base_url=str(mock.make_url("/"))),
            ),
            patch("slack_sdk.web.async_base_client.load_http_proxy_from_env", return_value=None),
        ):
            yield slack
