from random import Random

import numpy as np
import pytest
import tensorflow as tf

from rasa_topid.open_intents.decoding import ACTION, OBJECT
from rasa_topid.open_intents.graph import build_graph
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.layout import WORD_CLASSES
from rasa_topid.open_intents.markup import parse_markup
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.open_intents.pairing import PairScorer
from rasa_topid.open_intents.training import EXAMPLES
from rasa_topid.open_intents.training.augmenting import composed, retyped
from rasa_topid.open_intents.training.batches import batches
from rasa_topid.open_intents.training.fitting import Schedule, adversary, fit, loss
from rasa_topid.open_intents.training.initial import initial_weights
from rasa_topid.open_intents.training.lessons import Lesson
from rasa_topid.open_intents.training.network import Network

LINES = [
    "hello",
    "I'd like to [hire](action) a [tandem](object)",
    "please [print](action) the [tickets](object) and [call](action) a [taxi](object) for half past nine",
]


def lesson(line, **fields):
    return Lesson.from_row({**parse_markup(line), **fields})


def one_batch(weights):
    [batch] = batches([*map(lesson, LINES)], layer=weights.branch, tokens=999, random=Random(0))
    return batch


def test_the_served_graph_agrees_with_the_padded_tensorflow_network(encoder):
    model = OpenIntentModel.shipped()
    network, batch = Network(model.weights), one_batch(model.weights)
    scores, existence = map(np.asarray, network.predict(batch))
    places = np.tile(np.arange(scores.shape[1], dtype=np.int32), (len(LINES), 1))
    margins = network.margins(scores, places, places).numpy()
    for row, line in enumerate(LINES):
        words = batch["words"][row]
        reading = model.read(encoder.encode(parse_markup(line)["text"]))
        assert reading.existence == pytest.approx(float(tf.sigmoid(existence[row])), abs=0.03)
        [passage] = reading.passages
        assert np.linalg.norm(passage.scores - scores[row, :words]) < 0.06 * np.linalg.norm(passage.scores)
        each = [range(place, place + 1) for place in range(words)]
        chances = PairScorer(model.weights).chances(scores[row], each, each)
        assert chances == pytest.approx(np.clip((margins[row, :words, :words] + 1) / 2, 0, 1), abs=1e-3)


def test_our_transformer_layers_start_as_the_encoders(encoder):
    weights = initial_weights(branch=2, layers=2)
    states = Network(weights).embed(one_batch(weights))[0, 0, :384]
    expected = encoder.encode("hello").token_states(4)[0]
    assert np.corrcoef(states, expected)[0, 1] > 0.99


def test_the_adversarial_push_has_its_length_and_hurts_more_than_noise():
    weights = OpenIntentModel.shipped().weights
    network, batch = Network(weights), one_batch(weights)
    worst = adversary(network, 0.1)(batch)
    push = worst["states"].numpy() - batch["states"]
    assert np.linalg.norm(push, axis=(1, 2)) == pytest.approx(0.1 * np.sqrt(batch["tokens"]), rel=1e-3)
    noisy = {**batch, "states": batch["states"] + np.random.default_rng(0).permuted(push, axis=2)}
    assert loss(network, worst) > max(loss(network, batch), loss(network, noisy))


def test_a_new_network_learns_tags_pairs_and_classes_and_a_seed_repeats_it(encoder):
    lessons = [*map(lesson, LINES[1:]), lesson("hello", classes=[[0, 5, "INTJ"]])] * 60
    schedule = Schedule(rate=5e-3, perturbation=0.05, batch_tokens=48)
    first, second = (fit(initial_weights(branch=3, layers=1), lessons, schedule) for _ in range(2))
    assert build_graph(first) == build_graph(second)
    model = OpenIntentModel(first)
    greeting, _, double = (model.read(encoder.encode(parse_markup(line)["text"])) for line in LINES)
    assert [(intent.action, intent.object) for intent in double.intents] == [
        ("print", "tickets"),
        ("call", "taxi"),
    ]
    assert (greeting.intents, greeting.words[0].word_class) == ((), "INTJ")


def test_labels_correct_a_parser_that_takes_a_command_for_a_noun():
    corrected = lesson(
        "[book](action) a [ride](object)", classes=[[0, 4, "NOUN"], [5, 6, "DET"], [7, 11, "VERB"]]
    )
    assert [WORD_CLASSES[corrected.classes[start]] for start in (0, 5, 7)] == ["VERB", "DET", "NOUN"]


def test_augmented_lessons_keep_their_pairs_on_their_tagged_words():
    random = Random(0)
    labelled = [*map(Lesson.from_row, read_labelled(EXAMPLES))]
    made = composed(labelled, 300, random)
    assert {len(each.pairs) for each in made} == {0, 1, 2}
    originals = made + random.sample(labelled, 300)
    lessons = [retyped(each, random) for each in originals]
    assert [len(each.pairs) for each in lessons] == [len(each.pairs) for each in originals]
    for batch in batches(lessons, layer=2, tokens=999, random=random):
        texts, actions, objects = batch["pairs"].nonzero()
        assert (batch["tags"][texts, actions] == ACTION).all()
        assert (batch["tags"][texts, objects] == OBJECT).all()
