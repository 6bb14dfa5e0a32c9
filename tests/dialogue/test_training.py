"""Our components in each of Rasa's ways to train and test."""

import io
import json
import shutil
import tarfile

import numpy as np
import pytest
from rasa.core.agent import Agent
from rasa.model_training import train, train_core, train_nlu
from rasa.nlu.test import cross_validate, get_eval_data
from rasa.shared.exceptions import InvalidConfigException
from rasa.shared.nlu.training_data.loading import load_data

from rasa_topid import graph, storage
from rasa_topid.archive import open_bot
from rasa_topid.encoder import CustomEncoder
from rasa_topid.errors import TopidError
from rasa_topid.intents.model import IntentModel
from rasa_topid.nlu import component
from rasa_topid.questions.writer import QuestionWriter
from tests.dialogue.chat import Chat, says
from tests.dialogue.shop import VAGUE


@pytest.fixture
def fits(monkeypatch):
    """The names of the classes that have been fitted."""
    seen = []
    for fitted in (IntentModel, QuestionWriter):

        def spy(*args, fit=fitted.fit, name=fitted.__name__, **kwargs):
            seen.append(name)
            return fit(*args, **kwargs)

        monkeypatch.setattr(fitted, "fit", spy)
    return seen


def test_the_archive_holds_the_encoder_once_and_no_pickle_of_ours(example_model):
    with tarfile.open(example_model) as archive:
        names = archive.getnames()
    assert sum(name.endswith("/encoder.npz") for name in names) == 1
    assert not [name for name in names if "rasa_topid" in name and name.endswith(".pkl")]


async def test_a_message_is_encoded_once_for_all_components(example_agent, encoder, monkeypatch):
    read_window, passes = encoder._read_window, []
    monkeypatch.setattr(encoder, "_read_window", lambda *args: passes.append(args) or read_window(*args))
    parsed = await example_agent.parse_message("could I open one more account")
    assert parsed["open_intents"] and "question" in parsed["clarification"]
    assert len(passes) == 1
    assert json.loads(json.dumps(parsed))["clarification"] == parsed["clarification"]


async def test_editing_a_label_refits_nothing_and_upgrading_refits(shop, fits, example_actions, monkeypatch):
    shop.train()
    assert fits == ["IntentModel", "QuestionWriter"]

    shop.policy["labels"] = {"cancel_order": "Undo my purchase"}
    chat = Chat(shop.start(example_actions))
    await chat.say(VAGUE)
    assert await chat.say(chat.payload("undo my purchase")) == ["cancel_order"]
    assert len(fits) == 2

    monkeypatch.setattr(component, "code_fingerprint", lambda: graph.code_fingerprint() + "next release")
    shop.policy["labels"] = {}
    shop.responses["utter_greet"] = [{"text": "hi"}]
    shop.train()
    assert len(fits) == 4


async def test_nlu_alone_core_alone_and_fine_tuning(shop, monkeypatch):
    monkeypatch.chdir(shop.write())
    nlu_only = Agent.load(train_nlu("config.yml", "data", "nlu"))
    assert (await nlu_only.parse_message(VAGUE))["clarification"]["kind"] == "torn"

    core_only = Agent.load(train_core("domain.yml", "config.yml", "data", "core"))
    assert await says(core_only, "/greet") == ["greet"]

    first = train("domain.yml", "config.yml", ["data"], "first").model
    shop.examples["track_parcel"].append("whither my consignment")
    shop.write()
    tuned = train("domain.yml", "config.yml", ["data"], "tuned", model_to_finetune=first).model
    assert await says(Agent.load(tuned), "whither my consignment") == ["track_parcel"]


async def test_cross_validation_runs(shop, monkeypatch):
    monkeypatch.chdir(shop.write())
    intents, _, _ = await cross_validate(load_data("data/nlu.yml"), 2, "config.yml", disable_plotting=True)
    assert min(intents.test["Accuracy"]) > 0.6


async def test_nlu_tests_score_the_classifiers_own_choice(shop_agent, tmp_path):
    texts = [VAGUE, "qwzx", "cancel my order and track my parcel"]
    file = tmp_path / "test.yml"
    file.write_text(
        "nlu:\n" + "".join(f"- intent: i{n}\n  examples: |\n    - {t}\n" for n, t in enumerate(texts))
    )
    results, _, _ = await get_eval_data(shop_agent.processor, load_data(str(file)))
    bot = open_bot(shop_agent.processor.model_path)
    model = bot.intent_model
    own = [
        model.intents[model.belief(bot.analyser.analyse(text).whole).probabilities.argmax()] for text in texts
    ]
    assert [result.intent_prediction for result in results] == [name.partition("/")[0] for name in own]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda shop: shop.policies.pop(), "needs rasa_topid.policy.ClarificationPolicy"),
        (lambda shop: shop.pipeline.pop(), "needs rasa_topid.nlu.AmbiguityDetector"),
        (lambda shop: shop.actions.remove("action_clarify_ask"), "in the domain: action_clarify_ask"),
        (lambda shop: shop.responses.pop("utter_clarify_unavailable"), "utter_clarify_unavailable"),
        (lambda shop: shop.detector.update(max_ask_rat=0.1), "Did you mean 'max_ask_rate'"),
        (lambda shop: shop.detector.update(max_ask_rate=7), "'max_ask_rate' of AmbiguityDetector"),
        (lambda shop: shop.policy.update(labels={"cancel_ordr": "x"}), "Did you mean 'cancel_order'"),
        (lambda shop: shop.policy.update(handoff_intent="gret"), "Did you mean 'greet'"),
        (lambda shop: shop.policy.update(flow_endings=["utter_gret"]), "Did you mean 'utter_greet'"),
        (lambda shop: shop.pipeline[3].update(examples="nowhere.yml"), "nowhere.yml, which is no file"),
    ],
)
def test_a_slip_in_the_wiring_is_named_at_training_time(shop, change, message):
    change(shop)
    with pytest.raises(TopidError, match=message):
        shop.train()


def test_a_classifier_after_the_detector_is_named_at_load_time(shop):
    shop.pipeline.append({"name": "FallbackClassifier"})
    with pytest.raises(InvalidConfigException, match="stands before FallbackClassifier"):
        Agent.load(shop.train())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:200]), "is missing or damaged"),
        (lambda file: storage.save(file, version=99, data={}), "Upgrade rasa-topid"),
    ],
    ids=["damaged", "newer"],
)
def test_a_model_that_cannot_be_read_is_refused_with_the_cause(shop_agent, tmp_path, spoil, message):
    shutil.unpack_archive(shop_agent.processor.model_path, tmp_path / "model")
    spoil(next(tmp_path.glob("model/components/*AmbiguityDetector*/judge.npz")))
    with tarfile.open(tmp_path / "spoilt.tar.gz", "w:gz", compresslevel=0) as archive:
        archive.add(tmp_path / "model", arcname="")
    with pytest.raises(InvalidConfigException, match=message):
        Agent.load(tmp_path / "spoilt.tar.gz")


def test_training_again_gives_the_same_model(shop, shop_agent):
    def arrays(model):
        with tarfile.open(model) as archive:
            return {
                (member.name, name): array.tobytes()
                for member in archive
                if member.name.endswith(".npz")
                for name, array in np.load(io.BytesIO(archive.extractfile(member).read())).items()
            }

    assert arrays(shop.train()) == arrays(shop_agent.processor.model_path) != {}


async def test_another_sentence_encoder_travels_in_the_archive(shop, example_actions):
    pytest.importorskip("sentence_transformers", reason="needs the encoders extra")
    shop.pipeline[2]["encoder"] = "sentence-transformers/all-MiniLM-L12-v2"
    agent = shop.start(example_actions)
    assert await says(agent, VAGUE, "the order") == ["cancel_order"]
    assert isinstance(open_bot(agent.processor.model_path).encoder, CustomEncoder)


def test_the_archive_holds_the_bots_lookups_synonyms_and_regexes(example_model, shop_agent):
    known = open_bot(example_model).intent_model.values.known
    assert known.regexes["amount"] and known.synonyms
    assert (
        "Ouagadougou" in open_bot(shop_agent.processor.model_path).intent_model.values.known.lookups["city"]
    )
