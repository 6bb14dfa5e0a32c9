"""The components for a Rasa pipeline."""

from rasa_topid.nlu.ambiguity import AmbiguityDetector
from rasa_topid.nlu.classifier import SemanticClassifier
from rasa_topid.nlu.entities import SemanticEntityExtractor
from rasa_topid.nlu.open_intents import OpenIntentDetector, OpenIntentExtractor

__all__ = [
    "AmbiguityDetector",
    "OpenIntentDetector",
    "OpenIntentExtractor",
    "SemanticClassifier",
    "SemanticEntityExtractor",
]
