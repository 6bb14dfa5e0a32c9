from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from rasa_topid.open_intents import decoding
from rasa_topid.open_intents.decoding import ACTION, NONE, OBJECT, TAGS
from rasa_topid.open_intents.pairing import by_distance

FLAT = [[0.0] * 3] * 3


def total(tags, emissions, transitions):
    steps = sum(transitions[before][after] for before, after in pairwise(tags))
    return steps + sum(row[tag] for row, tag in zip(emissions, tags, strict=True))


def random_problem(seed, longest):
    random = np.random.default_rng(seed)
    length = int(random.integers(2, longest))
    # Most words are untagged and objects are rare, so that the constraints have work to do.
    emissions = random.normal(size=(length, 3)) + np.array([2.0, 0.0, -1.0])
    starts = random.integers(0, length, size=random.integers(0, 4))
    windows = [range(length)[start : start + random.integers(1, 6)] for start in starts]
    return emissions.tolist(), random.normal(size=(3, 3)).tolist(), windows


def best_by_integer_program(emissions, transitions, windows):
    """The paper's shortest path: a 0-1 variable for each edge (word, tag before, tag)."""
    length = len(emissions)
    gains = np.array(emissions)[:, None, :] + np.array(transitions)
    gains[0] = emissions[0]

    def edges(*index):
        chosen = np.zeros(gains.shape)
        chosen[index] = 1
        return chosen.ravel()

    rules = [(edges(0), 1, 1)]
    rules += [
        (edges(word, ..., tag) - edges(word + 1, tag), 0, 0) for word in range(length - 1) for tag in TAGS
    ]
    rules += [
        (length * edges(..., a) - edges(..., b), 0, np.inf) for a, b in [(ACTION, OBJECT), (OBJECT, ACTION)]
    ]
    rules += [(edges(slice(w.start, w.stop), ..., slice(ACTION, None)), 1, np.inf) for w in windows]
    constraints = LinearConstraint(*map(np.array, zip(*rules, strict=True)))
    options = {"mip_rel_gap": 0}
    return -milp(
        -gains.ravel(), constraints=constraints, integrality=1, bounds=Bounds(0, 1), options=options
    ).fun


def test_the_exact_decoder_finds_the_optimum_of_the_papers_integer_program():
    constrained = 0
    for seed in range(120):
        emissions, transitions, windows = random_problem(seed, longest=16)
        tags = decoding.exact(emissions, transitions, windows)
        assert decoding.meets_constraints(tags, windows)
        best = best_by_integer_program(emissions, transitions, windows)
        assert total(tags, emissions, transitions) == pytest.approx(best, abs=1e-5)
        constrained += tags != decoding.viterbi(emissions, transitions)
    assert constrained > 40


def test_viterbi_finds_the_best_of_all_sequences():
    for seed in range(50):
        emissions, transitions, _ = random_problem(seed, longest=7)
        best = max(product(TAGS, repeat=len(emissions)), key=lambda tags: total(tags, emissions, transitions))
        assert decoding.viterbi(emissions, transitions) == list(best)


def test_a_beam_that_holds_every_sequence_is_exact():
    for seed in range(50):
        problem = random_problem(seed, longest=6)
        assert decoding.beam(*problem, width=3**5) == decoding.exact(*problem)


def test_a_beam_with_no_valid_path_gives_its_best():
    assert decoding.beam([[0, 5, 0], [5, 0, 0]], FLAT, width=1) == [ACTION, NONE]


@pytest.mark.parametrize("decode", [decoding.beam, decoding.exact])
def test_a_sure_action_gets_an_object_and_a_doubtful_one_is_dropped(decode):
    assert decode([[0, 5, 0], [1, 0, 0]], FLAT) == [ACTION, OBJECT]
    assert decode([[0, 1, 0], [5, 0, 0]], FLAT) == [NONE, NONE]


def test_an_indicator_opens_a_window_of_five_words_that_ends_with_the_text():
    text = "I Want to a b c d e f how do I g want to"
    starts = [0, *(place + 1 for place, letter in enumerate(text) if letter == " ")]
    spans = [(start, start + len(word)) for start, word in zip(starts, text.split(), strict=True)]
    assert decoding.indicator_windows(text, spans) == [range(3, 8), range(12, 15)]


@pytest.mark.parametrize(
    ("tags", "pairs"),
    [
        ("A.O.A.OO", [(0, 2), (4, 6)]),
        ("A.O.O", [(0, 2), (0, 4)]),
        ("A.A.O", [(0, 4), (2, 4)]),
        ("O......A.", [(7, 0)]),
        ("A..", []),
    ],
)
def test_distance_pairs_each_phrase_with_its_nearest(tags, pairs):
    found = by_distance(*decoding.phrases([".AO".index(tag) for tag in tags]))
    assert [(action.start, thing.start) for action, thing in found] == pairs
