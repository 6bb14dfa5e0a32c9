from itertools import pairwise, product

import numpy as np
import tensorflow as tf

from rasa_topid.open_intents.training.crf import crf_loss


def test_the_loss_is_that_of_trying_every_path_and_ignores_padding():
    random = np.random.default_rng(0)
    emissions, transitions = random.normal(size=(4, 4, 3)), random.normal(size=(3, 3))
    tags, lengths = random.integers(3, size=(4, 4)), [4, 2, 1, 0]

    def score(row, path):
        return emissions[row, range(len(path)), list(path)].sum() + sum(
            transitions[m] for m in pairwise(path)
        )

    expected = [
        np.logaddexp.reduce([score(row, path) for path in product(range(3), repeat=length)])
        - score(row, tags[row, :length])
        for row, length in enumerate(lengths[:-1])
    ]
    loss = tf.function(crf_loss)(*map(tf.constant, (emissions, tags, lengths, transitions)))
    assert np.allclose(loss, [*expected, 0])
