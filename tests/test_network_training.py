"""The code in `training/`, on the model-written data. A whole run takes hours, so these check its parts."""

from random import Random

import numpy as np
import pytest

pytest.importorskip("tensorflow")

from rasa_topid.encoder import BASE_LAYERS, LAYERS, WIDTH
from rasa_topid.message import Analyser
from rasa_topid.weights import renumbered
from training.bots import general_messages, written_bots
from training.episodes import Episodes, pack
from training.network import JointNetwork, episode_losses
from training.scorer import fit_scorer, trials


@pytest.fixture(scope="module")
def bots():
    return written_bots()


@pytest.fixture(scope="module")
def network(encoder):
    """The shipped encoder as training holds it. The tagger's own layer is not needed."""
    values, shared = encoder.weights.unpack(), range(BASE_LAYERS, LAYERS - 1)
    layers = renumbered(values, shared) | renumbered(values, range(LAYERS - 1, LAYERS), first=len(shared) + 1)
    return JointNetwork(
        layers | {n: v for n, v in values.items() if n.startswith("heads.")} | {"loss.logits": np.zeros(6)}
    )


def test_every_written_bot_can_be_read(bots):
    assert len(bots) >= 150
    assert all(intent.lines["e"] for bot in bots for intent in bot.intents.values())


def test_the_served_graph_agrees_with_tensorflow_whatever_shares_the_row(encoder, network):
    first, second = (
        encoder.encode(text).windows[0].layers for text in ("don't book it", "a taxi for six, please")
    )
    texts = np.repeat([0, 1], [len(first[0]), len(second[0])])
    tokens = network.read(np.vstack([first[BASE_LAYERS], second[BASE_LAYERS]])[None], texts[None])
    for trained, served in zip(tokens, second[LAYERS:], strict=True):
        assert np.linalg.norm(trained.numpy()[texts == 1] - served) < 0.12 * np.linalg.norm(served)


def test_the_shipped_encoder_has_learnt_its_episodes(bots, network):
    ordinary = [("hello", np.zeros(WIDTH))] * 40
    episode = Episodes(general_messages(), ordinary, Random(0)).draw(
        next(bot for bot in bots if not bot.is_held_out)
    )
    losses = episode_losses(network, pack(episode))
    assert max(float(losses[name]) for name in ("stance", "role", "start", "safety")) < 0.6


def test_a_scorer_learns_from_a_few_bots(bots):
    drawn = list(trials([bot for bot in bots if bot.is_held_out][:2], Analyser.default(), Random(0)))
    scorer = fit_scorer(drawn)
    unknown = {
        kind: np.mean([scorer.score(t.evidence).unknown for t in drawn if t.kind == kind])
        for kind in ("indirect", "missing")
    }
    assert unknown["missing"] > unknown["indirect"] + 0.3
