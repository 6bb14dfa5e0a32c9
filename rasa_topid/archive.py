"""Our parts of a trained Rasa model. Each is loaded once, whichever component or command asks for it."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rasa_topid import encoder as encoding
from rasa_topid._dialogue.domain import button_titles
from rasa_topid._dialogue.flows import Flows
from rasa_topid.clarifier import CUSTOM_ENCODER, Clarifier
from rasa_topid.conversation import ConversationOptions
from rasa_topid.encoder import CustomEncoder, Encoder
from rasa_topid.entities.extractor import EntityExtractor
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example, load_examples
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.message import Analyser
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.options import Field
from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.unpacking import unpack

logger = logging.getLogger(__name__)

SHARED = "rasa_topid"
"""The archive's folder for the encoder and the shipped open-intent weights, which all components use."""
_FIRST_RELEASE = "encoder"
"""A folder in there that only the first release wrote."""


class DetectorOptions(JudgeOptions):
    observe_only: bool = False
    translator: str | None = None


class PolicyOptions(ConversationOptions):
    priority: int = Field(default=7, ge=1)
    flow_endings: tuple[str, ...] = ()
    flow_prompts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Component:
    """One of our entries in `config.yml`, and the folder that its training filled."""

    config: Mapping[str, Any]
    folder: Path


class TrainedBot:
    """Reads an unpacked archive on demand. Rasa deletes that after loading, so ask for parts at once.

    An archive of the first release was fitted with another encoder. It is fitted again from its examples.
    """

    def __init__(self, folder: Path, components: Mapping[str, Component], domain: Mapping[str, Any]) -> None:
        """`components` are keyed by the name of our class. `domain` is empty for a model with only NLU."""
        self._shared = folder / SHARED
        self._is_first_release = (self._shared / _FIRST_RELEASE).is_dir() and not (
            self._shared / encoding.FILE
        ).exists()
        self.components, self.domain = components, domain

    @cached_property
    def encoder(self) -> Encoder:
        """The encoder whose sentence vectors the intent model was fitted to."""
        encoder = Encoder.default() if self._is_first_release else Encoder.load(self._shared)
        classifier = self.components.get("SemanticClassifier")
        if classifier and classifier.config.get("encoder"):
            return CustomEncoder(encoder, str(classifier.folder / CUSTOM_ENCODER))
        return encoder

    @cached_property
    def open_intents(self) -> OpenIntentModel:
        extractor = self.components.get("OpenIntentExtractor")
        if extractor and extractor.config.get("examples"):
            return OpenIntentModel.load(extractor.folder)
        return OpenIntentModel.shipped() if self._is_first_release else OpenIntentModel.load(self._shared)

    @cached_property
    def analyser(self) -> Analyser:
        return Analyser(self.encoder, self.open_intents)

    @cached_property
    def intent_model(self) -> IntentModel:
        if not self._is_first_release:
            owner = self.components.get("SemanticClassifier") or self._detector
            return IntentModel.load(owner.folder, self.analyser)
        if "AmbiguityDetector" not in self.components:
            raise TopidError(
                "An earlier rasa-topid trained this model, and left no examples in it. Train it again."
            )
        logger.warning(
            "An earlier rasa-topid trained this model, so it is fitted again at each start, without its "
            "lookup tables and synonyms. Train it again when you can."
        )
        return IntentModel.fit(load_examples(self._detector.folder), self.analyser)

    @cached_property
    def clarifier(self) -> Clarifier:
        detector, model = self._detector, self.intent_model
        if self._is_first_release:
            options = DetectorOptions.read(detector.config, owner="AmbiguityDetector")
            judge = Judge.fit(model, options.part(JudgeOptions))
            writer = QuestionWriter.fit(model.examples, self.analyser)
        else:
            judge, writer = Judge.load(detector.folder, model), QuestionWriter.load(detector.folder)
        return Clarifier(judge, writer, self.wording, self.entity_extractor, self.flows.twins)

    @cached_property
    def entity_extractor(self) -> EntityExtractor | None:
        extractor = self.components.get("SemanticEntityExtractor")
        return EntityExtractor.load(extractor.folder) if extractor else None

    @property
    def examples(self) -> Sequence[Example]:
        return self.intent_model.examples

    @cached_property
    def wording(self) -> PolicyOptions:
        policy = self.components.get("ClarificationPolicy")
        options = PolicyOptions.read(policy.config if policy else {}, owner="ClarificationPolicy")
        return options.copy(update={"titles": button_titles(self.domain) | options.titles})

    @cached_property
    def flows(self) -> Flows:
        policy = self.components.get("ClarificationPolicy")
        return Flows.load(policy.folder) if policy else Flows()

    @property
    def _detector(self) -> Component:
        if "AmbiguityDetector" not in self.components:
            raise TopidError("The model has no AmbiguityDetector. Run `rasa-topid add`, and train it again.")
        return self.components["AmbiguityDetector"]


def write_shared(folder: Path) -> None:
    Encoder.default().save(folder)
    OpenIntentModel.shipped().save(folder)


def open_bot(model_archive: Path) -> TrainedBot:
    """Load a trained model without Rasa."""
    with TemporaryDirectory() as unpacked:
        unpack(model_archive, Path(unpacked))
        try:
            metadata = json.loads(Path(unpacked, "metadata.json").read_bytes())
            nodes = metadata["predict_schema"]["nodes"]
        except (FileNotFoundError, ValueError, KeyError) as error:
            raise TopidError(f"{model_archive} is no Rasa model. Train the bot again.") from error
        folder = Path(unpacked, "components")
        components = {
            node["uses"].rpartition(".")[2]: Component(node["config"], folder / node["resource"]["name"])
            for node in nodes.values()
            if node["uses"].startswith("rasa_topid.")
        }
        bot = TrainedBot(folder, components, metadata.get("domain") or {})
        bot.clarifier  # noqa: B018  (it reads every part before the folder goes)
        return bot
