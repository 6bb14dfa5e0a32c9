"""Driving a shell as a person does."""

import os
from contextlib import contextmanager

import pexpect

PROMPT = "Your input ->"
VAGUE = "I want to open an account"
SAVINGS = "Let's open your savings account"
CHECKING = "Let's open your checking account"
UNKNOWN = "I would like to reserve a seat and request a special meal on my flight"
NAMED = "I can't help you reserve a seat or request a special meal"


@contextmanager
def terminal(*command, cwd, env=os.environ):
    """Yield the program once it shows its first prompt. `start_up` holds what it printed until then."""
    program, *arguments = map(str, command)
    env = {**env, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with pexpect.spawn(
        program, arguments, cwd=cwd, env=env, encoding="utf-8", timeout=300, dimensions=(50, 250)
    ) as shell:
        shell.expect_exact("Bot loaded")
        shell.start_up, shell.timeout = shell.before, 60
        shell.expect_exact(PROMPT)
        yield shell


def say(shell, text, *answer):
    """Type a line, and wait for each part of the answer in turn."""
    shell.send(f"{text}\r")
    for part in answer:
        shell.expect_exact(part)


def exit_status(shell):
    shell.expect(pexpect.EOF)
    shell.wait()
    return shell.exitstatus
