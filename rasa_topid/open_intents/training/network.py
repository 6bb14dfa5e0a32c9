"""TOP-ID's network in TensorFlow, on padded batches. Stages I and II share all up to the first BiLSTM."""

from typing import NamedTuple

import tensorflow as tf

from rasa_topid.open_intents.inputs import TRIGRAMS
from rasa_topid.open_intents.layout import ACTION_COLUMNS, ATTENTION_HEADS, OBJECT_COLUMNS
from rasa_topid.open_intents.pairing import REACH
from rasa_topid.open_intents.training.batches import Batch
from rasa_topid.weights import NORM_EPSILON, TRANSFORMER_HEADS, Weights

_HIDDEN = -1e4


class Prediction(NamedTuple):
    scores: tf.Tensor
    """(texts, words, columns), laid out as `layout.py` says."""
    existence: tf.Tensor
    """(texts,) logits."""


class Network:
    def __init__(self, weights: Weights, *, dropout: float = 0.0, seed: int = 0) -> None:
        self.variables = {name: tf.Variable(value) for name, value in weights.unpack().items()}
        self._branch, self._layers = weights.branch, weights.layers
        self._dropout = dropout
        self._random = tf.random.Generator.from_seed(seed)

    def weights(self) -> Weights:
        values = {name: variable.numpy() for name, variable in self.variables.items()}
        return Weights.pack(self._branch, self._layers, values)

    def embed(self, batch: Batch) -> tf.Tensor:
        """Each word's vector beside its character CNN's. Both end in a normalisation (section 5.1)."""
        states, firsts = batch["states"], batch["firsts"]
        is_token = tf.sequence_mask(batch["tokens"], tf.shape(states)[1])[:, None]
        for layer in range(self._layers):
            states = self._transformer_layer(states, is_token, f"layer{layer}")
        letters = tf.gather(self.variables["letters.table"], batch["trigrams"])
        kernel = self.variables["letters.kernel"]
        flat = tf.reshape(letters, [*tf.unstack(tf.shape(firsts)), TRIGRAMS, kernel.shape[0]])
        spelling = self._norm(tf.reduce_max(_times(flat, kernel), axis=2), "letters.norm")
        return self._drop(tf.concat([tf.gather(states, firsts, batch_dims=1), spelling], axis=-1))

    def predict(self, batch: Batch) -> Prediction:
        embedded, lengths = self.embed(batch), batch["words"]
        is_word = tf.sequence_mask(lengths, tf.shape(embedded)[1])
        gate = tf.sigmoid(self._dense(embedded, "highway.gate"))
        words = embedded + gate * (tf.tanh(self._dense(embedded, "highway.transform")) - embedded)
        context = self._drop(self.bilstm(words, lengths, "lstm"))

        second = tf.where(is_word[..., None], self.bilstm(context, lengths, "existence_lstm"), _HIDDEN)
        existence = self._dense(tf.reduce_max(second, axis=1), "existence")[:, 0]

        attended = _attend(tf.nn.relu(self._dense(context, "attention")), is_word[:, None], ATTENTION_HEADS)
        scores = self._dense(tf.concat([words, context, attended], axis=-1), "output")
        return Prediction(scores, existence)

    def margins(self, scores: tf.Tensor, firsts: tf.Tensor, lasts: tf.Tensor) -> tf.Tensor:
        """(texts, firsts, lasts): the MLP's score for these first words of actions and last of objects."""
        actions = tf.gather(scores[..., ACTION_COLUMNS], firsts, batch_dims=1)[:, :, None]
        objects = tf.gather(scores[..., OBJECT_COLUMNS], lasts, batch_dims=1)[:, None]
        action, action_factor = tf.split(actions, 2, axis=-1)
        thing, thing_factor = tf.split(objects, 2, axis=-1)
        apart = tf.clip_by_value(lasts[:, None] - firsts[:, :, None], -REACH, REACH) + REACH
        joined = (
            action + thing + action_factor * thing_factor + tf.gather(self.variables["pair.distance"], apart)
        )
        return self._dense(tf.nn.relu(self._dense(tf.nn.relu(joined), "pair.hidden")), "pair.score")[..., 0]

    def bilstm(self, rows: tf.Tensor, lengths: tf.Tensor, name: str) -> tf.Tensor:
        """Both directions in one loop, with the inputs' product outside it: small products are slow."""
        kernel, loop, bias = (self.variables[f"{name}.{part}"] for part in ("kernel", "loop", "bias"))
        rows = tf.transpose(rows, [1, 0, 2])

        def reverse(steps: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(steps, lengths, seq_axis=0, batch_axis=1)

        def step(before: tuple[tf.Tensor, tf.Tensor], gates: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            let_in, let_out, keep, new = tf.split(gates + before[0] @ loop, 4, axis=-1)
            cell = tf.sigmoid(keep) * before[1] + tf.sigmoid(let_in) * tf.tanh(new)
            return tf.sigmoid(let_out) * tf.tanh(cell), cell

        inputs = [_times(steps, kernel[way]) + bias[way] for way, steps in enumerate((rows, reverse(rows)))]
        start = tf.zeros([2, tf.shape(rows)[1], loop.shape[1]])
        forward, backward = tf.unstack(tf.scan(step, tf.stack(inputs, axis=1), (start, start))[0], axis=1)
        return tf.transpose(tf.concat([forward, reverse(backward)], axis=-1), [1, 0, 2])

    def _transformer_layer(self, states: tf.Tensor, is_visible: tf.Tensor, name: str) -> tf.Tensor:
        mixed = _attend(self._dense(states, f"{name}.attend"), is_visible, TRANSFORMER_HEADS)
        states = self._norm(states + self._drop(self._dense(mixed, f"{name}.mix")), f"{name}.mix_norm")
        wide = tf.nn.gelu(self._dense(states, f"{name}.widen"))
        return self._norm(states + self._drop(self._dense(wide, f"{name}.narrow")), f"{name}.narrow_norm")

    def _dense(self, rows: tf.Tensor, name: str) -> tf.Tensor:
        return tf.nn.bias_add(_times(rows, self.variables[f"{name}.kernel"]), self.variables[f"{name}.bias"])

    def _norm(self, rows: tf.Tensor, name: str) -> tf.Tensor:
        centred = rows - tf.reduce_mean(rows, axis=-1, keepdims=True)
        scale = tf.math.rsqrt(tf.reduce_mean(tf.square(centred), axis=-1, keepdims=True) + NORM_EPSILON)
        return tf.nn.bias_add(
            centred * scale * self.variables[f"{name}.gain"], self.variables[f"{name}.bias"]
        )

    def _drop(self, rows: tf.Tensor) -> tf.Tensor:
        if not self._dropout:
            return rows
        seed = self._random.make_seeds(1)[:, 0]
        return tf.nn.experimental.stateless_dropout(rows, self._dropout, seed)


def _times(rows: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    product = tf.reshape(rows, [-1, kernel.shape[0]]) @ kernel
    return tf.reshape(product, [*tf.unstack(tf.shape(rows))[:-1], kernel.shape[1]])


def _attend(projected: tf.Tensor, is_visible: tf.Tensor, heads: int) -> tf.Tensor:
    """`is_visible` is (texts, 1 or length, length): whether the row's token may attend to the column's."""
    texts, length, width = tf.shape(projected)[0], tf.shape(projected)[1], projected.shape[-1] // 3
    split = tf.reshape(projected, [texts, length, 3 * heads, width // heads])
    query, key, value = tf.split(tf.transpose(split, [0, 2, 1, 3]), 3, axis=1)
    match = tf.matmul(query * (width / heads) ** -0.5, key, transpose_b=True)
    attention = tf.nn.softmax(match + tf.where(is_visible, 0.0, _HIDDEN)[:, None])
    return tf.reshape(tf.transpose(attention @ value, [0, 2, 1, 3]), [texts, length, width])
