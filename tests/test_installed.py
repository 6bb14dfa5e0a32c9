"""What a plain install gives on every Python. Each program runs where Rasa and TensorFlow cannot be found."""

import json
import os
import subprocess
import sys

import pytest

from rasa_topid.running.example import write_example
from rasa_topid.running.rasa_process import COME_WITH_RASA

WITHOUT_RASA = f"import sys; sys.modules.update(dict.fromkeys({sorted(COME_WITH_RASA)}))\n"
COMMAND = "from rasa_topid.cli import main; sys.exit(main())"
API = """
from rasa_topid import Clarifier

Clarifier.fit({
    "book_room": ["book a room", "I need a room for tonight", "reserve a double room", "can I get a room"],
    "get_wifi": ["what is the wifi password", "how do I get online", "wifi code please", "is there internet"],
    "get_taxi": ["call me a taxi", "I need a cab", "order a taxi to the airport", "can you get me a cab"],
}).save("bot")
print(Clarifier.load("bot").respond("what is the wifi password?").requests[0].intent)
"""


def python(program, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, "-c", WITHOUT_RASA + program, *arguments], **options)


def test_the_api_fits_saves_and_answers(tmp_path):
    done = python(API, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("get_wifi\n", "")


def test_extract_reads_lines():
    done = python(COMMAND, "extract", input="I want to reserve a seat\n")
    assert (done.stdout, done.stderr) == ("reserve > seat\n", "")


def test_discover_reads_a_file(tmp_path):
    openings = ("I want to", "please", "can you", "I need to", "how do I", "help me", "I'd like to", "pls")
    needs = ("rent a car", "reset my password", "cancel my subscription")
    (tmp_path / "log.txt").write_text(
        "".join(f"{opening} {need}\n" for need in needs for opening in openings)
    )
    done = python(COMMAND, "discover", "log.txt", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert any("password" in group["name"] for group in map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("command", ["add", "chat", "test", "audit"])
def test_a_command_that_needs_rasa_says_so_in_one_line(tmp_path, command):
    write_example(tmp_path)
    done = python(COMMAND, command, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert line.startswith(f"rasa-topid: `{command}` needs Rasa")
    assert done.returncode == 1


@pytest.mark.parametrize("size", [1, 100_000])
@pytest.mark.parametrize(("command", "status"), [("test", 141), ("init", 0)])
def test_a_reader_that_has_gone_is_no_fault_but_passes_no_test(command, status, size):
    """As in `rasa-topid test | head`. A short output meets the closed pipe only when it is flushed."""
    prints = f"import rasa_topid.cli.{command} as command; command.run = lambda _: print('.' * {size}) or 0\n"
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as gone:
        done = python(prints + COMMAND, command, ".", stdout=gone)
    assert (done.returncode, done.stderr) == (status, "")
