"""Training from the page: the new model, what it does otherwise than the old, and the bot's own tests."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_topid.discovery.compare import Comparison
from rasa_topid.errors import TopidError

logger = logging.getLogger(__name__)

STAGES = (
    "Train",
    "Compare on your messages",
    "Run the conversation tests",
    "Read the log with the new model",
)


@dataclass(frozen=True)
class TestResult:
    name: str
    failure: str | None


class Training:
    """One run, in a thread of its own. The page reads its fields while it goes on."""

    def __init__(self, steps: Callable[["Training"], None]) -> None:
        self.stage, self.doing = 0, "Loading Rasa"
        self.share: float | None = None
        self.model: Path | None = None
        self.comparison: Comparison | None = None
        self.not_compared = ""
        """Why there is no comparison."""
        self.tests: Sequence[TestResult] = ()
        self.error: str | None = None
        self.is_running, self.is_stopped = True, False
        self._started = time.monotonic()
        threading.Thread(target=self._run, args=[steps], daemon=True).start()

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self._started)

    def report(self, doing: str, share: float | None) -> None:
        self.doing, self.share = doing, share

    def end_if_stopped(self) -> None:
        if self.is_stopped:
            raise TopidError("Stopped.")

    def next_stage(self) -> None:
        self.end_if_stopped()
        self.stage, self.doing, self.share = self.stage + 1, "", None

    def _run(self, steps: Callable[["Training"], None]) -> None:
        try:
            steps(self)
        except TopidError as error:
            self.error = "Stopped." if self.is_stopped else str(error)
        except Exception as error:  # The page must not wait for ever.
            logger.exception("Training from the page failed.")
            self.error = f"{error!r}. The terminal has the details."
        finally:
            self.is_running = False
