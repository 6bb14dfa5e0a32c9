"""The two ways to train: from the start on a folder of data, or from a trained model on a few examples."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from rasa_topid.encoder import BASE_LAYERS, LAYERS, Encoder
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.open_intents.training import EXAMPLES
from rasa_topid.open_intents.training.augmenting import composed, retyped
from rasa_topid.open_intents.training.fitting import Schedule, fit
from rasa_topid.open_intents.training.initial import initial_weights
from rasa_topid.open_intents.training.lessons import Lesson
from rasa_topid.weights import Weights, renumbered

Report = Callable[[str, float], None]
"""Told the stage's name and the share of it that is done."""

_PRETRAINING_TEXTS = 8000
_ANSWERS_PER_LABELLED_TEXT = 0.04
_COMPOSED_PER_LABELLED_TEXT = 0.25
_ADAPTING_LESSONS = 1500


class Course:
    """The stages of training on a data folder. Only `train.jsonl` must be there; see the model card."""

    def __init__(self, folder: Path, *, seed: int, report: Report = lambda stage, share_done: None) -> None:
        self._folder, self._seed, self._report = folder, seed, report
        labelled = read_labelled(folder / "train.jsonl")
        self._parsed = self._optional("parsed.jsonl")
        self._classes = {row["text"]: row.get("classes", []) for row in self._parsed}
        if not self._parsed:
            self._classes = word_classes(OpenIntentModel.shipped(), labelled)
        self._labelled = _lessons(labelled, self._classes)
        self._answers = _lessons(self._optional("answers-train.jsonl"), self._classes)

    def run(self, *, epochs: int) -> Weights:
        weights = self.pretrain(
            initial_weights(branch=BASE_LAYERS, layers=LAYERS - BASE_LAYERS, seed=self._seed)
        )
        return self.harden(self.fine_tune(weights, epochs=epochs), epochs=epochs)

    def pretrain(self, weights: Weights) -> Weights:
        """On a parser's verbs and objects, as the paper does."""
        random = Random(self._seed)
        rows = random.sample(self._parsed, min(len(self._parsed), _PRETRAINING_TEXTS))
        return self._fit("Pre-training", weights, [*map(Lesson.from_row, rows)], Schedule(batch_tokens=600))

    def fine_tune(self, weights: Weights, *, epochs: int) -> Weights:
        lessons = self.epochs(epochs, Random(self._seed + 1))
        return self._fit("Fine-tuning", weights, lessons, Schedule(batch_tokens=800))

    def harden(self, weights: Weights, *, epochs: int) -> Weights:
        """With the adversarial loss, which pays once the network has begun to overfit."""
        schedule = Schedule(rate=6e-4, transformer_rate=1e-4, perturbation=0.06, batch_tokens=900)
        return self._fit(
            "Adversarial training", weights, self.epochs(epochs, Random(self._seed + 3)), schedule
        )

    def epochs(self, count: float, random: Random) -> list[Lesson]:
        """The labelled texts that many times, with made-up ones among them, all retyped."""
        part = random.sample(self._labelled, round(count % 1 * len(self._labelled)))
        lessons = int(count) * self._labelled + part
        answers = min(round(_ANSWERS_PER_LABELLED_TEXT * len(lessons)), len(self._answers))
        made = composed(self._labelled, round(_COMPOSED_PER_LABELLED_TEXT * len(lessons)), random)
        return [retyped(lesson, random) for lesson in lessons + made + random.sample(self._answers, answers)]

    def _fit(self, stage: str, weights: Weights, lessons: list[Lesson], schedule: Schedule) -> Weights:
        if not lessons:
            return weights
        return fit(weights, lessons, replace(schedule, seed=self._seed), partial(self._report, stage))

    def _optional(self, name: str) -> list[Row]:
        return read_labelled(self._folder / name) if (self._folder / name).exists() else []


def adapted(model: OpenIntentModel, rows: Sequence[Row], *, seed: int, report: Report) -> Weights:
    """The model's TOP-ID layers, tuned on `rows`. It rehearses our own examples, to forget little."""
    random = Random(seed)
    own = {row["text"].casefold() for row in rows}
    rehearsed = [row for row in read_labelled(EXAMPLES) if row["text"].casefold() not in own]
    classes = word_classes(model, [*rows, *rehearsed])
    repeats = min(max(_ADAPTING_LESSONS // len(rows), 3), 40)
    lessons = [
        retyped(lesson, random) for lesson in repeats * _lessons(rows, classes) + _lessons(rehearsed, classes)
    ]
    schedule = Schedule(rate=1.2e-3, transformer_rate=0, batch_tokens=512, seed=seed)
    return fit(_on_base_layers(model.weights), lessons, schedule, partial(report, "Adapting"))


def _on_base_layers(weights: Weights) -> Weights:
    """With copies of the encoder's tuned layers, so that a later release's encoder cannot break the model."""
    borrowed = range(BASE_LAYERS, weights.branch)
    arrays = {name: array for name, array in weights.arrays.items() if not name.startswith("layer")}
    arrays |= renumbered(Encoder.default().weights.arrays, borrowed)
    arrays |= renumbered(weights.arrays, range(weights.layers), first=len(borrowed))
    return Weights(weights.branch - len(borrowed), weights.layers + len(borrowed), arrays)


def word_classes(model: OpenIntentModel, rows: Sequence[Row]) -> dict[str, list]:
    """The word classes that a trained model gives each text. They stand in for a parser's."""
    return {
        encoding.text: [(word.start, word.end, word.word_class) for word in model.read(encoding).words]
        for encoding in Encoder.lower(model.weights.branch).encode_all(row["text"] for row in rows)
    }


def _lessons(rows: Sequence[Row], classes: dict[str, list]) -> list[Lesson]:
    return [Lesson.from_row({**row, "classes": classes.get(row["text"], [])}) for row in rows]
