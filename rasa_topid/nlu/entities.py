"""An entity extractor that trains in seconds."""

from typing import Any

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.shared.nlu.constants import ENTITIES, INTENT, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid.archive import TrainedBot
from rasa_topid.entities.extractor import EntityExtractor
from rasa_topid.entities.found import ATTRIBUTES, MarkedEntity
from rasa_topid.graph import clear_errors
from rasa_topid.intents.examples import Example
from rasa_topid.message import Analyser
from rasa_topid.nlu.component import WARM_UP, Component, analysed, read_values
from rasa_topid.options import Options


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=True)
class SemanticEntityExtractor(Component[Options], EntityExtractorMixin):
    """Adds to `entities` as DIET does, with roles and groups. EntitySynonymMapper may follow it."""

    options_type = Options

    def train(self, training_data: TrainingData) -> Resource:
        with clear_errors():
            extractor = fit_extractor(training_data, Analyser.default())
            with self._storage.write_to(self._resource) as folder:
                extractor.save(folder)
            return self._trained()

    def _prepare(self, bot: TrainedBot) -> None:
        assert bot.entity_extractor
        self._analyser, self._extractor = bot.analyser, bot.entity_extractor
        self.process([Message({TEXT: WARM_UP})])

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            analysis = analysed(message, self._analyser)
            found = self._extractor.extract(analysis) if analysis else []
            # In a pipeline, synonyms are EntitySynonymMapper's job.
            entities = self.add_extractor_name(
                [entity.to_dict() | {"value": entity.text} for entity in found]
            )
            message.set(ENTITIES, message.get(ENTITIES, []) + entities, add_to_output=True)
        return messages


def fit_extractor(training_data: TrainingData, analyser: Analyser) -> EntityExtractor:
    """Like DIET, it also learns from the texts of end-to-end stories, which have no intent."""
    examples = [
        Example(
            message.get(TEXT), message.get(INTENT) or "", tuple(map(_marked, message.get(ENTITIES) or ()))
        )
        for message in training_data.training_examples
        if message.get(TEXT)
    ]
    return EntityExtractor.fit(examples, analyser, read_values(training_data))


def _marked(entity: dict[str, Any]) -> MarkedEntity:
    role, group = (None if entity.get(kind) is None else str(entity[kind]) for kind in ATTRIBUTES)
    return MarkedEntity(entity["entity"], entity["start"], entity["end"], role, group)
