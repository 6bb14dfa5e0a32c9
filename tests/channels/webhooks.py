"""Rasa's own web app around an agent in this process."""

import socket
from contextlib import asynccontextmanager
from unittest.mock import patch

from rasa.core.run import configure_app
from sanic import Sanic

from tests.servers import HOST


@asynccontextmanager
async def serving(agent, *connectors):
    """Yield the URL at which the connectors listen."""
    # Outside its test mode, Sanic starts only once in a process.
    with patch.object(Sanic, "test_mode", True), socket.create_server((HOST, 0)) as listener:
        app = configure_app(list(connectors), enable_api=False)
        app.ctx.agent = agent
        server = await app.create_server(sock=listener, access_log=False, return_asyncio_server=True)
        await server.startup()
        try:
            yield f"http://{HOST}:{listener.getsockname()[1]}"
        finally:
            await server.close()
