from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.entities.chain import Chain, Steps

LABELS = 3


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_labels_and_chances_are_those_of_trying_every_path(seed, length):
    random = np.random.default_rng(seed)
    chain = Chain(np.empty(0), random.normal(size=(LABELS + 1, LABELS)))
    scores = 3 * random.normal(size=(length, LABELS))
    paths = np.array(list(product(range(LABELS), repeat=length)))
    totals = np.exp(
        [
            scores[range(length), p].sum() + sum(chain.transitions[m] for m in pairwise([-1, *p]))
            for p in paths
        ]
    )
    best = chain.best(scores)
    assert best == paths[totals.argmax()].tolist()
    assert np.allclose(chain.chances(scores, best), totals @ (paths == best) / totals.sum())


def test_it_learns_an_order_that_no_feature_shows():
    def steps(length):
        return Steps(np.ones((length, 1), np.float32), np.zeros((length, LABELS), np.float32))

    labelled = [(steps(length), np.arange(length) % LABELS) for length in (2, 7, 1, 4)]
    chain = Chain.fit(labelled, traits=np.eye(LABELS), allowed=np.ones((LABELS + 1, LABELS), bool))
    scores = chain.scores(steps(9))
    assert chain.best(scores) == [0, 1, 2] * 3
    assert min(chain.chances(scores, [0, 1, 2] * 3)) > 0.5
