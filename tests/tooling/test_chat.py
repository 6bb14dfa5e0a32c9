import socket
import sys
from contextlib import ExitStack, suppress

import psutil

from tests.servers import HOST
from tests.tooling.terminal import (
    CHECKING,
    NAMED,
    PROMPT,
    SAVINGS,
    UNKNOWN,
    VAGUE,
    exit_status,
    say,
    terminal,
)


def test_a_user_types_answers_in_a_terminal_and_leaves_nothing_behind(example_bot, example_model, tmp_path):
    with ExitStack() as stack:
        with suppress(OSError):  # Then it is busy already.
            stack.enter_context(socket.create_server((HOST, 5055)))
        command = (sys.executable, "-m", "rasa_topid.cli", "chat", example_bot)
        shell = stack.enter_context(terminal(*command, cwd=tmp_path))
        # No training, and no library's warnings.
        assert shell.start_up.splitlines()[:-1] == ["Loading Rasa..."]
        children = psutil.Process(shell.pid).children(recursive=True)
        assert children

        say(shell, VAGUE, "?", "[1] ", "[2] ", "[3] ", PROMPT)
        say(shell, "the savings one", SAVINGS, PROMPT)
        say(shell, UNKNOWN, NAMED, PROMPT)
        say(shell, VAGUE)
        shell.expect(r"\[(\d)\] [^\n]*[Cc]hecking")
        number = shell.match.group(1)
        shell.expect_exact(PROMPT)
        say(shell, number, CHECKING, PROMPT)

        shell.sendintr()
        assert exit_status(shell) == 0
        assert "Traceback" not in shell.before
    assert not any(child.is_running() for child in children)
