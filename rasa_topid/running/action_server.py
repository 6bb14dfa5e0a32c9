"""A bot's action server, on loopback, for as long as a `with` block lasts."""

import http.client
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
    server = subprocess.Popen(
        [sys.executable, "-m", "rasa_topid.running.serve_actions", package],
        cwd=bot,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Ctrl-C reaches only us, and we end the server in good order. The flag does that on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    with server:
        try:
            assert server.stdout
            port = server.stdout.readline()
            if not (port and _answers(int(port))):
                raise TopidError(f"The actions in '{package}' did not start. Mend the error above.")
            yield f"http://{LOOPBACK}:{int(port)}/webhook"
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_PATIENCE_SECONDS)
            server.kill()


def _answers(port: int) -> bool:
    """The request waits in the socket's queue until the server answers it, or dies."""
    with suppress(ConnectionError), closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
        connection.request("GET", "/health")
        connection.getresponse().read()
        return True
    return False
