"""The page's end of a second process, which trains and runs the bot. Rasa is never loaded in the server."""

import json
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from rasa_topid.errors import TopidError

_PATIENCE_SECONDS = 5

Report = Callable[[str, float | None], None]
"""Is told what goes on, and the share that is done if that is known."""


class Worker:
    """Starts on the first call. Each order is a line of JSON, and so is each report and the answer."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def call(self, order: str, arguments: Mapping[str, Any], report: Report = lambda *_: None) -> Any:
        with self._turn:
            if not self.is_running:
                # A session of its own: Ctrl-C reaches only the server, which ends it in good order.
                self._process = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
                )
            process = self._process
            assert process and process.stdin and process.stdout
            with suppress(OSError):
                process.stdin.write(json.dumps([order, arguments]).encode() + b"\n")
                process.stdin.flush()
            for line in process.stdout:
                match json.loads(line):
                    case {"doing": doing, "share": share}:
                        report(doing, share)
                    case {"error": error}:
                        raise TopidError(error)
                    case {"answer": answer}:
                        return answer
            process.wait()
            raise TopidError("The process that runs the bot has ended. The terminal says why. Try again.")

    def stop(self) -> None:
        """End the process, and with it a call that another thread waits for."""
        if process := self._process:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE_SECONDS)
            process.kill()
            process.wait()
