"""The process behind `action_server`: rasa-sdk's own server, on a socket that the parent has bound."""

import logging
import os
import socket
import sys
import threading

from rasa_topid.running.rasa_process import hide_library_warnings


def main(package: str, descriptor: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    hide_library_warnings()
    logging.basicConfig(level=logging.ERROR, format="%(name)s: %(message)s")
    from rasa_sdk.endpoint import create_app

    # No CORS: a web page in the builder's browser has no business with these actions.
    app = create_app(package, cors_origins=None)
    app.config.GRACEFUL_SHUTDOWN_TIMEOUT = 0
    app.run(sock=socket.socket(fileno=int(descriptor)), access_log=False)


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however the parent dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
