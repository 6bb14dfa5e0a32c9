"""Rasa's shell, with one change: a message's buttons are a numbered list, and the prompt stays open.

`rasa shell` shows buttons as a menu, which swallows whatever the user types.
"""

import asyncio
import logging
import socket
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from rasa.core.agent import Agent
from rasa.core.channels.channel import UserMessage, register
from rasa.core.channels.console import CmdlineInput, record_messages
from rasa.core.channels.rest import QueueOutputChannel
from sanic import Sanic

from rasa_topid.running.action_server import LOOPBACK

_ANSWER_SECONDS = 600


async def shell(agent: Agent) -> None:
    """Talk to `agent` in the terminal until /stop, Ctrl-C or Ctrl-D."""
    logging.getLogger("sanic.error").setLevel(logging.ERROR)  # It warns any terminal of "production mode".
    app = Sanic("rasa_topid_shell", configure_logging=False)
    app.ctx.agent = agent
    register([_Shell()], app, route="/webhooks/")
    with socket.create_server((LOOPBACK, 0)) as listener:
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        server = await app.create_server(sock=listener, access_log=False, return_asyncio_server=True)
        assert server is not None
        await server.startup()
        try:
            with suppress(EOFError):
                await record_messages(uuid.uuid4().hex, url, request_timeout=_ANSWER_SECONDS)
        finally:
            await server.close()


class _Shell(CmdlineInput):
    def __init__(self) -> None:
        self._payloads: dict[str, str] = {}

    async def on_message_wrapper(
        self,
        on_new_message: Callable[[UserMessage], Awaitable[Any]],
        text: str,
        queue: "asyncio.Queue[Any]",
        sender_id: str,
        input_channel: str,
        metadata: dict[str, Any] | None,
    ) -> None:
        output = _NumberedButtons(queue)
        text = self._payloads.get(text, text)
        try:
            await on_new_message(UserMessage(text, output, sender_id, input_channel=input_channel))
        finally:
            self._payloads = output.payloads
            await queue.put("DONE")


class _NumberedButtons(QueueOutputChannel):
    def __init__(self, queue: "asyncio.Queue[Any]") -> None:
        super().__init__(queue)
        self.payloads: dict[str, str] = {}
        """What each number of this turn clicks."""

    async def send_text_with_buttons(
        self, recipient_id: str, text: str, buttons: list[dict[str, Any]], **kwargs: Any
    ) -> None:
        lines = [text] if text else []
        for button in buttons:
            number = str(len(self.payloads) + 1)
            self.payloads[number] = button.get("payload") or button["title"]
            lines.append(f"  [{number}] {button['title']}")
        await self.send_text_message(recipient_id, "\n".join(lines))
