"""A DIET bot after `add --semantic-classifier`, trained by Rasa."""

import warnings

import pytest
from rasa.nlu.test import run_evaluation

from rasa_topid.cli import main
from rasa_topid.running.agent import load_agent
from rasa_topid.running.files import write_together
from rasa_topid.running.training import ensure_model
from tests.entities.travel import NLU

BOT = {
    "data/nlu.yml": NLU,
    "data/rules.yml": "rules:\n- rule: fly\n  steps:\n  - intent: book_flight\n  - action: utter_route\n",
    "config.yml": """\
language: en
assistant_id: travel
pipeline:
- name: WhitespaceTokenizer
- name: CountVectorsFeaturizer
- name: DIETClassifier
- name: EntitySynonymMapper
policies:
- name: RulePolicy
""",
    "domain.yml": """\
version: "3.1"
intents: [book_flight, order_meal, find_booking, greet]
entities:
- city: {roles: [from, to], influence_conversation: false}
- size: {groups: ["1", "2"]}
- dish: {groups: ["1", "2"]}
- reference
slots:
  origin: {type: any, mappings: [{type: from_entity, entity: city, role: from}]}
  destination: {type: any, mappings: [{type: from_entity, entity: city, role: to}]}
responses:
  utter_route: [{text: "{origin} > {destination}"}]
""",
}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("travel")
    write_together({folder / name: text.encode() for name, text in BOT.items()})
    assert main(["add", str(folder), "--semantic-classifier"]) == 0
    return folder


@pytest.fixture(scope="module")
def agent(bot, example_actions):
    with warnings.catch_warnings(record=True) as shown:
        model = ensure_model(bot)
    assert not [warning for warning in shown if "You have defined training data" in str(warning.message)]
    return load_agent(model, example_actions)


async def test_roles_and_synonyms_fill_slots(agent):
    [answer] = await agent.handle_text("fly from the big apple to Lisbon", sender_id="travel")
    assert answer["text"] == "New York > Lisbon"


async def test_an_entity_has_the_keys_that_diet_gives(agent):
    [entity] = (await agent.parse_message("I need a flight to Lisbon"))["entities"]
    assert 0.5 < min(entity.pop("confidence_entity"), entity.pop("confidence_role")) <= 1
    where = {"start": 19, "end": 25, "extractor": "SemanticEntityExtractor"}
    assert entity == {"entity": "city", "value": "Lisbon", "role": "to", **where}


async def test_rasa_test_nlu_scores_it(bot, agent):
    results = await run_evaluation(str(bot / "data/nlu.yml"), agent.processor, disable_plotting=True)
    assert results["entity_evaluation"]["SemanticEntityExtractor"]["f1_score"] > 0.95
