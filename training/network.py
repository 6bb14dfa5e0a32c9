"""The whole network in TensorFlow: the tagger's, with the encoder's top layer and heads beside it."""

from typing import NamedTuple

import tensorflow as tf

from rasa_topid import heads
from rasa_topid.encoder import BASE_LAYERS, LAYERS, WIDTH
from rasa_topid.open_intents.training.network import Network
from rasa_topid.weights import Weights
from training.base import Values
from training.episodes import Batch

_OWN_LAYERS = LAYERS - BASE_LAYERS
_HIDDEN = -1e4
_SHARPNESS = 18.0


class Tokens(NamedTuple):
    states: tf.Tensor
    scores: tf.Tensor
    match_vectors: tf.Tensor


class JointNetwork(Network):
    def __init__(self, values: Values, *, dropout: float = 0.0, seed: int = 0) -> None:
        super().__init__(Weights(BASE_LAYERS, _OWN_LAYERS, values), dropout=dropout, seed=seed)

    def values(self) -> Values:
        return {name: variable.numpy() for name, variable in self.variables.items()}

    def read(self, states: tf.Tensor, texts: tf.Tensor) -> Tokens:
        """From the base layers' states, in rows. `texts` says which text each token is of."""
        base, is_visible = states, texts[:, :, None] == texts[:, None]
        for layer in (*range(_OWN_LAYERS - 1), _OWN_LAYERS):
            states = self._transformer_layer(states, is_visible, f"layer{layer}")
        both = tf.reshape(tf.concat([base, states], axis=-1), [-1, 2 * WIDTH])
        scores = self._dense(tf.nn.gelu(self._dense(both, "heads.hidden")), "heads.output")
        return Tokens(
            both[:, WIDTH:], scores, tf.math.l2_normalize(self._dense(both, "heads.match"), axis=-1)
        )


def episode_losses(network: JointNetwork, batch: Batch) -> dict[str, tf.Tensor]:
    tokens = network.read(batch["states"], batch["texts"])
    scores, whole = tokens.scores, tf.gather(tokens.scores, batch["firsts"])
    focus = batch["clauses"] * (tf.sigmoid(scores[:, heads.FOCUS]) + heads.LEAST_FOCUS)
    focus /= tf.reduce_sum(focus, axis=1, keepdims=True)
    vectors = tf.math.l2_normalize(focus @ tokens.states, axis=-1)
    by_vector, by_both = _intent_logits(network.variables["loss.logits"], vectors, tokens, batch)
    moved = tf.square(tf.gather(vectors, batch["ordinary"]) - batch["ordinary_vectors"])
    return {
        "vector": tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(batch["targets"], by_vector)),
        "match": tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(batch["targets"], by_both)),
        "pull": tf.reduce_mean(tf.reduce_sum(moved, axis=1)) / 2,
        "stance": _any_of(focus @ scores[:, heads.STANCE], batch["stances"]),
        "role": _any_of(scores[:, heads.ROLE], batch["roles"]),
        "start": _any_of(_against_zero(scores[:, heads.CLAUSE_START]), batch["starts"]),
        "answer": _any_of(whole[:, heads.ANSWER], batch["answers"]),
        "safety": _any_of(whole[:, heads.SAFETY], batch["safety"]),
        "vague": _any_of(_against_zero(whole[:, heads.VAGUE]), batch["vague"]),
        "follow_up": _any_of(_against_zero(whole[:, heads.FOLLOW_UP]), batch["follow_up"]),
    }


def _intent_logits(
    learnt: tf.Tensor, vectors: tf.Tensor, tokens: Tokens, batch: Batch
) -> tuple[tf.Tensor, tf.Tensor]:
    """Each query's logits for each intent and for none: by vectors alone, and with the tokens' match."""
    is_example = tf.cast(batch["examples"] >= 0, tf.float32)
    examples = _rows(vectors, batch["examples"]) * is_example[..., None]
    queries = tf.gather(vectors, batch["queries"])
    centroids = tf.math.l2_normalize(tf.reduce_sum(examples, axis=1), axis=-1)
    nearest = tf.reduce_max(tf.einsum("qd,ked->qke", queries, examples) + 2 * (is_example - 1), axis=2)
    closeness = _SHARPNESS * (tf.matmul(queries, centroids, transpose_b=True) + nearest) / 2

    importance = tf.sigmoid(tokens.scores[:, heads.IMPORTANCE])
    is_ours, is_theirs = (
        tf.cast(batch[name] >= 0, tf.float32) for name in ("query_tokens", "example_tokens")
    )
    ours, theirs = (_rows(tokens.match_vectors, batch[name]) for name in ("query_tokens", "example_tokens"))
    our_weights = _rows(importance, batch["query_tokens"]) * is_ours
    their_weights = _rows(importance, batch["example_tokens"]) * is_theirs
    # Padding is a zero vector, so no match counts as less than 0.
    cosines = tf.einsum("qtd,keud->qtkeu", ours * is_ours[..., None], theirs * is_theirs[..., None])
    unexplained = (1 - tf.reduce_max(cosines, axis=[3, 4])) * our_weights[..., None]
    unsaid = tf.reduce_sum((1 - tf.reduce_max(cosines, axis=1)) * their_weights, axis=3)
    unsaid = unsaid / (tf.reduce_sum(their_weights, axis=2) + 0.1) + 2 * (1 - is_example)
    gaps = [
        tf.reduce_sum(unexplained, axis=1) / (tf.reduce_sum(our_weights, axis=1, keepdims=True) + 0.1),
        tf.reduce_max(unexplained, axis=1),
        tf.reduce_min(unsaid, axis=2),
    ]
    matched = closeness * 0.5 * tf.exp(learnt[0]) - tf.add_n(
        [4 * tf.exp(learnt[1 + n]) * gap for n, gap in enumerate(gaps)]
    )
    none = tf.ones_like(closeness[:, :1])
    return (
        tf.concat([closeness, none * _SHARPNESS * (0.48 + 0.3 * learnt[4])], axis=1),
        tf.concat([matched, none * (10 * learnt[5] - 0.5)], axis=1),
    )


def _rows(values: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
    return tf.gather(values, tf.maximum(positions, 0))


def _against_zero(logits: tf.Tensor) -> tf.Tensor:
    return tf.stack([tf.zeros_like(logits), logits], axis=1)


def _any_of(logits: tf.Tensor, allowed: tf.Tensor) -> tf.Tensor:
    """The mean loss of giving none of a row's allowed labels. A row that allows none teaches nothing."""
    is_labelled = tf.reduce_max(allowed, axis=1)
    losses = tf.reduce_logsumexp(logits, axis=1) - tf.reduce_logsumexp(
        logits + _HIDDEN * (1 - allowed), axis=1
    )
    return tf.reduce_sum(losses * is_labelled) / (tf.reduce_sum(is_labelled) + 1)
