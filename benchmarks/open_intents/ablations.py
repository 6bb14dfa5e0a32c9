"""Our versions of the paper's tables 2 to 4 and figure 4, on shortened training, as Markdown rows.

python -m benchmarks.open_intents.ablations DATA WORK [PART ...]

WORK is the folder that `python -m training` filled, with the development texts parsed too:
python training/parse.py en_core_web_md < DATA/open-intents/dev.jsonl > WORK/parsed-dev.jsonl
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from random import Random

from benchmarks.open_intents.baselines import after_indicators, existence_baselines
from rasa_topid.encoder import Encoder, Encoding
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.open_intents.reading import Method
from rasa_topid.open_intents.scores import compare, overlap, similarity
from rasa_topid.open_intents.training.fitting import Schedule, fit
from rasa_topid.open_intents.training.initial import initial_weights
from rasa_topid.open_intents.training.lessons import Lesson
from rasa_topid.weights import Weights
from training.open_intents import read

LAYER, LABELLED, PARSED, EPOCHS = 4, 1000, 3000, 2
PLAIN = Schedule(rate=3e-3, batch_tokens=512)
ADVERSARIAL = replace(PLAIN, perturbation=0.08)
BY_DISTANCE = Method(decoder="viterbi", pairing="distance")
METHODS = {
    "Viterbi, distance": BY_DISTANCE,
    "Viterbi, MLP": Method(decoder="viterbi"),
    "Beam with both constraints, MLP": Method(decoder="beam", indicators=True),
    "Exact with both constraints, distance": Method(indicators=True, pairing="distance"),
    "Exact with both constraints, MLP": Method(indicators=True),
    "Exact without indicators, MLP (default)": Method(),
}
DOMAINS = {
    "Stack Exchange": ("stackexchange",),
    "Ubuntu IRC, Twitter": ("ubuntu", "twitter"),
    "Banking, customer service": ("banking77", "nlupp", "multidogo"),
    "Voice assistants": ("clinc150", "hwu64", "sgd"),
}


class Study:
    def __init__(self, data: Path, work: Path) -> None:
        self.encoder = Encoder.default()
        self.dev, self.answers = read(data / "dev.jsonl"), read(data / "answers-dev.jsonl")
        train = read(data / "train.jsonl")
        self.train = Random(0).sample(train, len(train))
        self.train_answers = Random(0).sample(read(data / "answers-train.jsonl"), LABELLED // 10)
        self.parsed = read(work / "parsed.jsonl")
        self.parsed_dev = read(work / "parsed-dev.jsonl")

    def existence(self) -> None:
        rows = self.dev + self.answers
        train = self.train[:LABELLED] + self.train_answers
        results = dict(existence_baselines(train, rows, self.encoder, layer=LAYER, epochs=EPOCHS))
        for name, model in (("TOP-ID stage I", self.whole), ("Shipped, stage I", OpenIntentModel.shipped())):
            results[name] = [reading.existence > 0.5 for reading in self.read(model, rows)]
        papers_way = [place for place, row in enumerate(rows) if row["intents"] or place >= len(self.dev)]
        for name, found in results.items():
            scores = (
                overlap([{p for p in places if rows[p]["intents"]}], [{p for p in places if found[p]}])
                for places in (range(len(self.dev)), papers_way)
            )
            show(name, *(score.f1 for score in scores))

    def extraction(self) -> None:
        self.show_scores("Phrases after indicators", [*map(after_indicators, self.dev)])
        self.show_scores("spaCy's verbs and objects", self.parsed_dev)
        labelled = self.train[:LABELLED]
        variants = {
            "Parser's labels only": lambda: OpenIntentModel(self.pretrained),
            "No pre-training": lambda: self.tuned(initial_weights(branch=LAYER, layers=0), labelled),
            "No adversarial loss": lambda: self.tuned(self.pretrained, labelled, PLAIN),
            "No attention": lambda: self.tuned(self.pretrain(attention=False), labelled),
        }
        for name, make in variants.items():
            self.show_scores(name, self.predict(make(), self.dev, BY_DISTANCE))
        self.compare_methods(self.whole)

    def decoding(self) -> None:
        self.compare_methods(OpenIntentModel.shipped())

    def domains(self) -> None:
        for name, prefixes in DOMAINS.items():
            dev = [row for row in self.dev if row["source"].startswith(prefixes)]
            others = [row for row in self.train if not row["source"].startswith(prefixes)]
            without = self.tuned(self.pretrained, others[:LABELLED])
            scores = [self.score(dev, self.predict(model, dev)) for model in (without, self.whole)]
            show(name, str(len(dev)), *(score[measure] for measure in (0, 1) for score in scores))

    def sizes(self) -> None:
        for size in (100, 300, LABELLED):
            model = self.whole if size == LABELLED else self.tuned(self.pretrained, self.train[:size])
            show(f"{size:,}", *self.score(self.dev, self.predict(model, self.dev)))

    @cached_property
    def pretrained(self) -> Weights:
        return self.pretrain(attention=True)

    @cached_property
    def whole(self) -> OpenIntentModel:
        return self.tuned(self.pretrained, self.train[:LABELLED])

    def pretrain(self, *, attention: bool) -> Weights:
        weights = initial_weights(branch=LAYER, layers=0)
        if not attention:
            # Behind a ReLU, zeros get no gradient, so the layer stays off.
            weights.arrays["attention.kernel"][:] = 0
        lessons = [*map(Lesson.from_row, Random(0).sample(self.parsed, PARSED))]
        return fit(weights, lessons, PLAIN)

    def tuned(self, weights: Weights, rows: list[Row], schedule: Schedule = ADVERSARIAL) -> OpenIntentModel:
        lessons = [*map(Lesson.from_row, rows + self.train_answers[: len(rows) // 10])]
        return OpenIntentModel(fit(weights, max(EPOCHS, 1000 // len(rows)) * lessons, schedule))

    def read(self, model: OpenIntentModel, rows: Sequence[Row]) -> list:
        return [model.read(encoded(model.weights.branch, row["text"])) for row in rows]

    def predict(
        self, model: OpenIntentModel, rows: Sequence[Row], method: Method = METHODS["Viterbi, MLP"]
    ) -> list[Row]:
        return extracted(rows, self.read(model, rows), method)

    def score(self, gold: Sequence[Row], predicted: Sequence[Row]) -> tuple[float, float]:
        return compare(gold, predicted)["pairs"].f1, similarity(gold, predicted, self.encoder)

    def compare_methods(self, model: OpenIntentModel) -> None:
        readings = self.read(model, self.dev)
        for name, method in METHODS.items():
            self.show_scores(name, extracted(self.dev, readings, method))

    def show_scores(self, name: str, predicted: Sequence[Row]) -> None:
        scores = compare(self.dev, predicted)
        show(
            name, *(scores[key].f1 for key in ("action", "object", "words")), *self.score(self.dev, predicted)
        )


@cache
def encoded(layer: int, text: str) -> Encoding:
    return Encoder.lower(layer).encode(text)


def extracted(rows: Sequence[Row], readings: list, method: Method) -> list[Row]:
    return [
        {**row, "intents": [intent.to_dict() for intent in reading.extract(method)]}
        for row, reading in zip(rows, readings, strict=True)
    ]


def show(*cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.3f}".removeprefix("0") for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


if __name__ == "__main__":
    study = Study(Path(sys.argv[1]) / "open-intents", Path(sys.argv[2]))
    for part in sys.argv[3:] or ("existence", "extraction", "decoding", "domains", "sizes"):
        print(f"\n{part}")
        getattr(study, part)()
