"""Faults around a running bot: reminders under `rasa-topid test`, and an action server that has ended."""

import json
import subprocess
import sys

import pytest
from rasa.core import jobs

from bot import serve
from rasa_topid.cli import main
from rasa_topid.errors import TopidError
from tests.dialogue.shop import rule
from tests.servers import HOST, free_port

ACTIONS = """
from datetime import datetime, timedelta
from rasa_sdk import Action
from rasa_sdk.events import ReminderScheduled
from rasa_topid.actions import *

class Remind(Action):
    def name(self):
        return "action_remind"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="set")
        return [ReminderScheduled("greet", datetime.now() + timedelta(hours=1), name=tracker.sender_id)]
"""


def test_more_than_one_tested_conversation_can_set_a_reminder(shop, monkeypatch, capsys):
    # It would change pytest's process.
    monkeypatch.setattr("rasa_topid.cli.test.prepare_command", lambda: None)
    monkeypatch.setattr(jobs, "__scheduler", None)
    shop.actions.append("action_remind")
    shop.rules["track_parcel"] = rule("track_parcel", "action_remind")
    (shop.write() / "actions.py").write_text(ACTIONS)
    steps = [{"user": "track my parcel"}, {"bot": "set"}]
    conversations = [{"conversation": name, "steps": steps} for name in ("first", "second")]
    script = shop.folder / "reminders.yml"
    script.write_text(f"conversations: {json.dumps(conversations)}")
    assert main(["test", str(shop.folder), "--tests", str(script)]) == 0
    assert "2 passed" in capsys.readouterr().out


def test_the_servers_are_not_left_running_without_their_action_server():
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(5)"]) as process:
        with pytest.raises(TopidError, match="action server has ended"):
            serve._watch([serve.Server(HOST, free_port(), process, action_port=free_port())])
        process.kill()
