"""The two stages of TOP-ID. They share one pass of one network."""

import hashlib
from pathlib import Path
from typing import Any

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.shared.nlu.constants import ENTITIES, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid.archive import TrainedBot
from rasa_topid.errors import TopidError
from rasa_topid.graph import clear_errors
from rasa_topid.nlu.component import WARM_UP, Component, analysed
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.model import OpenIntentModel, Reading
from rasa_topid.options import Options, OptionsT

OPEN_INTENTS = "open_intents"
PROBABILITY = "open_intent_probability"


class ExtractorOptions(Options):
    examples: Path | None = None


class _Stage(Component[OptionsT]):
    def _prepare(self, bot: TrainedBot) -> None:
        self._analyser = bot.analyser
        self._read(Message({TEXT: WARM_UP}))

    def _read(self, message: Message) -> Reading | None:
        analysis = analysed(message, self._analyser)
        return analysis.reading if analysis and analysis.text else None


# As classifiers: Rasa runs only those and entity extractors, and open intents are no entities.
@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class OpenIntentDetector(_Stage[Options]):
    """Sets `open_intent_probability`: how likely it is that the message asks for something to be done."""

    options_type = Options

    def train(self, training_data: TrainingData) -> Resource:
        with clear_errors():
            return self._trained()

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            reading = self._read(message)
            message.set(PROBABILITY, float(reading.existence) if reading else 0.0, add_to_output=True)
        return messages


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class OpenIntentExtractor(_Stage[ExtractorOptions]):
    """Sets `open_intents`: the action and object of each request, whether or not the bot knows it.

    The option `examples` names a file of labelled texts to adapt to. It stands apart from the NLU data,
    so that its labels never become entities.
    """

    options_type = ExtractorOptions

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        examples = Path(str(config.get("examples")))
        content = examples.read_bytes() if examples.is_file() else b""
        return super().fingerprint_addon(config) + hashlib.sha256(content).hexdigest()

    def train(self, training_data: TrainingData) -> Resource:
        with clear_errors():
            if examples := self._options.examples:
                from rasa_topid.open_intents.adapting import adapt

                if not examples.is_file():
                    raise TopidError(
                        f"Option 'examples' of OpenIntentExtractor names {examples}, which is no file. "
                        "Give its path from the bot's folder."
                    )
                _check_apart(examples, training_data)
                with self._storage.write_to(self._resource) as folder:
                    adapt(OpenIntentModel.shipped(), examples).save(folder)
            return self._trained()

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            reading = self._read(message)
            intents = [intent.to_dict() for intent in reading.intents] if reading else []
            message.set(OPEN_INTENTS, intents, add_to_output=True)
        return messages


def _check_apart(examples: Path, training_data: TrainingData) -> None:
    texts = {row["text"] for row in read_labelled(examples)}
    for message in training_data.entity_examples:
        if message.get(TEXT) in texts and {"action", "object"} <= {
            e["entity"] for e in message.get(ENTITIES)
        }:
            raise TopidError(
                f"{examples} is also among the bot's NLU data, where its marks would become entities. "
                "Move it out of data/, and change the option 'examples' of OpenIntentExtractor to match."
            )
