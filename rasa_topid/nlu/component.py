"""What our NLU components have in common."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.utils.pattern_utils import read_lookup_table_file
from rasa.shared.nlu.constants import ENTITIES, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid.archive import TrainedBot
from rasa_topid.errors import TopidError
from rasa_topid.graph import ResourceWithEncoder, clear_errors, code_fingerprint, trained_bot
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.intents.values import KnownValues
from rasa_topid.message import Analyser
from rasa_topid.message import Message as Analysis
from rasa_topid.options import OptionsT
from rasa_topid.protocol import MAX_MESSAGE

WARM_UP = "I would like to check my ordr and then plese change the address"
"""Parsed at load time, so that the first user's message is as quick as the rest, typos and all."""
_ANALYSIS = "rasa_topid_message"


class Component(GraphComponent, Generic[OptionsT]):
    options_type: ClassVar[type[Any]]

    def __init__(
        self, config: dict[str, Any], storage: ModelStorage, resource: Resource, context: ExecutionContext
    ) -> None:
        self._options: OptionsT = self.options_type.read(config, owner=type(self).__name__)
        self._storage = storage
        self._resource = resource
        self._context = context

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> GraphComponent:
        with clear_errors():
            return cls(config, model_storage, resource, execution_context)

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> GraphComponent:
        with clear_errors():
            component = cls(config, model_storage, resource, execution_context)
            # Fine-tuning loads and then trains. Ours fit afresh, which takes seconds.
            if not execution_context.is_finetuning:
                component._prepare(trained_bot(model_storage, execution_context))
            return component

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        return code_fingerprint()

    @abstractmethod
    def _prepare(self, bot: TrainedBot) -> None:
        """Take from the archive all that `process` needs."""

    def _trained(self) -> Resource:
        return ResourceWithEncoder.of(self._resource, self._storage)


@dataclass(frozen=True)
class _Shared:
    analysis: Analysis

    def __deepcopy__(self, memo: Any) -> "_Shared":
        """`rasa test nlu` copies all that is on a message, and a running network cannot be copied."""
        return self


def analysed(message: Message, analyser: Analyser) -> Analysis | None:
    """The analysis of a message's text, unless that is past the limit.

    The first component to ask makes it, and it travels on Rasa's message to the others.
    """
    text = message.get(TEXT) or ""
    if len(text) > MAX_MESSAGE:
        return None
    shared: _Shared | None = message.get(_ANALYSIS)
    # A component between ours, such as a spelling corrector, may have changed the text.
    if shared is None or shared.analysis.text != text:
        shared = _Shared(analyser.analyse(text))
        message.set(_ANALYSIS, shared)
    return shared.analysis


def read_examples(training_data: TrainingData, *, owner: str) -> list[Example]:
    examples = [
        Example(
            message.get(TEXT),
            message.get_full_intent(),
            tuple(Entity(e["entity"], e["start"], e["end"]) for e in message.get(ENTITIES) or ()),
        )
        for message in training_data.intent_examples
        if message.get(TEXT)
    ]
    if not examples:
        raise TopidError(f"{owner} has no examples to learn from. Add intents with examples to the NLU data.")
    return examples


def read_values(training_data: TrainingData) -> KnownValues:
    lookups: dict[str, list[str]] = defaultdict(list)
    regexes: dict[str, list[str]] = defaultdict(list)
    for table in training_data.lookup_tables:
        elements = table["elements"]
        lookups[table["name"]] += elements if isinstance(elements, list) else read_lookup_table_file(elements)
    for regex in training_data.regex_features:
        regexes[regex["name"]].append(regex["pattern"])
    synonyms = {variant: str(value) for variant, value in training_data.entity_synonyms.items()}
    return KnownValues(dict(lookups), synonyms, dict(regexes))
