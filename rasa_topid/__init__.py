"""Clarifying questions and open intents, for Rasa bots and for any Python program."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rasa_topid.errors import TopidError

if TYPE_CHECKING:
    from rasa_topid.clarifier import Clarifier, Turn
    from rasa_topid.intents.examples import Entity, Example
    from rasa_topid.intents.values import KnownValues
    from rasa_topid.request import Request

__all__ = ["Clarifier", "Entity", "Example", "KnownValues", "Request", "TopidError", "Turn"]

# Imported on first use: an action server imports this package too, and has no NumPy.
_MODULES = {
    "Clarifier": "clarifier",
    "Turn": "clarifier",
    "Entity": "intents.examples",
    "Example": "intents.examples",
    "KnownValues": "intents.values",
    "Request": "request",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
