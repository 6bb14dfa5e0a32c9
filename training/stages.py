"""The stages of training the network. Each takes turns between the tagger's batches and episodes."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import tensorflow as tf

from rasa_topid.encoder import BASE_LAYERS, LAYERS
from rasa_topid.open_intents.training import batches as tagging
from rasa_topid.open_intents.training import fitting
from rasa_topid.open_intents.training.lessons import Lesson
from training import episodes
from training.base import TAGGER_BRANCH, Values
from training.bots import Bot
from training.network import JointNetwork, episode_losses

_LOSS_WEIGHTS = {
    **{"vector": 0.6, "match": 0.6, "pull": 4.0, "stance": 1.0, "role": 1.5, "start": 25.0},
    **{"answer": 0.7, "safety": 1.0, "vague": 0.3, "follow_up": 0.4},
}
_TAGGER_TOKENS, _WARM_UP, _REPORTS = 1100, 0.04, 20
_TAGGER_LAYER, _ENCODER_LAYER = (f"layer{layer - BASE_LAYERS}." for layer in (TAGGER_BRANCH, LAYERS))

Step = Callable[[dict, float], dict[str, tf.Tensor]]


@dataclass(frozen=True)
class Stage:
    name: str
    tagger_epochs: float
    episodes: int
    written_share: float
    """Of the episodes, those from written bots. The rest are from public corpora."""
    rate: float = 1.0
    """Scales every learning rate."""
    perturbation: float = 0.0
    """The adversarial push on every second batch of the tagger's."""


def run_stage(
    stage: Stage,
    values: Values,
    lessons: Sequence[Lesson],
    source: episodes.Episodes,
    bots: Sequence[Bot],
    random: Random,
) -> Values:
    network = JointNetwork(values, dropout=0.1, seed=random.randrange(2**31))
    tag = _step(
        network,
        lambda batch: {"tagger": fitting.loss(network, batch)},
        tagging.SIGNATURE,
        {"tagger": 0.01},
        1.3e-4,
    )
    meet = _step(
        network, lambda batch: episode_losses(network, batch), episodes.SIGNATURE, _LOSS_WEIGHTS, 1.3e-4
    )
    pushed = fitting.adversary(network, stage.perturbation)
    drawn = _bots_in_turn(bots, stage.written_share, random)
    log, seen, met, reports, start = defaultdict(list), 0, 0, 0, time.monotonic()
    for number, batch in enumerate(
        tagging.batches(lessons, layer=BASE_LAYERS, tokens=_TAGGER_TOKENS, random=random)
    ):
        seen += len(batch["words"])
        done = min(seen / len(lessons), 1.0)
        rate = stage.rate * min(done / _WARM_UP, 1.01 - done)
        results = [tag(pushed(batch) if stage.perturbation and number % 2 else batch, rate)]
        while met < done * stage.episodes:
            results.append(meet(episodes.pack(source.draw(next(drawn))), rate))
            met += 1
        for name, loss in (pair for result in results for pair in result.items()):
            log[name].append(float(loss))
        if done * _REPORTS >= reports + 1:
            means = " ".join(f"{name} {np.mean(losses):.3f}" for name, losses in log.items())
            print(f"{stage.name} {done:.0%} {(time.monotonic() - start) / 60:.1f} min: {means}", flush=True)
            log.clear()
            reports += 1
    return network.values()


def _bots_in_turn(bots: Sequence[Bot], written_share: float, random: Random) -> Iterator[Bot]:
    written = [bot for bot in bots if bot.is_written]
    public = [bot for bot in bots if not bot.is_written and len(bot.intents) > 3]
    sizes = [sum(len(intent.lines["e"]) for intent in bot.intents.values()) ** 0.6 for bot in public]
    waiting: list[Bot] = []
    while True:
        if random.random() < written_share:
            waiting = waiting or random.sample(written, len(written))
            yield waiting.pop()
        else:
            yield random.choices(public, sizes)[0]


def _step(
    network: JointNetwork,
    losses_of: Callable[[dict], dict[str, tf.Tensor]],
    signature: dict,
    weights: dict[str, float],
    shared_rate: float,
) -> Step:
    """Each job has its own Adam, so that the size of its loss does not decide its share of the layers."""

    def peak_rate(name: str) -> float:
        if name.startswith((_TAGGER_LAYER, _ENCODER_LAYER)):
            return 2e-4
        return shared_rate if name.startswith("layer") else 1.2e-3

    # The legacy optimiser has a fused CPU kernel, but one rate for all its variables.
    optimisers = {
        rate: tf.keras.optimizers.legacy.Adam(rate, beta_2=0.98)
        for rate in set(map(peak_rate, network.variables))
    }

    @tf.function(input_signature=[signature, tf.TensorSpec([], tf.float32)], autograph=False)
    def step(batch: dict, share_of_peak: tf.Tensor) -> dict[str, tf.Tensor]:
        losses = losses_of(batch)
        total = tf.add_n([weights[name] * loss for name, loss in losses.items()])
        found = zip(network.variables, tf.gradients(total, list(network.variables.values())), strict=True)
        gradients = {name: tf.convert_to_tensor(gradient) for name, gradient in found if gradient is not None}
        clipped = dict(zip(gradients, tf.clip_by_global_norm(list(gradients.values()), 2.0)[0], strict=True))
        for rate, optimiser in optimisers.items():
            optimiser.learning_rate.assign(rate * share_of_peak)
            optimiser.apply_gradients(
                (change, network.variables[name])
                for name, change in clipped.items()
                if peak_rate(name) == rate
            )
        return losses

    return step
