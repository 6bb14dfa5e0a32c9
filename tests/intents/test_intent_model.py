import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from rasa_topid.encoder import CustomEncoder, unit
from rasa_topid.errors import TopidError
from rasa_topid.intents import index
from rasa_topid.intents.examples import Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.intents.spelling import Speller, known_words
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.message import Analyser
from tests.intents.small_bots import decide, examples_of, fit, model_of

ACTIONS = "buy sell repair paint clean insure rent return weigh deliver"
THINGS = """bicycle piano sofa laptop boat camera fridge guitar tent watch ladder mirror carpet lamp drill
    printer tractor violin kettle mattress helmet telescope wardrobe scooter oven necklace trampoline canoe
    stroller microscope skateboard chainsaw aquarium treadmill projector caravan saddle drum suitcase fence
    statue barbecue wheelchair snowboard generator harp clock desk motorbike hammock"""


class NarrowEncoder(CustomEncoder):
    """Another sentence vector, of another width and cosine scale, without the cost of PyTorch."""

    def __init__(self, base):
        self.base = base

    def encode(self, text):
        encoding = self.base.encode(text)
        return replace(encoding, custom_sentence=unit(encoding.sentence[:200] + 0.02))


def belief(model, text):
    return model.belief(model.analyser.analyse(text).whole)


def test_the_same_examples_in_any_order_give_the_same_model():
    shuffled = random.Random(0).sample(examples_of("gym"), len(examples_of("gym")))
    again = belief(fit(shuffled).model, "I'd like to book").probabilities
    assert np.array_equal(again, belief(model_of("gym"), "I'd like to book").probabilities)
    assert again.sum() == pytest.approx(1)


def test_no_examples_is_a_clear_error():
    with pytest.raises(TopidError, match="no NLU examples"):
        fit([])


def test_an_example_with_no_word_does_no_harm():
    judge = fit([*examples_of("tickets"), Example("\u200b", "blank"), Example("👋", "greet")])
    assert decide(judge, "a rail ticket to Leeds please").candidates[0].intent == "train_ticket"
    assert len(judge.held_out()) == len(judge.model.examples)


def test_closeness_is_the_cosine_to_the_nearest_example():
    assert belief(model_of("gym"), "please book a yoga class").closeness > 0.85
    assert belief(model_of("gym"), "the volcano erupted").closeness < 0.35


def test_500_intents():
    pairs = list(product(ACTIONS.split(), THINGS.split()))
    judge = fit([Example(f"I want to {action} a {thing}", f"{action}_{thing}") for action, thing in pairs])
    sample = random.Random(0).sample(pairs, 40)
    verdicts = [decide(judge, f"can you {action} my {thing}?") for action, thing in sample]
    assert len(judge.model.intents) == 500
    assert [verdict.candidates[0].intent for verdict in verdicts] == ["_".join(pair) for pair in sample]
    assert decide(judge, "I need help with a piano").kind == "ask"


def test_a_bot_too_large_to_keep_every_example_still_learns(monkeypatch):
    monkeypatch.setattr(index, "_MAX_KEPT", 20)
    examples = [Example(f"{a} a {thing}", a) for a in ("buy", "sell", "repair") for thing in THINGS.split()]
    judge = fit(examples)
    assert len(judge.model.index.ridge.landmarks) <= 20
    assert decide(judge, "please repair my radio").candidates[0].intent == "repair"
    guesses = [verdict.candidates[0].intent for verdict in judge.held_out()]
    assert np.mean([guess == example.intent for guess, example in zip(guesses, examples, strict=True)]) > 0.95


def test_another_sentence_encoder(encoder, tmp_path):
    narrow = Analyser(NarrowEncoder(encoder), Analyser.default().open_intents)
    IntentModel.fit(examples_of("gym"), narrow).save(tmp_path)
    judge = Judge.fit(IntentModel.load(tmp_path, narrow), JudgeOptions())
    texts = ("cancel my membershp today", "I want to cancel", "who won the football?")
    assert [decide(judge, text).kind for text in texts] == ["run", "ask", "decline"]
    assert [intent for intent in judge.model.intents if not judge.can_offer(intent)] == ["affirm", "deny"]


@pytest.mark.parametrize(
    ("typed", "corrections"),
    [
        ("Blok my card, plaese!", [(0, 4, "block"), (14, 20, "please")]),
        ("unblock my cart", []),
        ("a vegan donut", []),
        ("I dont know", []),
        ("", []),
    ],
)
def test_only_typos_are_mended(encoder, typed, corrections):
    speller = Speller(known_words(["please block my card", "done in Vegas"]))
    assert speller.corrections(encoder.encode(typed), range(20)) == corrections
