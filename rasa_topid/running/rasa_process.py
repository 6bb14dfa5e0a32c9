"""Making this process a good place for Rasa: quiet, private, and inside the bot's folder."""

import logging
import os
import shutil
import signal
import sqlite3
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from rasa_topid.errors import TopidError

QUIET = {
    "RASA_TELEMETRY_ENABLED": "false",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "SQLALCHEMY_SILENCE_UBER_WARNING": "1",
    "LOG_LEVEL": "WARNING",
}
COME_WITH_RASA = {"keras", "rasa", "rasa_sdk", "sanic", "slack_sdk", "tensorflow"}
"""Packages that we import, and that are installed only on Python 3.10."""
_FOR_DEVELOPERS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning)


def prepare_command() -> None:
    """Call before Rasa is imported. Whatever the user has set in the environment stands."""
    if not find_spec("rasa"):
        raise ModuleNotFoundError("No module named 'rasa'", name="rasa")
    os.environ.update(QUIET | os.environ)
    level = os.environ["LOG_LEVEL"] = os.environ["LOG_LEVEL"].upper()
    # So that a plain `kill` tidies up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    hide_library_warnings()
    progress("Loading Rasa...")
    from rasa.utils.common import configure_logging_and_warnings
    from rasa.utils.log_utils import configure_structlog

    logging.basicConfig(level=level, format="%(levelname)s %(name)s: %(message)s")
    configure_logging_and_warnings()
    configure_structlog()


def hide_library_warnings() -> None:
    """Show warnings as plain lines, and none about deprecation. Libraries would reset a filter."""

    def show(message: Warning | str, category: type[Warning], *_: object) -> None:
        if not issubclass(category, _FOR_DEVELOPERS) and "deprecated" not in str(message):
            progress(f"Warning: {message}")

    warnings.showwarning = show  # type: ignore[assignment]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def inside(folder: Path) -> Iterator[None]:
    """Work as the `rasa` command would in `folder`, and turn what Rasa raises into one line."""
    before = Path.cwd()
    os.chdir(folder)
    sys.path.append(str(folder))  # for the bot's own components
    try:
        yield
    except Exception as error:
        if plain := _plain_cause(error):
            raise plain from None
        raise
    finally:
        sys.path.remove(str(folder))
        os.chdir(before)


def _plain_cause(error: Exception) -> Exception | None:
    """Rasa wraps a component's error in one that only names the graph node."""
    from rasa.shared.exceptions import RasaException

    causes = list(_causes(error))
    for cause in causes:
        match cause:
            case shutil.Error(args=[[(_, _, reason), *_]]):  # one for each file
                return TopidError(f"Rasa could not copy the model's files: {reason}.")
            case sqlite3.DatabaseError():
                return TopidError(f"Rasa's cache failed: {cause}. Free some disk space, or delete .rasa.")
            case TopidError() | OSError():
                return cause
    rasas = (cause for cause in causes if isinstance(cause, RasaException))
    return next((TopidError(in_one_line(cause)) for cause in rasas), None)


def in_one_line(error: BaseException) -> str:
    try:
        return " ".join(str(error).split())
    except TypeError:  # Rasa can fail while it looks for the line of a fault in YAML.
        return " ".join(str(error.__context__).split())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
