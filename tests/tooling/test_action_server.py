import json
import subprocess
import sys
from urllib.parse import urlparse
from urllib.request import urlopen

import psutil
import pytest

from rasa_topid.errors import TopidError
from rasa_topid.protocol import ACTION_NAMES
from rasa_topid.running.action_server import action_server
from tests.servers import listens


def test_it_serves_the_bots_actions_beside_ours_until_the_block_ends(example_bot):
    with action_server(example_bot) as url, urlopen(url.replace("webhook", "actions")) as response:
        assert {action["name"] for action in json.load(response)} >= {"action_send_transfer", *ACTION_NAMES}
    assert not listens(urlparse(url).port)


def test_a_fault_in_the_bots_actions_is_shown(tmp_path, capfd):
    (tmp_path / "own_actions.py").write_text("import a_missing_library\n")
    with (
        pytest.raises(TopidError, match="'own_actions' did not start"),
        action_server(tmp_path, "own_actions"),
    ):
        pass
    assert "No module named 'a_missing_library'" in capfd.readouterr().err


def test_it_ends_when_its_parent_is_killed(example_bot):
    script = """
from rasa_topid.running.action_server import action_server
with action_server("."):
    print("serving", flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", script], cwd=example_bot, **pipes) as parent:
        assert parent.stdout.readline() == b"serving\n"
        assert psutil.Process(parent.pid).children()
        parent.kill()
        # The server shares this pipe, so the read returns only once the server is gone too.
        assert parent.communicate(timeout=30)[0] == b""


def test_what_actions_print_is_shown_and_never_holds_them_up(tmp_path, capfd):
    (tmp_path / "chatty.py").write_text("print('loading' * 100_000)\n")
    with action_server(tmp_path, "chatty"):
        assert "loading" * 100_000 in capfd.readouterr().err
