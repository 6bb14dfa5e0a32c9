"""An intent classifier that trains in seconds."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.selectors.response_selector import ResponseSelector
from rasa.shared.nlu.constants import INTENT, INTENT_RANKING_KEY, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid.archive import TrainedBot, write_intent_model
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.dialogue import retrieval
from rasa_topid.encoder import CustomEncoder, Encoder
from rasa_topid.graph import clear_errors
from rasa_topid.intents.examples import base_intent
from rasa_topid.nlu.component import WARM_UP, Component, read_examples, readable_text
from rasa_topid.options import Options
from rasa_topid.parallel import meanwhile
from rasa_topid.protocol import FALLBACK_INTENT

OWN_RANKING = "rasa_topid_ranking"
"""Lets AmbiguityDetector see whether a later classifier replaced our ranking."""
_RANKING_LENGTH = 10


class ClassifierOptions(Options):
    encoder: str | None = None


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class SemanticClassifier(Component[ClassifierOptions], IntentClassifier):
    """Sets `intent` and `intent_ranking`, with calibrated confidences.

    It also picks the sub-intents of retrieval intents, unless the pipeline has a ResponseSelector.
    """

    options_type = ClassifierOptions

    def train(self, training_data: TrainingData) -> Resource:
        with clear_errors():
            examples = read_examples(training_data, owner="SemanticClassifier")
            encoder = Encoder.default()
            if self._options.encoder:
                encoder = CustomEncoder(encoder, self._options.encoder)
            model = IntentModel.fit(examples, encoder)
            with self._storage.write_to(self._resource) as folder:
                write_intent_model(folder, model, encoder)
            return self._trained()

    def _prepare(self, bot: TrainedBot) -> None:
        self._encoder, self._model = bot.encoder, bot.intent_model
        self._base_encoder = bot.base_encoder
        is_read_next = bot.components.keys() & {"OpenIntentDetector", "OpenIntentExtractor"}
        self._open_intents = bot.open_intents if is_read_next else None
        bases = [base_intent(intent) for intent in self._model.intents]
        self._names, self._name_positions = np.unique(bases, return_inverse=True)
        self._sub_intents: dict[str, list[int]] = defaultdict(list)
        if not any(issubclass(n.uses, ResponseSelector) for n in self._context.graph_schema.nodes.values()):
            for position, intent in enumerate(self._model.intents):
                if intent != bases[position]:
                    self._sub_intents[bases[position]].append(position)
        self.process([Message({TEXT: WARM_UP})])

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            if text := readable_text(message):
                probabilities = self._classify(text)
                totals = np.bincount(self._name_positions, probabilities).clip(max=1)
                ranking = [
                    {"name": str(self._names[i]), "confidence": float(totals[i])} for i in _best(totals)
                ]
                if self._sub_intents:
                    message.set(retrieval.SELECTOR, self._select(probabilities), add_to_output=True)
            else:
                ranking = [{"name": FALLBACK_INTENT, "confidence": 1.0}]
            message.set(INTENT, dict(ranking[0]), add_to_output=True)
            message.set(INTENT_RANKING_KEY, ranking, add_to_output=True)
            message.set(OWN_RANKING, ranking)
        return messages

    def _classify(self, text: str) -> np.ndarray:
        encoding = self._encoder.encode(text)
        if not (network := self._open_intents):
            return self._model.probabilities(encoding)
        # The next components need this reading, and it takes about as long as classifying does.
        with meanwhile(partial(network.read, self._base_encoder.encode(text))):
            return self._model.probabilities(encoding)

    def _select(self, probabilities: np.ndarray) -> dict[str, Any]:
        selector: dict[str, Any] = {retrieval.ALL_INTENTS: list(self._sub_intents)}
        for intent, positions in self._sub_intents.items():
            shares = probabilities[positions] / max(probabilities[positions].sum(), 1e-30)
            ranking = [(self._model.intents[positions[i]], float(shares[i])) for i in _best(shares)]
            selector[intent] = retrieval.selection(ranking)
        return selector


def _best(scores: np.ndarray) -> list[int]:
    return list(np.argsort(-scores, kind="stable")[:_RANKING_LENGTH].tolist())
