"""What the first release (commit eeee28c) stored still works.

That commit made the files in `first_release/`, from the shop bot with a label and `always_confirm`. In the
archives, every file over 50 kB was then emptied. Of those, an upgrade reads only adapted open-intent weights.
"""

import json
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

import pytest
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_topid.archive import TrainedBot, open_bot
from rasa_topid.clarify.records import exchanges
from rasa_topid.errors import TopidError
from rasa_topid.running.agent import load_agent
from tests.dialogue.chat import Chat, assert_same, says
from tests.dialogue.shop import ORDER, VAGUE

FILES = Path(__file__).parent / "first_release"


def conversation(name):
    """Its events, moved in time so that its session has not expired."""
    text = (FILES / "conversations.json").read_text()
    shift = int(time.time() - json.loads(text)[name][-1]["timestamp"]) - 1

    def moved(data):
        return data | {key: data[key] + shift for key in ("timestamp", "sent_at") if data.get(key)}

    return json.loads(text, object_hook=moved)[name]


@pytest.fixture(scope="module")
def agent(example_actions):
    return load_agent(FILES / "shop.tar.gz", example_actions)


async def stored(agent, name):
    chat, events = Chat(agent), conversation(name)
    tracker = DialogueStateTracker.from_dict(chat.sender, events, agent.domain.slots)
    await agent.tracker_store.save(tracker)
    chat.buttons = next((e["data"]["buttons"] for e in events if e.get("data", {}).get("buttons")), [])
    return chat


async def test_its_archive_serves_with_its_options(agent):
    chat = Chat(agent)
    await chat.say(VAGUE)
    assert await chat.say(chat.payload("undo my purchase")) == ["cancel_order"]
    assert await chat.say("cancel my subscription") != ["cancel_subscription"]
    assert await chat.say("yes") == ["cancel_subscription"]
    assert await says(agent, "find a shop", "Ouagadougou") == ["shop_address"]


def test_its_archive_opens_without_rasa_and_says_to_train_again(monkeypatch):
    # Not caplog: Rasa gives its handler a filter that drops a line which another test has just logged.
    warnings = []
    monkeypatch.setattr("rasa_topid.archive.logger.warning", warnings.append)
    [request] = open_bot(FILES / "shop.tar.gz").clarifier.respond("where has my package got to?").requests
    assert request.intent == "track_parcel"
    assert ["Train it again" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("is_click", [True, False])
async def test_its_open_question_can_be_answered(agent, is_click):
    chat = await stored(agent, "open")
    assert await chat.say(chat.payload("undo") if is_click else "the order") == ["cancel_order"]
    await assert_same(chat, "hello", ORDER)
    assert [exchange.chosen for exchange in exchanges(await chat.events())] == [("cancel_order",)]


async def test_its_repeated_question_is_not_repeated_again(agent):
    [answer] = await (await stored(agent, "repeated")).say("yes")
    assert "Undo my purchase" not in answer


async def test_its_waiting_requests_are_served_with_their_own_entities(agent):
    assert await (await stored(agent, "open_and_waiting")).say("the order") == [
        "cancel_order",
        "track_parcel",
    ]
    chat = await stored(agent, "waiting")
    assert await chat.say("Paris") == ["shop_address", "track_parcel"]
    message = (await chat.tracker()).latest_message
    assert [message.text[entity["start"] : entity["end"]] for entity in message.entities] == ["Lyon"]


def test_its_adapted_open_intent_weights_are_used_as_they_are(tmp_path):
    # Adapting writes 10 MB in the format of that release's own weights, so those stand in, from git.
    command = ["git", "show", "eeee28c:rasa_topid/open_intents/shipped/open_intents.npz"]
    shown = shutil.which("git") and subprocess.run(command, cwd=FILES, capture_output=True)
    if not shown or shown.returncode:
        pytest.skip("needs the repository's history")
    shutil.unpack_archive(FILES / "adapted.tar.gz", tmp_path / "model")
    [weights] = tmp_path.glob("model/components/*OpenIntentExtractor*/open_intents.npz")
    weights.write_bytes(shown.stdout)
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz", compresslevel=0) as archive:
        archive.add(tmp_path / "model", arcname="")

    [found] = (
        open_bot(tmp_path / "model.tar.gz").analyser.analyse("I would like to reserve a seat").reading.intents
    )
    assert (found.action, found.object) == ("reserve", "seat")
    # They are what it read: with the emptied file, it does not fall back on ours.
    with pytest.raises(TopidError, match=r"open_intents\.npz is missing or damaged"):
        open_bot(FILES / "adapted.tar.gz")


def test_its_archive_with_no_examples_asks_to_be_trained_again(tmp_path):
    shutil.unpack_archive(FILES / "shop.tar.gz", tmp_path)
    with pytest.raises(TopidError, match="Train it again"):
        TrainedBot(tmp_path / "components", {}, {}).intent_model  # noqa: B018
