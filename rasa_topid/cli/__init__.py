"""The `rasa-topid` command. Each subcommand is a module with `configure(parser)` and `run(args) -> int`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from rasa_topid.errors import TopidError
from rasa_topid.running.rasa_process import COME_WITH_RASA

COMMANDS = {
    "init": "write the example bot into a folder",
    "add": "wire rasa-topid into an existing bot",
    "chat": "train if needed, and talk to a bot in the terminal",
    "test": "run whole conversations through the real agent and actions",
    "audit": "show which intents collide and what the bot would ask",
    "discover": "group the requests that a bot cannot serve",
    "learn": "turn answered questions into training examples",
    "compare": "show what two models do differently with the same messages",
    "review": "go from a log to a better bot, on a local web page",
    "extract": "print the open intents of each line of text",
    "train": "train or adapt the open-intent model",
    "evaluate": "score the open-intent model on labelled texts",
}
# One of these that was cut short has not passed.
_CHECKS = ("test", "compare")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # No text is too strange for the terminal.
    parser = argparse.ArgumentParser(prog="rasa-topid", description="Bots that ask one good question.")
    parser.add_argument("--version", action="version", version=version("rasa-topid"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
            # Only the chosen command is imported: some need Rasa, which takes seconds to load.
            if arguments[:1] == [name]:
                module = import_module(f"{__name__}.{name}")
                module.configure(command)
                command.set_defaults(run=module.run)
        args = parser.parse_args(arguments)
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141 if arguments[0] in _CHECKS else 0
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in COME_WITH_RASA:
            raise
        return _fail(_needs(arguments[0], package))
    except TopidError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
        )
    except KeyboardInterrupt:
        return _fail("Interrupted.", status=130)


def _needs(command: str, package: str) -> str:
    needed = "TensorFlow" if package in ("tensorflow", "keras") else "Rasa"
    if sys.version_info[:2] == (3, 10):
        return f"`{command}` needs {needed}, which is missing. Install rasa-topid with its dependencies."
    return f"`{command}` needs {needed}, which rasa-topid brings only on Python 3.10. Install it there."


def _fail(message: str, status: int = 1) -> int:
    print(f"rasa-topid: {message}", file=sys.stderr)
    return status
