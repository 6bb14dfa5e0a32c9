"""The process behind `action_server`: rasa-sdk's own server, on a free port that it tells its parent."""

import logging
import os
import socket
import sys
import threading

from rasa_topid.running.action_server import LOOPBACK
from rasa_topid.running.rasa_process import hide_library_warnings


def main(package: str) -> None:
    listener = socket.create_server((LOOPBACK, 0))
    print(listener.getsockname()[1], flush=True)
    # The parent reads no more of standard output, so what actions print goes to standard error.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_parent, daemon=True).start()
    hide_library_warnings()
    logging.basicConfig(level=logging.ERROR, format="%(name)s: %(message)s")
    from rasa_sdk.endpoint import create_app

    # No CORS: a web page in the builder's browser has no business with these actions.
    app = create_app(package, cors_origins=None)
    app.config.GRACEFUL_SHUTDOWN_TIMEOUT = 0
    app.run(sock=listener, access_log=False)


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however the parent dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
