"""The paper's baselines: for existence (table 2), and for extraction (table 3)."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tensorflow import keras

from rasa_topid.encoder import WIDTH, Encoder
from rasa_topid.open_intents.decoding import INDICATOR, WINDOW
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import OpenIntentModel, Word
from rasa_topid.parallel import chunks

_PRONOUNS = {"i", "we", "you", "he", "she", "they", "me", "us"}
_BATCH = 32


def after_indicators(row: Row) -> Row:
    """The first word after an indicator phrase as the action, and the next four as its object."""
    intents = []
    for phrase in INDICATOR.finditer(row["text"]):
        words = list(re.compile(r"\w+").finditer(row["text"], phrase.end()))[:WINDOW]
        if len(words) > 1:
            intents.append(
                {"action_span": words[0].span(), "object_span": (words[1].start(), words[-1].end())}
            )
    return {**row, "intents": intents}


def existence_baselines(
    train: Sequence[Row], test: Sequence[Row], encoder: Encoder, *, layer: int, epochs: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Each classifier's name, and whether it finds an intent in each test text."""
    truth = np.array([bool(row["intents"]) for row in train])
    tagger = OpenIntentModel.shipped()
    known, asked = (
        [
            _features(e.text, tagger.read(e).words)
            for e in Encoder.default().encode_all(r["text"] for r in rows)
        ]
        for rows in (train, test)
    )
    yield "Random forest", RandomForestClassifier(random_state=0).fit(known, truth).predict(asked)
    mlp = make_pipeline(StandardScaler(), MLPClassifier((100, 100), early_stopping=True, random_state=0))
    yield "MLP", mlp.fit(known, truth).predict(asked)

    def padded(rows: Sequence[Row]) -> list[tuple[list[int], np.ndarray]]:
        states = [encoder.encode(row["text"]).word_states(layer) for row in rows]
        groups = chunks(sorted(range(len(rows)), key=lambda place: len(states[place])), _BATCH)
        return [
            (g, keras.utils.pad_sequences([states[place] for place in g], dtype="float32")) for g in groups
        ]

    bodies: dict[str, Callable[[], keras.layers.Layer]] = {
        "CNN": lambda: keras.layers.Conv1D(256, 3, padding="same", activation="relu"),
        "GRU": lambda: keras.layers.GRU(128, return_sequences=True),
        "LSTM": lambda: keras.layers.LSTM(128, return_sequences=True),
        "BiLSTM": lambda: keras.layers.Bidirectional(keras.layers.LSTM(128, return_sequences=True)),
    }
    train_batches, test_batches = padded(train), padded(test)
    for name, body in bodies.items():
        keras.utils.set_random_seed(0)
        top = [keras.layers.GlobalMaxPool1D(), keras.layers.Dropout(0.5), keras.layers.Dense(1, "sigmoid")]
        network = keras.Sequential([keras.Input((None, WIDTH)), body(), *top])
        network.compile("adam", "binary_crossentropy")
        for step in np.random.default_rng(0).permutation(epochs * len(train_batches)):
            places, states = train_batches[step % len(train_batches)]
            network.train_on_batch(states, truth[places])
        found = np.zeros(len(test), bool)
        for places, states in test_batches:
            found[places] = network.predict_on_batch(states)[:, 0] > 0.5
        yield name, found


def _features(text: str, words: Sequence[Word]) -> list[int]:
    """The seven kinds of feature of section 6.2.1."""
    classes = [word.word_class for word in words if word.word_class != "PUNCT"] or [""]
    lower = [word.text.lower() for word in words]
    infinitives = [
        place for place, word in enumerate(words[1:]) if lower[place] == "to" and word.word_class == "VERB"
    ]
    return [
        classes.count("NOUN") + classes.count("PROPN"),
        classes.count("VERB"),
        classes[-1] in ("NOUN", "PROPN", "ADJ"),
        classes[0] in ("VERB", "AUX"),
        len(re.findall(r"\b(?:wh(?:o|at|en|ere|y|ich)|how)\b", text, re.IGNORECASE)),
        text.count("?"),
        bool(_PRONOUNS.intersection(lower)),
        any({"i", "we"}.intersection(lower[max(place - 3, 0) : place]) for place in infinitives),
        bool(INDICATOR.search(text)),
    ]
