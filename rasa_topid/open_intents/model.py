"""The trained TOP-ID network, served on ONNX Runtime."""

from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

from rasa_topid.encoder import Encoding
from rasa_topid.errors import TopidError
from rasa_topid.onnx_graph import start_session
from rasa_topid.open_intents.graph import build_graph
from rasa_topid.open_intents.inputs import Passage, passages
from rasa_topid.open_intents.layout import FILE
from rasa_topid.open_intents.reading import Extractor, OpenIntent, Reading, ScoredPassage
from rasa_topid.open_intents.words import Word
from rasa_topid.weights import SHIPPED, Weights

__all__ = ["SHIPPED", "OpenIntent", "OpenIntentModel", "Reading", "Word"]


class OpenIntentModel:
    """Finds what a text's writer wants done, as pairs of an action and an object."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._session = start_session(build_graph(weights))
        self._extractor = Extractor(weights)

    @staticmethod
    @cache
    def shipped() -> "OpenIntentModel":
        """The model that comes with the package."""
        return OpenIntentModel.load(SHIPPED)

    @staticmethod
    def load(folder: Path) -> "OpenIntentModel":
        """The model that `save` wrote. Equal files give one object, and the folder may go afterwards."""
        if not (folder / FILE).is_file():
            raise TopidError(
                f"{folder} holds no open-intent model. Give a folder that `rasa-topid train` wrote."
            )
        weights = Weights.load(folder / FILE)
        key = weights.digest()
        return _loaded.get(key) or _loaded.setdefault(key, OpenIntentModel(weights))

    def save(self, folder: Path) -> None:
        self.weights.save(folder / FILE)

    def read(self, encoding: Encoding) -> Reading:
        """Read a text of any length. Thread-safe."""
        scored = [self._score(passage) for passage in passages(encoding, self.weights.branch)]
        return Reading(encoding.text, scored, self._extractor)

    def attention(self, encoding: Encoding) -> list[tuple[Word, float]]:
        """Each word with the attention that it draws, from 0 to 1: the paper's table 5."""
        return self.read(encoding).attention()

    def _score(self, passage: Passage) -> ScoredPassage:
        inputs = {"states": passage.states, "firsts": passage.firsts, "trigrams": passage.trigrams}
        scores, existence, attention = self._session.run(None, inputs)
        return ScoredPassage(passage.spans, passage.own, scores, existence.item(), attention)


_loaded: "WeakValueDictionary[str, OpenIntentModel]" = WeakValueDictionary()
