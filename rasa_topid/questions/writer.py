"""Writes the question that separates one to four intents."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from rasa_topid import storage
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.message import Analyser, Clause
from rasa_topid.questions.phrasing.combining import align, arrange, combine
from rasa_topid.questions.phrasing.description import Description
from rasa_topid.questions.phrasing.pairs import Pairs, choose, question_answer_pairs
from rasa_topid.questions.question import Option, Question
from rasa_topid.questions.wording import Wording

_FILE = "questions.npz"
_POLISHED_NEIGHBOURS = 2


class QuestionWriter:
    """All reading and encoding is done by `fit`, so that asking is a little arithmetic and string joining.

    `arrays` has `vectors`, the meanings of all texts; `pairs`, a row for each question-answer pair with the
    positions of its intent, its description, and its question, answer and whole text among the vectors;
    `merits`, one for each pair; and `centres`, one for each intent.
    """

    def __init__(
        self,
        descriptions: Mapping[str, Sequence[Description]],
        arrays: Mapping[str, np.ndarray],
        polished: Mapping[str, str],
    ) -> None:
        self.descriptions = descriptions
        """Each intent's descriptions, best first."""
        self._arrays = arrays
        self._polished = polished
        self._positions = {intent: position for position, intent in enumerate(descriptions)}

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        analyser: Analyser,
        translator: str | None = None,
    ) -> "QuestionWriter":
        """`translator` names a model for back-translation, on huggingface.co or in a folder."""
        # These load the lexicon, which serving does without.
        from rasa_topid.questions.back_translation import load_round_trip, polish
        from rasa_topid.languages import is_mostly_english as is_english
        from rasa_topid.questions.phrasing.describing import describe

        encoder, open_intents = analyser.encoder, analyser.open_intents
        round_trip = load_round_trip(translator) if translator else None
        described = describe(examples, encoder, open_intents, is_english=is_english(examples))
        texts: dict[str, int] = {}
        rows, merits = [], []
        for position, own in enumerate(described.values()):
            for rank, description in enumerate(own.descriptions):
                for pair in question_answer_pairs(description):
                    places = [texts.setdefault(text, len(texts)) for text in (*pair, description.text)]
                    rows.append([position, rank, *places])
                    merits.append(own.merits[rank])
        arrays = {
            "vectors": encoder.sentences(texts).astype(np.float32),
            "pairs": np.array(rows, np.int32),
            "merits": np.array(merits, np.float32),
            "centres": np.array([own.centre for own in described.values()], np.float32),
        }
        writer = cls({intent: own.descriptions for intent, own in described.items()}, arrays, {})
        if round_trip:
            writer._polished = polish(writer.likely_questions(), round_trip, encoder)
        return writer

    def ask(self, clause: Clause, intents: Sequence[str], wording: Wording) -> Question:
        """`intents` come likeliest first. The options come in the order in which the text names them."""
        return self._ask(clause.text, clause.vector, intents, wording)

    def label(self, intent: str, wording: Wording) -> str:
        return wording.labels.get(intent) or wording.titles.get(intent) or self.descriptions[intent][0].label

    def typical_example(self, intent: str) -> str:
        return self.descriptions[intent][0].label

    def weak_labels(self, wording: Wording) -> dict[str, str]:
        return {}

    def explain(self, question: Question, wording: Wording) -> str:
        lines = [
            wording.phrases.explain_option.format(label=one.label, example=self.typical_example(one.intent))
            for one in question.options
        ]
        return wording.phrases.explain.format(examples="\n".join(lines), question=question.text)

    def can_do(self, intents: Sequence[str], wording: Wording) -> str:
        quoted = [wording.phrases.quoted.format(label=self.label(one, wording)) for one in intents[:4]]
        return wording.phrases.can_do.format(options=wording.phrases.one_of(quoted))

    def likely_questions(self) -> list[str]:
        """The generated questions between each intent and its nearest neighbours, in both orders."""
        intents, centres = list(self.descriptions), self._arrays["centres"]
        nearest = np.argsort(-centres @ centres.T, axis=1, kind="stable")[:, : _POLISHED_NEIGHBOURS + 1]
        questions = (
            self._ask("", (centres[one] + centres[other]) / 2, [intents[first], intents[last]], Wording())
            for one, others in enumerate(nearest)
            for other in others
            if other != one
            for first, last in ((one, other), (other, one))
        )
        return sorted({question.text for question in questions if question.source == "generated"})

    def save(self, folder: Path) -> None:
        descriptions = {intent: [asdict(one) for one in own] for intent, own in self.descriptions.items()}
        data = {"descriptions": descriptions, "polished": self._polished}
        storage.save(folder / _FILE, version=1, data=data, arrays=self._arrays)

    @classmethod
    def load(cls, folder: Path) -> "QuestionWriter":
        data, arrays = storage.load(folder / _FILE, version=1)
        descriptions = {
            intent: [Description(**one) for one in own] for intent, own in data["descriptions"].items()
        }
        return cls(descriptions, arrays, data["polished"])

    def _ask(self, message: str, meaning: np.ndarray, intents: Sequence[str], wording: Wording) -> Question:
        fixed = wording.question_for(intents)
        intents = fixed.intents if fixed else intents
        chosen = align(choose(meaning, [self._pairs(intent) for intent in intents]))
        if not fixed:
            order = arrange(chosen)
            intents, chosen = [intents[at] for at in order], [chosen[at] for at in order]
        options = tuple(
            Option(intent, wording.labels.get(intent, description.label))
            for intent, description in zip(intents, chosen, strict=True)
        )
        if fixed:
            return Question(fixed.text, options, "override")
        is_relabelled = not wording.labels.keys().isdisjoint(intents)
        are_phrases = [description.kind == "phrase" for description in chosen]
        if is_relabelled or all(are_phrases):
            # Only quotation marks make a sentence of labels whose grammar is unknown.
            quoted = [wording.phrases.quoted.format(label=option.label) for option in options]
            text = wording.phrases.ask_label.format(options=wording.phrases.one_of(quoted))
            return Question(text, options, "override" if is_relabelled else "template")
        text = combine(chosen, message, wording.phrases)
        return Question(
            self._polished.get(text, text), options, "template" if any(are_phrases) else "generated"
        )

    def _pairs(self, intent: str) -> Pairs:
        if intent not in self._positions:
            raise TopidError(f"No question can offer '{intent}', which has no NLU examples. Add some.")
        position = self._positions[intent]
        rows = slice(*np.searchsorted(self._arrays["pairs"][:, 0], [position, position + 1]))
        pairs = self._arrays["pairs"][rows]
        questions, answers, wholes = self._arrays["vectors"][pairs[:, 2:].T]
        descriptions = [self.descriptions[intent][rank] for rank in pairs[:, 1]]
        return Pairs(
            descriptions,
            questions,
            answers,
            wholes,
            self._arrays["merits"][rows],
            self._arrays["centres"][position],
        )
