"""Our parts of a trained Rasa model. Each is loaded once, whichever component or command asks for it."""

import json
import tarfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import Field

from rasa_topid import encoder as encoding
from rasa_topid.clarify.clarifier import Clarifier
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.wording import Wording
from rasa_topid.dialogue.flows import Flows
from rasa_topid.encoder import CustomEncoder, Encoder
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example, load_examples
from rasa_topid.open_intents.model import OpenIntentModel

SHARED = "rasa_topid"
"""The archive's folder for the encoder and the shipped open-intent weights, which all components use."""
_ENCODER = "encoder"
_OPEN_INTENTS = "open_intents"
_CUSTOM_ENCODER = "sentence_encoder"


class PolicyOptions(Wording):
    priority: int = Field(default=7, ge=1)
    flow_endings: tuple[str, ...] = ()
    flow_prompts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Component:
    """One of our entries in `config.yml`, and the folder that its training filled."""

    config: Mapping[str, Any]
    folder: Path


class TrainedBot:
    """Reads an unpacked archive on demand. Rasa deletes that after loading, so ask for parts at once."""

    def __init__(self, folder: Path, components: Mapping[str, Component]) -> None:
        """`components` are keyed by the name of our class."""
        self._shared = folder / SHARED
        self.components = components

    @cached_property
    def base_encoder(self) -> Encoder:
        return Encoder.load(self._shared / _ENCODER)

    @cached_property
    def encoder(self) -> Encoder:
        """The encoder whose sentence vectors the intent model was fitted to."""
        classifier = self.components.get("SemanticClassifier")
        if classifier and classifier.config.get("encoder"):
            return CustomEncoder(self.base_encoder, str(classifier.folder / _CUSTOM_ENCODER))
        return self.base_encoder

    @cached_property
    def intent_model(self) -> IntentModel:
        return IntentModel.load(
            (self.components.get("SemanticClassifier") or self._detector).folder, self.encoder
        )

    @cached_property
    def shipped_open_intents(self) -> OpenIntentModel:
        return OpenIntentModel.load(self._shared / _OPEN_INTENTS)

    @cached_property
    def open_intents(self) -> OpenIntentModel:
        extractor = self.components.get("OpenIntentExtractor")
        if extractor and extractor.config.get("examples"):
            return OpenIntentModel.load(extractor.folder)
        return self.shipped_open_intents

    @cached_property
    def clarifier(self) -> Clarifier:
        return Clarifier.load(self._detector.folder, self.encoder, self.open_intents, self.intent_model)

    @cached_property
    def examples(self) -> list[Example]:
        return load_examples(self._detector.folder)

    @cached_property
    def wording(self) -> PolicyOptions:
        policy = self.components.get("ClarificationPolicy")
        return PolicyOptions.read(policy.config if policy else {}, owner="ClarificationPolicy")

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
    encoding.copy_files(folder / _ENCODER)
    (folder / _OPEN_INTENTS).mkdir(exist_ok=True)
    OpenIntentModel.shipped().save(folder / _OPEN_INTENTS)


def write_intent_model(folder: Path, model: IntentModel, encoder: Encoder) -> None:
    model.save(folder)
    if isinstance(encoder, CustomEncoder):
        encoder.save(folder / _CUSTOM_ENCODER)


def open_bot(model_archive: Path) -> TrainedBot:
    """Load a trained model without Rasa."""
    with TemporaryDirectory() as unpacked:
        try:
            with tarfile.open(model_archive) as archive:
                archive.extractall(unpacked, filter="data")
            nodes = json.loads(Path(unpacked, "metadata.json").read_bytes())["predict_schema"]["nodes"]
        except (tarfile.TarError, EOFError, zlib.error, FileNotFoundError, ValueError, KeyError) as error:
            raise TopidError(
                f"{model_archive} is missing, damaged or no Rasa model. Train the bot again."
            ) from error
        folder = Path(unpacked, "components")
        components = {
            node["uses"].rpartition(".")[2]: Component(node["config"], folder / node["resource"]["name"])
            for node in nodes.values()
            if node["uses"].startswith("rasa_topid.")
        }
        bot = TrainedBot(folder, components)
        for part in ("clarifier", "examples", "flows"):
            getattr(bot, part)
        return bot
