"""The losses, adversarial training (section 5.1) and the loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import cast

import tensorflow as tf

from rasa_topid.open_intents.decoding import ACTION, OBJECT
from rasa_topid.open_intents.layout import CLASS_COLUMNS, TAG_COLUMNS
from rasa_topid.open_intents.training.batches import SIGNATURE, Batch, batches
from rasa_topid.open_intents.training.crf import crf_loss
from rasa_topid.open_intents.training.lessons import UNKNOWN_CLASS, Lesson
from rasa_topid.open_intents.training.network import Network
from rasa_topid.weights import Weights

_WARM_UP = 0.04
_CANDIDATES = 12


@dataclass(frozen=True)
class Schedule:
    rate: float = 1.5e-3
    """The peak learning rate of the TOP-ID layers."""
    transformer_rate: float = 2e-4
    """The same for the transformer layers. At 0 they stay as they are."""
    perturbation: float = 0.0
    """The length, for each token, of the adversarial push on the encoder's states. At 0 there is none."""
    dropout: float = 0.1
    batch_tokens: int = 1024
    seed: int = 0


def fit(
    weights: Weights,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    report: Callable[[float], None] = lambda share_done: None,
) -> Weights:
    """The weights after one shuffled pass over the lessons. For more epochs, repeat the lessons."""
    network = Network(weights, dropout=schedule.dropout, seed=schedule.seed)
    step, pushed = _training_step(network, schedule), adversary(network, schedule.perturbation)
    groups = batches(
        lessons, layer=weights.branch, tokens=schedule.batch_tokens, random=Random(schedule.seed)
    )
    seen = 0
    for number, batch in enumerate(groups):
        count = len(batch["words"])
        done = min((seen + count / 2) / len(lessons), 1.0)
        # Taking turns gives the paper's mean of the two losses, for two thirds of the work.
        step(pushed(batch) if schedule.perturbation and number % 2 else batch, min(done / _WARM_UP, 1 - done))
        seen += count
        report(min(seen / len(lessons), 1.0))
    return network.weights()


def use_bfloat16() -> None:
    """Have every later training in this process multiply in bfloat16, which not all CPUs can do."""
    tf.config.optimizer.set_experimental_options({"auto_mixed_precision_onednn_bfloat16": True})


def loss(network: Network, batch: Batch) -> tf.Tensor:
    """The sum, over the batch, of the losses of existence, tags, pairs and word classes."""
    scores, existence = network.predict(batch)
    is_word = tf.sequence_mask(batch["words"], tf.shape(scores)[1], tf.float32)
    has_class = is_word * tf.cast(batch["classes"] != UNKNOWN_CLASS, tf.float32)
    classes = tf.nn.relu(batch["classes"])
    parts = [
        tf.nn.sigmoid_cross_entropy_with_logits(batch["existence"], existence),
        _tag_loss(network, scores[..., TAG_COLUMNS], batch["tags"], batch["words"]),
        0.7 * _pair_loss(network, scores, batch["pairs"], is_word),
        0.15
        * has_class
        * tf.nn.sparse_softmax_cross_entropy_with_logits(classes, scores[..., CLASS_COLUMNS]),
    ]
    return tf.add_n([tf.reduce_sum(part) for part in parts])


def _tag_loss(network: Network, emissions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """The CRF's loss, and each word's own, which keeps its chances meaningful without the transitions."""
    # The CRF's gradient is a difference of near equals. In bfloat16 it is biased, and the scores run away.
    emissions, transitions = (
        tf.cast(part, tf.float64) for part in (emissions, network.variables["transitions"])
    )
    is_word = tf.sequence_mask(lengths, tf.shape(tags)[1], tf.float64)
    own = tf.reduce_sum(is_word * tf.nn.sparse_softmax_cross_entropy_with_logits(tags, emissions), axis=1)
    return tf.cast(0.3 * crf_loss(emissions, tags, lengths, transitions) + 0.7 * own, tf.float32)


def _pair_loss(network: Network, scores: tf.Tensor, pairs: tf.Tensor, is_word: tf.Tensor) -> tf.Tensor:
    """The squared hinge loss, over the true pairs and the words most like them. The rest teach nothing."""
    chances = tf.stop_gradient(tf.nn.softmax(scores[..., TAG_COLUMNS]))
    count = tf.minimum(_CANDIDATES, tf.shape(scores)[1])
    firsts, lasts = (
        tf.math.top_k(is_word * (1 + chances[..., tag] + tf.reduce_max(pairs, axis)), count).indices
        for tag, axis in ((ACTION, 2), (OBJECT, 1))
    )
    truth = tf.gather(tf.gather(pairs, firsts, batch_dims=1), lasts, axis=2, batch_dims=1)
    is_first, is_last = (tf.gather(is_word, places, batch_dims=1) for places in (firsts, lasts))
    shortfall = tf.nn.relu(1 - (2 * truth - 1) * network.margins(scores, firsts, lasts))
    return is_first[:, :, None] * is_last[:, None] * tf.square(shortfall)


def adversary(network: Network, size: float) -> Callable[[Batch], Batch]:
    """Gives a batch the change that hurts most, by the fast gradient method.

    A text's states move by `size` times the root of its length. The encoder has normalised them.
    """

    @tf.function(input_signature=[SIGNATURE], autograph=False)
    def pushed(batch: Batch) -> Batch:
        [gradient] = tf.gradients(loss(network, batch), [batch["states"]])
        length = size * tf.sqrt(tf.cast(batch["tokens"], tf.float32))[:, None, None]
        return {**batch, "states": batch["states"] + length * tf.math.l2_normalize(gradient, axis=[1, 2])}

    return cast(Callable[[Batch], Batch], pushed)


def _training_step(network: Network, schedule: Schedule) -> Callable[[Batch, float], None]:
    rates = {
        name: schedule.transformer_rate if name.startswith("layer") else schedule.rate
        for name in network.variables
    }
    trained = {name: variable for name, variable in network.variables.items() if rates[name]}
    # The legacy optimiser has a fused CPU kernel, but one rate for all its variables.
    optimisers = {
        rate: tf.keras.optimizers.legacy.Adam(rate, beta_2=0.98) for rate in set(rates.values()) - {0}
    }

    @tf.function(input_signature=[SIGNATURE, tf.TensorSpec([], tf.float32)], autograph=False)
    def step(batch: Batch, share_of_peak: tf.Tensor) -> None:
        gradients = tf.gradients(loss(network, batch), list(trained.values()))
        clipped, _ = tf.clip_by_global_norm([*map(tf.convert_to_tensor, gradients)], 100.0)
        for rate, optimiser in optimisers.items():
            optimiser.learning_rate.assign(rate * share_of_peak)
            pairs = zip(clipped, trained, strict=True)
            optimiser.apply_gradients(
                (change, trained[name]) for change, name in pairs if rates[name] == rate
            )

    return step
