"""A small hotel bot with a month of conversations, for `compare` and `review`. All texts are made up."""

import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from rasa_topid.discovery.export import as_yaml, training_data
from rasa_topid.running.files import write_together
from rasa_topid.running.project import Project
from rasa_topid.running.training import ensure_model
from rasa_topid.wiring.plan import plan

MISLABELLED = "what is the wifi password for the lobby"
EXAMPLES = {
    "book_room": "book a room, I want to book a double room, reserve a room for tonight, can I book a suite, "
    "I need a room for two nights, make a room reservation, do you have a room that I can book",
    "cancel_room": "cancel my room, I want to cancel my room reservation, please cancel the suite, "
    "call off my stay, can I cancel the room that I booked, drop my room booking",
    "cancel_massage": "cancel my massage, I want to cancel my spa appointment, please cancel the massage, "
    "call off my spa treatment, can I cancel the massage that I booked, drop my massage booking",
    "wifi": "what is the wifi password, how do I get on the wifi, I need the wifi code, wifi password, "
    "how can I connect to the internet, which wifi network do I use",
    "breakfast": "when is breakfast, what time is breakfast served, breakfast hours, how late is breakfast, "
    f"when does breakfast start, until when can I have breakfast, {MISLABELLED}",
}
PLAIN_CONFIG = """\
recipe: default.v1
assistant_id: hotel
language: en
pipeline:
- name: WhitespaceTokenizer
- name: RegexEntityExtractor
- name: CountVectorsFeaturizer
- name: LogisticRegressionClassifier
policies:
- name: RulePolicy
"""
VALUES = r"""
- lookup: place
  examples: |
    - airport
    - station
- regex: place
  examples: |
    - (?<=for )\w+
"""
MARKUP = "please order me a <u>taxi</u>"
SECRET = "call a taxi and charge my card 4111 1111 1111 1111"
UNMET = {
    "taxi": "call me a taxi, I need a taxi to the airport, can you order a taxi, a taxi to the station, "
    f"please call a taxi for me, I want a taxi, I would like to order a taxi, {SECRET}, {MARKUP}",
    "laundry": "wash my shirts, can you wash my clothes, I need my clothes washed, please wash my laundry, "
    "I want my laundry washed, do my laundry please",
    "joke": "tell me a joke, do you know a joke, I want to hear a joke, tell me a funny joke",
}
ANSWERED = {
    "I won't be needing the bedroom that I reserved, so cancel it": "cancel_room",
    "cancel the back massage I have at the spa tomorrow": "cancel_massage",
}


def conversation(name, text, when, chosen=None):
    """One user's events as Rasa stores them, with a question and its answer if they chose an intent."""
    events = [{"event": "user", "text": text, "timestamp": when.timestamp()}]
    if chosen:
        options = [{"intent": intent, "label": intent} for intent in ("cancel_room", "cancel_massage")]
        question = {"text": "Which one?", "options": options, "source": "template"}
        events += [
            {
                "event": "action",
                "name": "action_clarify_ask",
                "metadata": {"clarification": {"question": question}},
            },
            {"event": "user", "text": f"clarify:q:{int(chosen == 'cancel_massage')}"},
            {
                "event": "action",
                "name": "action_clarify_resolve",
                "metadata": {"clarification": {"outcome": "chosen", "chosen": [chosen]}},
            },
        ]
    return {"sender_id": name, "events": events}


def write_log(path, unmet=UNMET):
    """Four weeks of served requests. Taxis are wanted only in the last."""
    start, said = datetime(2026, 3, 2, tzinfo=timezone.utc), []
    said += [("when is breakfast", day, None) for day in range(29)]
    for topic, texts in unmet.items():
        said += [
            (text, 27 if topic == "taxi" else 7 * i % 28 + 1, None)
            for i, text in enumerate(texts.split(", "))
        ]
    said += [("cancel my booking", 5, None)]
    said += [(text, 3, intent) for text, intent in ANSWERED.items()]
    trackers = (
        conversation(f"guest-{i}", text, start + timedelta(days=day), chosen)
        for i, (text, day, chosen) in enumerate(said)
    )
    path.write_text("".join(json.dumps(tracker) + "\n" for tracker in trackers))
    return path


def write_plain_bot(folder):
    rules = [{"rule": name, "steps": [{"intent": name}, {"action": f"utter_{name}"}]} for name in EXAMPLES]
    responses = {f"utter_{name}": [{"text": f"This is {name}."}] for name in [*EXAMPLES, "default"]}
    files = {
        "config.yml": PLAIN_CONFIG,
        "domain.yml": as_yaml(
            {"version": "3.1", "intents": list(EXAMPLES), "entities": ["place"], "responses": responses}
        ),
        "data/nlu.yml": training_data({name: texts.split(", ") for name, texts in EXAMPLES.items()}) + VALUES,
        "data/rules.yml": as_yaml({"version": "3.1", "rules": rules}),
    }
    write_together({folder / name: text.encode() for name, text in files.items()})


@pytest.fixture(scope="session")
def trained_hotel(tmp_path_factory):
    """Trained as a plain Rasa bot, and then again after `add --semantic-classifier`."""
    write_plain_bot(folder := tmp_path_factory.mktemp("hotel"))
    ensure_model(folder)
    write_together({path: text.encode() for path, text in plan(Project.find(folder), semantic=True).items()})
    ensure_model(folder)
    return folder


@pytest.fixture
def hotel(trained_hotel, tmp_path):
    """A copy to change."""
    return shutil.copytree(trained_hotel, tmp_path / "hotel")
