"""How our components sit in Rasa's graph: shared storage, the training cache, and checks of the wiring."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from rasa.core.policies.policy import Policy
from rasa.engine.graph import ExecutionContext, SchemaNode
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.selectors.response_selector import ResponseSelector
from rasa.shared.exceptions import InvalidConfigException
from rasa.shared.utils.io import read_yaml_file

from rasa_topid.archive import SHARED, Component, TrainedBot, write_shared
from rasa_topid.errors import TopidError

_PACKAGE = Path(__file__).parent
_TRAINING_CODE = (
    "*.py",
    *(
        f"{name}/**/*"
        for name in ("_dialogue", "entities", "intents", "nlu", "open_intents", "questions", "shipped")
    ),
)
_DOMAIN = "domain_provider/domain.yml"
_FIX = "Add it to config.yml, or run `rasa-topid add`."
_bots: WeakKeyDictionary[ModelStorage, TrainedBot] = WeakKeyDictionary()


class ResourceWithEncoder(Resource):
    """A component's output that needs the archive's shared folder.

    Rasa restores only a component's own folder from its cache, so the shared one is written then too.
    """

    @classmethod
    def of(cls, resource: Resource, model_storage: ModelStorage) -> Resource:
        with model_storage.write_to(Resource(SHARED)) as folder:
            write_shared(folder)
        return cls(resource.name, resource.output_fingerprint)

    @classmethod
    def from_cache(
        cls, node_name: str, directory: Path, model_storage: ModelStorage, output_fingerprint: str
    ) -> Resource:
        return cls.of(
            super().from_cache(node_name, directory, model_storage, output_fingerprint), model_storage
        )


@contextmanager
def clear_errors() -> Iterator[None]:
    """Rasa prints its own errors in one line, and buries any other under two tracebacks."""
    try:
        yield
    except TopidError as error:
        raise InvalidConfigException(str(error)) from error


@cache
def code_fingerprint() -> str:
    """Changes with our code and weights. Rasa's cache looks only at the component's own class."""
    digest = hashlib.sha256()
    for pattern in _TRAINING_CODE:
        for path in sorted(_PACKAGE.glob(pattern)):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()


def our_nodes(context: ExecutionContext) -> dict[str, tuple[str, SchemaNode]]:
    """Each of our components and its node's name, by the name of our class. Subclasses count."""
    return {
        ours.__name__: (name, node)
        for name, node in context.graph_schema.nodes.items()
        if (ours := next((c for c in node.uses.__mro__ if c.__module__.startswith("rasa_topid.")), None))
    }


def trained_bot(model_storage: ModelStorage, context: ExecutionContext) -> TrainedBot:
    """The one `TrainedBot` that all components of a model share."""
    if model_storage not in _bots:
        with model_storage.write_to(Resource(SHARED)) as shared:
            folder = shared.parent
        components = {
            kind: Component(node.config, folder / (node.resource.name if node.resource else name))
            for kind, (name, node) in our_nodes(context).items()
        }
        # A component that asks Rasa for the domain breaks NLU-only training, so it is read from the archive.
        domain = folder / _DOMAIN
        _bots[model_storage] = TrainedBot(
            folder, components, read_yaml_file(domain) if domain.is_file() else {}
        )
    return _bots[model_storage]


def check_pipeline(context: ExecutionContext) -> None:
    """Name what is missing or out of order in `config.yml`."""
    ours = our_nodes(context)
    # Rasa ends each node's name with its position in its list.
    entries = {
        int(number[0]): node
        for name, node in context.graph_schema.nodes.items()
        if (number := re.search(r"\d+$", name)) and not issubclass(node.uses, Policy)
    }
    has_policies = any(issubclass(node.uses, Policy) for node in context.graph_schema.nodes.values())
    if "AmbiguityDetector" not in ours:
        if entries:
            raise TopidError(
                f"ClarificationPolicy needs rasa_topid.nlu.AmbiguityDetector in the pipeline. {_FIX}"
            )
        return
    detector = ours["AmbiguityDetector"][1]
    if has_policies and "ClarificationPolicy" not in ours and not detector.config.get("observe_only"):
        raise TopidError(
            f"AmbiguityDetector needs rasa_topid.policy.ClarificationPolicy in the policies. {_FIX}"
        )
    own_position = next(position for position, node in entries.items() if node is detector)
    for position, node in entries.items():
        if position > own_position and issubclass(node.uses, IntentClassifier | ResponseSelector):
            raise TopidError(
                f"AmbiguityDetector stands before {node.uses.__name__}. Move it to the pipeline's end."
            )
