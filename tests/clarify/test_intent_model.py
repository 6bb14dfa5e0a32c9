import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from rasa_topid.clarify import evidence
from rasa_topid.clarify.ambiguity import AmbiguityJudge, AmbiguityOptions
from rasa_topid.clarify.features import unit
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.spelling import Speller, known_words
from rasa_topid.encoder import CustomEncoder
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from tests.clarify.small_bots import examples_of, model_of

ACTIONS = "buy sell repair paint clean insure rent return weigh deliver"
THINGS = """bicycle piano sofa laptop boat camera fridge guitar tent watch ladder mirror carpet lamp drill
    printer tractor violin kettle mattress helmet telescope wardrobe scooter oven necklace trampoline canoe
    stroller microscope skateboard chainsaw aquarium treadmill projector caravan saddle drum suitcase fence
    statue barbecue wheelchair snowboard generator harp clock desk motorbike hammock"""


class NarrowEncoder(CustomEncoder):
    """Another sentence vector, of another width and cosine scale, without the cost of PyTorch."""

    def __init__(self, base):
        self._base = base
        self._recent = lambda text: self._with_sentence(base.encode(text))

    def _with_sentence(self, encoding):
        return replace(encoding, sentence=unit(encoding.sentence[:200] + 0.1))


def best(model, encoder, text):
    return model.intents[model.probabilities(encoder.encode(text)).argmax()]


def test_the_same_examples_in_any_order_give_the_same_model(encoder):
    shuffled = random.Random(0).sample(examples_of("gym"), len(examples_of("gym")))
    message = encoder.encode("I'd like to book")
    again = IntentModel.fit(shuffled, encoder).probabilities(message)
    assert np.array_equal(again, model_of("gym").probabilities(message))
    assert again.sum() == pytest.approx(1)


def test_no_examples_is_a_clear_error(encoder):
    with pytest.raises(TopidError, match="no NLU examples"):
        IntentModel.fit([], encoder)


def test_closeness_is_the_cosine_to_the_nearest_example(encoder):
    model = model_of("gym")
    assert model.closeness(encoder.encode("book a yoga class")) == pytest.approx(1, abs=1e-4)
    assert model.closeness(encoder.encode("the volcano erupted")) < 0.3


def test_500_intents(encoder):
    pairs = list(product(ACTIONS.split(), THINGS.split()))
    examples = [Example(f"I want to {action} a {thing}", f"{action}_{thing}") for action, thing in pairs]
    judge = AmbiguityJudge.fit(IntentModel.fit(examples, encoder), examples, encoder, AmbiguityOptions())
    sample = random.Random(0).sample(pairs, 40)
    verdicts = [judge.assess(encoder.encode(f"can you {action} my {thing}?")) for action, thing in sample]
    assert len(judge.model.intents) == 500
    assert [verdict.candidates[0].intent for verdict in verdicts] == ["_".join(pair) for pair in sample]
    assert judge.assess(encoder.encode("I need help with a piano")).kind == "torn"


def test_a_bot_too_large_to_keep_every_example_still_learns(encoder, monkeypatch):
    monkeypatch.setattr(evidence, "_MAX_KEPT", 20)
    examples = [Example(f"{a} a {thing}", a) for a in ("buy", "sell", "repair") for thing in THINGS.split()]
    model = IntentModel.fit(examples, encoder)
    assert len(model.index.ridge.landmarks) <= 20
    assert best(model, encoder, "please repair my radio") == "repair"
    assert (model.held_out.ranked[:, 0] == model.held_out.labels).mean() > 0.95


def test_another_sentence_encoder(encoder, tmp_path):
    narrow, examples = NarrowEncoder(encoder), examples_of("gym")
    IntentModel.fit(examples, narrow).save(tmp_path)
    judge = AmbiguityJudge.fit(IntentModel.load(tmp_path, narrow), examples, narrow, AmbiguityOptions())
    texts = ("cancel my membershp today", "I want to cancel", "who won the football?")
    assert [judge.assess(narrow.encode(text)).kind for text in texts] == ["sure", "torn", "lost"]
    assert [intent for intent in judge.model.intents if not judge.can_offer(intent)] == ["affirm", "deny"]


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("Blok my card, plaese!", "block my card, please!"),
        ("unblock my cart", "unblock my cart"),
        ("a vegan donut", "a vegan donut"),
        ("I dont know", "I dont know"),
        ("", ""),
    ],
)
def test_only_typos_are_mended(encoder, typed, mended):
    speller = Speller(known_words(["please block my card", "done in Vegas"]))
    assert speller.mend(encoder.encode(typed)) == mended
