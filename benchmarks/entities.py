"""Span F1 of our entity extractor beside DIET's, on real bots.

    python -m benchmarks.entities DATA CACHE [--diet BOT ...]

A quarter of each bot's values are kept out of training, with every example that holds one, and so is a fifth
of the other examples. A span counts if its start, end and entity are all right. DIET is slow to train, so it
runs only on the bots that are named, and CACHE keeps its answers.
"""

import argparse
import asyncio
import json
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML

from rasa_topid.running.rasa_process import inside, prepare_command
from rasa_topid.wiring.config import default_config

FEWEST_ENTITIES = 50
"""With fewer, a test set holds too few spans to score."""
Spans = list[list[tuple[int, int, str]]]
"""For each text, the start, end and name of each entity."""


def real_bots(data: Path) -> Iterator[tuple[str, Any]]:
    """Each bot's name and its `TrainingData`."""
    from rasa.shared.importers.rasa import RasaFileImporter
    from rasa.shared.nlu.training_data.message import Message
    from rasa.shared.nlu.training_data.training_data import TrainingData

    for folder in sorted(data.glob("bots/*/data")):
        yield folder.parent.name, RasaFileImporter(training_data_paths=[str(folder)]).get_nlu_data()
    for file in sorted(data.glob("real-bots/*/examples.jsonl")):
        rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
        for row in rows:
            for entity in row["entities"]:
                entity["value"] = row["text"][entity["start"] : entity["end"]]
        yield file.parent.name, TrainingData([Message.build(**row) for row in rows])


def spans_of(parse: Any) -> list[tuple[int, int, str]]:
    return [(entity["start"], entity["end"], entity["entity"]) for entity in parse.get("entities") or ()]


def values_of(example: Any) -> list[str]:
    return [example.get("text")[start:end].lower() for start, end, _ in spans_of(example)]


def split(bot: Any) -> tuple[Any, list[Any]]:
    """The training data and the test examples. A lookup table or synonym may still name a held-out value."""

    def is_drawn(text: str, one_in: int) -> bool:
        return zlib.crc32(text.lower().encode()) % one_in == 0

    def is_held_out(example: Any) -> bool:
        return is_drawn(example.get("text"), 5) or any(is_drawn(value, 4) for value in values_of(example))

    kept = bot.filter_training_examples(lambda example: example.get("text") and not is_held_out(example))
    return kept, [example for example in bot.intent_examples if example.get("text") and is_held_out(example)]


def diet(training: Any, texts: Sequence[str], cached: Path) -> dict[str, Any]:
    """What Rasa's default pipeline finds in each text, and the CPU seconds of its training."""
    if not cached.exists():
        from rasa.core.agent import Agent
        from rasa.model_training import train_nlu

        config = default_config()
        next(part for part in config["pipeline"] if part["name"] == "DIETClassifier")["random_seed"] = 0
        with TemporaryDirectory() as folder, inside(Path(folder)), redirect_stdout(sys.stderr):
            YAML().dump(config, Path("config.yml"))
            training.persist_nlu("nlu.json")
            start = time.process_time()
            model = train_nlu("config.yml", "nlu.json", "models")
            seconds = time.process_time() - start
            agent = Agent.load(model)
            spans = [spans_of(asyncio.run(agent.parse_message(text))) for text in texts]
        cached.write_text(json.dumps({"spans": spans, "seconds": seconds}))
    return dict(json.loads(cached.read_text()))


def ours(training: Any, texts: Sequence[str]) -> dict[str, Any]:
    """The same for our extractor, with its milliseconds a message. The encoder's pass is the classifier's."""
    from rasa_topid.message import Analyser
    from rasa_topid.nlu.entities import fit_extractor

    analyser = Analyser.default()
    start = time.process_time()
    extractor = fit_extractor(training, analyser)
    seconds = time.process_time() - start
    spans, times = [], []
    for message in map(analyser.analyse, texts):
        start = time.thread_time()
        found = extractor.extract(message)
        times.append(1000 * (time.thread_time() - start))
        spans.append([(entity.start, entity.end, entity.name) for entity in found])
    return {"spans": spans, "seconds": seconds, "ms": median(times)}


def f1(tests: Sequence[Any], predicted: Spans, seen: set[str]) -> tuple[float, int]:
    """Over the spans whose text is not among `seen`, with the number of true ones."""
    true, found = (
        {
            (number, start, end, name)
            for number, (example, own) in enumerate(zip(tests, spans, strict=True))
            for start, end, name in own
            if example.get("text")[start:end].lower() not in seen
        }
        for spans in (list(map(spans_of, tests)), predicted)
    )
    return 2 * len(true & found) / max(len(true) + len(found), 1), len(true)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument(
        "--diet", nargs="*", metavar="BOT", default=["ecommerce", "haggling", "stocks-weather"]
    )
    args = parser.parse_args()
    prepare_command()
    args.cache.mkdir(parents=True, exist_ok=True)
    print(
        "| Bot | Extractor | F1 (spans) | On unseen values | Training, CPU s | ms a message |\n"
        + "|---" * 6
        + "|"
    )
    for name, bot in real_bots(args.data):
        if sum(len(spans_of(example)) for example in bot.intent_examples) < FEWEST_ENTITIES:
            continue
        training, tests = split(bot)
        texts = [example.get("text") for example in tests]
        seen = {value for example in training.intent_examples for value in values_of(example)}
        results = {"ours": ours(training, texts)}
        if name in args.diet:
            results["DIET"] = diet(training, texts, args.cache.resolve() / f"diet-entities-{name}.json")
        for extractor, result in results.items():
            scores = (
                "{:.2f} ({})".format(*f1(tests, result["spans"], left_out)) for left_out in (set(), seen)
            )
            speed = f"{result['ms']:.2f}" if "ms" in result else ""
            print(
                f"| {name}", extractor, *scores, f"{result['seconds']:.1f}", speed, "", sep=" | ", flush=True
            )


if __name__ == "__main__":
    main()
