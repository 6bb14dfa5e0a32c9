"""The CRF's likelihood. tensorflow-addons has one, but no build for Linux on Arm."""

import tensorflow as tf


def crf_loss(emissions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """The negative log-likelihood of each row's tags. `emissions` is (rows, words, tags)."""
    transitions = tf.cast(transitions, emissions.dtype)
    is_word = tf.sequence_mask(lengths, tf.shape(emissions)[1])
    marks = tf.one_hot(tags, transitions.shape[0], dtype=emissions.dtype)
    marks *= tf.cast(is_word, emissions.dtype)[..., None]
    own = tf.reduce_sum(marks * emissions, [1, 2])
    own += tf.einsum("rwi,ij,rwj->r", marks[:, :-1], transitions, marks[:, 1:])

    def advance(place: tf.Tensor, totals: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        longer = tf.reduce_logsumexp(totals[:, :, None] + transitions, 1) + tf.gather(
            emissions, place, axis=1
        )
        totals_now = tf.where(tf.gather(is_word, place, axis=1)[:, None], longer, totals)
        return place + 1, tf.ensure_shape(totals_now, totals.shape)

    _, totals = tf.while_loop(lambda place, _: place < tf.shape(emissions)[1], advance, (1, emissions[:, 0]))
    return tf.where(lengths > 0, tf.reduce_logsumexp(totals, 1) - own, tf.zeros_like(own))
