import pytest
from rasa.core.agent import Agent
from rasa.model_training import train_nlu
from rasa.shared.exceptions import InvalidConfigException

from tests.open_intents.test_commands import FAULTS

CONFIG = """
recipe: default.v1
assistant_id: heating
language: en
pipeline:
- name: WhitespaceTokenizer
- name: RegexEntityExtractor
- name: rasa_topid.nlu.OpenIntentDetector
- name: rasa_topid.nlu.OpenIntentExtractor
  examples: faults.txt
"""
NLU = """
nlu:
- intent: inform
  examples: |
    - I live in [Leeds](city)
    - we are in [York](city)
- lookup: city
  examples: |
    - Leeds
# Rasa uses a lookup table only if the NLU data has an entity of its name.
- lookup: action
  examples: |
    - leaking
- intent: greet
  examples: |
    - hello
    - good morning
"""


async def test_rasa_train_adapts_and_the_marks_never_become_entities(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"config.yml": CONFIG, "nlu.yml": NLU, "faults.txt": "\n".join(FAULTS)}.items():
        (tmp_path / name).write_text(content)
    model = train_nlu("config.yml", "nlu.yml", "models")
    (tmp_path / "faults.txt").unlink()
    agent = Agent.load(model)

    parsed = await agent.parse_message("the shower is leaking")
    assert [(intent["action"], intent["object"]) for intent in parsed["open_intents"]] == [
        ("leaking", "shower")
    ]
    assert parsed["open_intent_probability"] > 0.5
    assert parsed["entities"] == []
    parsed = await agent.parse_message("I live in Leeds")
    assert ([entity["value"] for entity in parsed["entities"]], parsed["open_intents"]) == (["Leeds"], [])


def test_examples_among_the_nlu_data_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yml").write_text(CONFIG.replace("faults.txt", "nlu.yml"))
    (tmp_path / "nlu.yml").write_text(
        "nlu:\n- intent: fault\n  examples: |\n    - " + "\n    - ".join(FAULTS)
    )
    with pytest.raises(InvalidConfigException, match="Move it out of data/"):
        train_nlu("config.yml", "nlu.yml", "models")
