"""Whether to act, ask, confirm or fall back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from rasa_topid import storage
from rasa_topid.clarify.examples import Example
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.encoder import Encoder, Encoding
from rasa_topid.options import Options

_FILE = "ambiguity.npz"
_SMALL_TALK = {"affirm", "deny", "inform", "greet", "goodbye", "thanks", "thankyou", "out_of_scope"}


class AmbiguityOptions(Options):
    """The options of `AmbiguityDetector`."""

    max_ask_rate: float = Field(0.2, ge=0, le=1)
    never_offer: tuple[str, ...] = ()
    always_confirm: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidate:
    intent: str
    confidence: float


@dataclass(frozen=True)
class Verdict:
    """Candidates are best first: two to four when torn, otherwise one."""

    kind: Literal["sure", "torn", "unsure", "lost"]
    candidates: tuple[Candidate, ...]


@dataclass(frozen=True)
class Rates:
    """Shares of clear messages: interrupted, run in the wrong flow unasked, and reaching their intent."""

    asked: float
    wrong: float
    reached: float


class AmbiguityJudge:
    def __init__(self, model: IntentModel, options: AmbiguityOptions, labels: np.ndarray) -> None:
        self.model = model
        self.options = options
        self._labels = labels
        self._cut_off = min(np.quantile(model.arrays["held_out"].max(axis=1), options.max_ask_rate), 0.8)

    @classmethod
    def fit(
        cls, model: IntentModel, examples: Sequence[Example], encoder: Encoder, options: AmbiguityOptions
    ) -> "AmbiguityJudge":
        return cls(model, options, np.array([model.intents.index(example.intent) for example in examples]))

    def assess(self, encoding: Encoding, ranking: Mapping[str, float] | None = None) -> Verdict:
        chances = self.model.probabilities(encoding)
        if ranking:
            chances = 0.7 * chances + 0.3 * np.array([ranking.get(name, 0) for name in self.model.intents])
        verdict = self._decide(chances)
        if (self.model.arrays["vectors"] @ encoding.sentence).max() < 0.45:
            return Verdict("lost", verdict.candidates[:1])
        if (
            ranking
            and verdict.kind == "sure"
            and verdict.candidates[0].intent != max(ranking, key=ranking.__getitem__)
        ):
            return Verdict("unsure", verdict.candidates)
        return verdict

    def held_out(self) -> list[Verdict]:
        """The verdict on each training example, in order, had it been left out of training."""
        return [self._decide(chances) for chances in self.model.arrays["held_out"]]

    def curve(self) -> list[Rates]:
        """Held-out rates, from never asking to always asking."""
        return [self._rates(cut_off) for cut_off in np.linspace(0, 1, 21)]

    def expected(self) -> Rates:
        """Held-out rates at the current setting."""
        return self._rates(self._cut_off)

    def can_offer(self, intent: str) -> bool:
        return intent not in _SMALL_TALK and intent not in self.options.never_offer

    def is_out_of_scope(self, intent: str) -> bool:
        return intent.partition("/")[0] == "out_of_scope"

    def save(self, folder: Path) -> None:
        storage.save(folder / _FILE, version=1, data=self.options.dict(), arrays={"labels": self._labels})

    @classmethod
    def load(cls, folder: Path, model: IntentModel) -> "AmbiguityJudge":
        data, arrays = storage.load(folder / _FILE, version=1)
        return cls(model, AmbiguityOptions(**data), arrays["labels"])

    def _decide(self, chances: np.ndarray) -> Verdict:
        best, *others = (
            Candidate(self.model.intents[i], float(chances[i])) for i in np.argsort(-chances)[:4]
        )
        if best.intent in self.options.always_confirm and best.confidence >= self._cut_off:
            return Verdict("unsure", (best,))
        if best.confidence >= self._cut_off or not self.can_offer(best.intent):
            return Verdict("sure", (best,))
        rivals = [c for c in others if c.confidence > 0.1 * best.confidence and self.can_offer(c.intent)]
        return Verdict("torn" if rivals else "unsure", (best, *rivals))

    def _rates(self, cut_off: float) -> Rates:
        chances = self.model.arrays["held_out"]
        rank = (chances > chances[np.arange(len(chances)), self._labels][:, None]).sum(axis=1)
        asked = chances.max(axis=1) < cut_off
        return Rates(asked.mean(), (~asked & (rank > 0)).mean(), (rank < np.where(asked, 4, 1)).mean())
