"""Weights to start from: copies of the encoder's upper layers, under new TOP-ID layers."""

import numpy as np

from rasa_topid.encoder import WIDTH, Encoder
from rasa_topid.open_intents.decoding import TAGS
from rasa_topid.open_intents.inputs import ALPHABET
from rasa_topid.open_intents.layout import OBJECT_COLUMNS, PAIR_WIDTH
from rasa_topid.open_intents.pairing import REACH
from rasa_topid.weights import Weights, renumbered

_LETTER_WIDTH, _FILTERS, _UNITS, _EXISTENCE_UNITS, _PAIR_HIDDEN = 16, 32, 128, 32, 32


def initial_weights(*, branch: int, layers: int, seed: int = 0) -> Weights:
    """An untrained network that reads the encoder's layer `branch` through `layers` layers of its own."""
    copies = renumbered(Encoder.lower(branch).weights.arrays, range(branch, branch + layers))
    return Weights(branch, layers, copies | Weights.pack(branch, layers, new_layers(seed)).arrays)


def new_layers(seed: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)

    def matrix(*shape: int, spread: float = 1.0) -> np.ndarray:
        return random.normal(0, spread / np.sqrt(shape[-2]), shape)

    def dense(name: str, rows: int, columns: int, spread: float = 1.0, bias: float = 0.0) -> dict:
        return {
            f"{name}.kernel": matrix(rows, columns, spread=spread),
            f"{name}.bias": np.full(columns, bias),
        }

    def bilstm(name: str, rows: int, units: int) -> dict:
        return {
            f"{name}.kernel": matrix(2, rows, 4 * units),
            f"{name}.loop": matrix(2, units, 4 * units, spread=0.5),
            # The gates are in ONNX's order: input, output, forget, cell.
            f"{name}.bias": np.tile(np.repeat([0.0, 0.0, 1.0, 0.0], units), (2, 1)),
        }

    word, context = WIDTH + _FILTERS, 2 * _UNITS
    return {
        "letters.table": random.normal(0, 0.3, (ALPHABET, _LETTER_WIDTH)),
        "letters.kernel": matrix(3 * _LETTER_WIDTH, _FILTERS),
        "letters.norm.gain": np.full(_FILTERS, 0.5),
        "letters.norm.bias": np.zeros(_FILTERS),
        **dense("highway.gate", word, word, bias=-1.0),
        **dense("highway.transform", word, word),
        **bilstm("lstm", word, _UNITS),
        **bilstm("existence_lstm", context, _EXISTENCE_UNITS),
        **dense("existence", 2 * _EXISTENCE_UNITS, 1),
        **dense("attention", context, 3 * context),
        **dense("output", word + 2 * context, OBJECT_COLUMNS.stop),
        "transitions": np.zeros((len(TAGS), len(TAGS))),
        "pair.distance": random.normal(0, 0.1, (2 * REACH + 1, PAIR_WIDTH)),
        **dense("pair.hidden", PAIR_WIDTH, _PAIR_HIDDEN),
        # Nearly every two words are no pair. Starting past the margin keeps them from drowning the rest.
        **dense("pair.score", _PAIR_HIDDEN, 1, spread=0.5, bias=-1.3),
    }
