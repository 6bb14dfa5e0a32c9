"""All that a bot learns for clarification, fitted and stored together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_topid.clarify.ambiguity import AmbiguityJudge, AmbiguityOptions
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.question_writer import QuestionWriter
from rasa_topid.encoder import Encoder
from rasa_topid.intents.examples import Example
from rasa_topid.open_intents.model import OpenIntentModel


@dataclass(frozen=True)
class Clarifier:
    encoder: Encoder
    open_intents: OpenIntentModel
    judge: AmbiguityJudge
    writer: QuestionWriter

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        encoder: Encoder,
        open_intents: OpenIntentModel,
        options: AmbiguityOptions | None = None,
        *,
        model: IntentModel | None = None,
        translator: str | None = None,
    ) -> "Clarifier":
        """Learn from a bot's examples. Pass `model` if one was already fitted to them, with this encoder."""
        model = model or IntentModel.fit(examples, encoder)
        judge = AmbiguityJudge.fit(model, examples, encoder, options or AmbiguityOptions())
        writer = QuestionWriter.fit(examples, encoder, open_intents, translator=translator)
        return cls(encoder, open_intents, judge, writer)

    def save(self, folder: Path) -> None:
        """Store the judge and the writer. The parts that other components share are stored apart."""
        self.judge.save(folder)
        self.writer.save(folder)

    @classmethod
    def load(
        cls, folder: Path, encoder: Encoder, open_intents: OpenIntentModel, model: IntentModel
    ) -> "Clarifier":
        judge = AmbiguityJudge.load(folder, model)
        return cls(encoder, open_intents, judge, QuestionWriter.load(folder))
