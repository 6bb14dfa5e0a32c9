"""An intent classifier that trains in seconds."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.selectors.response_selector import ResponseSelector
from rasa.shared.nlu.constants import ENTITIES, INTENT, INTENT_RANKING_KEY, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid._dialogue import retrieval
from rasa_topid.archive import TrainedBot
from rasa_topid.assessment import placed
from rasa_topid.clarifier import CUSTOM_ENCODER
from rasa_topid.encoder import CustomEncoder
from rasa_topid.graph import clear_errors
from rasa_topid.intents.examples import Entity, base_intent
from rasa_topid.intents.model import IntentModel
from rasa_topid.intents.scorer import Belief
from rasa_topid.message import Analyser
from rasa_topid.nlu.component import WARM_UP, Component, analysed, read_examples, read_values
from rasa_topid.options import Options
from rasa_topid.protocol import FALLBACK_INTENT

CLASSIFIED = "rasa_topid_classified"
_RANKING_LENGTH = 10


@dataclass(frozen=True)
class Classified:
    """Travels on the message to AmbiguityDetector, which can use the belief if nothing has changed since."""

    ranking: list[dict[str, Any]]
    entities: list[Entity]
    belief: Belief | None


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
            analyser = Analyser.default()
            with self._storage.write_to(self._resource) as folder:
                if self._options.encoder:
                    encoder = CustomEncoder(analyser.encoder, self._options.encoder)
                    encoder.save_model(folder / CUSTOM_ENCODER)
                    analyser = Analyser(encoder, analyser.open_intents)
                IntentModel.fit(examples, analyser, read_values(training_data)).save(folder)
            return self._trained()

    def _prepare(self, bot: TrainedBot) -> None:
        self._model = bot.intent_model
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
            analysis, belief = analysed(message, self._model.analyser), None
            entities = placed(message.get(ENTITIES) or ())
            if analysis and analysis.text:
                belief = self._model.belief(analysis.whole, entities)
                probabilities = belief.probabilities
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
            message.set(CLASSIFIED, Classified(ranking, entities, belief))
        return messages

    def _select(self, probabilities: np.ndarray) -> dict[str, Any]:
        selector: dict[str, Any] = {retrieval.ALL_INTENTS: list(self._sub_intents)}
        for intent, positions in self._sub_intents.items():
            shares = probabilities[positions] / max(probabilities[positions].sum(), 1e-30)
            ranking = [(self._model.intents[positions[i]], float(shares[i])) for i in _best(shares)]
            selector[intent] = retrieval.selection(ranking)
        return selector


def _best(scores: np.ndarray) -> list[int]:
    return list(np.argsort(-scores, kind="stable")[:_RANKING_LENGTH].tolist())
