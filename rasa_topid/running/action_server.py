"""A bot's action server, on loopback, for as long as a `with` block lasts."""

import http.client
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from rasa_topid.errors import TopidError

LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 3


@contextmanager
def action_server(bot: Path, package: str = "actions") -> Iterator[str]:
    """Serve the actions in `package`, imported from the folder `bot`, and yield the webhook's URL.

    It takes a free port. The server also ends if this process is killed.
    """
    # Bound here and handed down, so that nobody can take the port while the server starts.
    with socket.create_server((LOOPBACK, 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        # A session of its own: Ctrl-C reaches only us, and we end the server in good order.
        server = subprocess.Popen(
            [sys.executable, "-m", "rasa_topid.running.serve_actions", package, str(descriptor)],
            cwd=bot,
            stdin=subprocess.PIPE,
            pass_fds=[descriptor],
            start_new_session=True,
        )
    with server:
        try:
            _await_answer(port, package)
            yield f"http://{LOOPBACK}:{port}/webhook"
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_PATIENCE_SECONDS)
            server.kill()


def _await_answer(port: int, package: str) -> None:
    """The request waits in the socket's queue until the server answers it, or dies."""
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
            connection.request("GET", "/health")
            connection.getresponse().read()
    except ConnectionError as error:
        raise TopidError(f"The actions in '{package}' did not start. Mend the error above.") from error
