"""What our NLU components have in common."""

from abc import abstractmethod
from typing import Any, ClassVar, Generic

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.nlu.constants import ENTITIES, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid.archive import TrainedBot
from rasa_topid.errors import TopidError
from rasa_topid.graph import ResourceWithEncoder, clear_errors, code_fingerprint, trained_bot
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.options import OptionsT
from rasa_topid.protocol import MAX_MESSAGE

WARM_UP = "I would like to check my ordr and then plese change the address"
"""Parsed at load time, so that the first user's message is as quick as the rest, typos and all."""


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


def readable_text(message: Message) -> str | None:
    """The message's text, unless it is past the limit."""
    text: str = message.get(TEXT) or ""
    return text if len(text) <= MAX_MESSAGE else None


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
