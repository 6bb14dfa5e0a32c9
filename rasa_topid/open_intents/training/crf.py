"""The CRF's likelihood, and our only use of tensorflow-addons."""

import warnings

import tensorflow as tf

with warnings.catch_warnings():
    # It warns on import that its development has ended.
    warnings.simplefilter("ignore")
    from tensorflow_addons.text import crf_log_likelihood


def crf_loss(emissions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """The negative log-likelihood of each row's tags."""
    return -crf_log_likelihood(emissions, tags, lengths, transitions)[0]
