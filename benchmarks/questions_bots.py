"""A benchmark bot's clarifier, and the questions that it asks."""

from collections.abc import Sequence

import numpy as np

from rasa_topid.clarify.ambiguity import AmbiguityJudge, AmbiguityOptions
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.question import Question
from rasa_topid.clarify.question_writer import QuestionWriter
from rasa_topid.clarify.replies import ReplyReader
from rasa_topid.clarify.wording import Wording
from rasa_topid.encoder import Encoder
from rasa_topid.intents.examples import Example
from rasa_topid.open_intents.model import OpenIntentModel


class Bot:
    """With every option at its default."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.encoder = Encoder.default()
        self.model = IntentModel.fit(examples, self.encoder)
        self.judge = AmbiguityJudge.fit(self.model, examples, self.encoder, AmbiguityOptions())
        self.writer = QuestionWriter.fit(examples, self.encoder, OpenIntentModel.shipped())
        self.reader = ReplyReader(self.judge, self.encoder, OpenIntentModel.shipped(), Wording())

    def parse(self, message: str) -> None:
        """What the NLU pipeline has done, and remembers, by the time the policy reads a reply."""
        encoding = self.encoder.encode(message)
        self.judge.assess(encoding)
        OpenIntentModel.shipped().read(encoding)

    def ranking(self, message: str) -> list[str]:
        chances = self.model.probabilities(self.encoder.encode(message))
        return [self.model.intents[position] for position in np.argsort(-chances)]

    def ask_between(self, message: str, intents: Sequence[str]) -> Question:
        """The question between the given intents, the likeliest first."""
        ranked = sorted(intents, key=self.ranking(message).index)
        return self.writer.ask(self.encoder.encode(message), ranked, Wording())

    def ask(self, message: str) -> Question | None:
        """The question that the bot itself would ask, if any."""
        encoding = self.encoder.encode(message)
        verdict = self.judge.assess(encoding)
        if verdict.kind not in ("torn", "unsure"):
            return None
        return self.writer.ask(encoding, [candidate.intent for candidate in verdict.candidates], Wording())
