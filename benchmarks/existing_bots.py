"""Public Rasa bots with DIET and TED, before and after `rasa-topid add`.

    python -m benchmarks.existing_bots DATA WORK [BOT ...] [--epochs NLU POLICIES]

DATA/bots has a folder for each bot. WORK keeps the copies, Rasa's cache and the results before `add`.
The harm is what becomes of the messages that a bot served rightly before: a fifth of its examples, which are
held out, and the clear ones in its `customers.jsonl`. With 0 epochs, TED and its like are left out.
"""

import argparse
import asyncio
import json
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML

from rasa_topid import protocol
from rasa_topid.running.files import read_yaml, write_together, yaml_files
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import inside, prepare_command
from rasa_topid.wiring.plan import plan

# They need a server or a language model from elsewhere.
LEFT_OUT = ("DucklingEntityExtractor", "SpacyNLP", "SpacyEntityExtractor")
AUGMENTATION = 5
HELD_OUT = Path("held_out.yml")
WORST_FIRST = ["wrong flow", "fallback", "asked, meaning not offered", "asked, meaning offered", "served"]
STAGES = {"before": None, "observe only": {"observe_only": True}, "after": {}, "semantic": {"semantic": True}}


@dataclass(frozen=True)
class Scores:
    valid: bool
    stories: dict[str, bool]
    """Whether each test story passed."""
    nlu: list[dict[str, Any]]
    """The predictions of `rasa test nlu` for the held-out examples."""
    parses: dict[str, dict[str, Any]]
    """The parse data of those examples, the customers' messages and the test stories' messages."""


def copy_bot(source: Path, bot: Path, epochs: Sequence[int]) -> None:
    """A copy that can run here, with every fifth example held out unless a test story uses it."""
    from rasa.shared.importers.importer import TrainingDataImporter
    from rasa.shared.nlu.training_data.training_data import TrainingData

    for part in ("data", "actions"):
        shutil.rmtree(bot / part, ignore_errors=True)
    write_together({bot / file.relative_to(source): file.read_bytes() for file in yaml_files(source)})
    config = read_yaml(bot / "config.yml") | {"assistant_id": source.name}
    for key, most in zip(("pipeline", "policies"), epochs, strict=True):
        config[key] = [entry for entry in config[key] if entry["name"] not in LEFT_OUT]
        config[key] = [entry for entry in config[key] if most or "epochs" not in entry]
        for entry in config[key]:
            if "epochs" in entry:
                entry.update(epochs=min(entry["epochs"], most), random_seed=1)
    YAML().dump(config, bot / "config.yml")

    importer = TrainingDataImporter.load_from_dict(training_data_paths=[str(bot / "data")])
    data, tested = importer.get_nlu_data(), {text.lower() for text in story_messages(bot)}
    examples = sorted(data.intent_examples, key=lambda example: (example.get("intent"), example.get("text")))
    held = [example for example in examples[4::5] if example.get("text").lower() not in tested]
    TrainingData(held).persist_nlu(str(bot / HELD_OUT))
    for file in list(yaml_files(bot / "data")):
        if (content := read_yaml(file)).pop("nlu", None):
            YAML().dump(content, file)
    data.filter_training_examples(lambda example: example in examples and example not in held).persist_nlu(
        str(bot / "data/kept.yml")
    )


def story_messages(bot: Path) -> list[str]:
    from rasa.shared.nlu.training_data.entities_parser import replace_entities

    stories = [story for file in yaml_files(bot / "tests") for story in read_yaml(file)["stories"]]
    steps = [step for story in stories for step in story["steps"] if "user" in step]
    return sorted({replace_entities(step["user"].strip()) for step in steps})


def is_valid() -> bool:
    """`rasa data validate`."""
    from rasa.cli.utils import validate_files
    from rasa.shared.importers.importer import TrainingDataImporter

    try:
        validate_files(
            False, None, TrainingDataImporter.load_from_config("config.yml", "domain.yml", ["data"])
        )
    except SystemExit:
        return False
    return True


def customers(source: Path) -> dict[str, str]:
    """Each clear message that asks for one intent, with that intent. They are model-written."""
    rows = map(json.loads, (source / "customers.jsonl").read_text(encoding="utf-8").splitlines())
    return {
        row["text"]: row["intents"][0] for row in rows if row["kind"] == "clear" and not row["intents"][1:]
    }


async def measure(messages: Iterable[str]) -> Scores:
    """Train and test the bot in the current folder."""
    from rasa.core.agent import Agent
    from rasa.core.test import test as test_stories
    from rasa.model_training import train
    from rasa.nlu.test import run_evaluation

    valid = is_valid()
    arguments = {"augmentation_factor": AUGMENTATION}
    model = train(
        "domain.yml", "config.yml", "data", fixed_model_name="bot", core_additional_arguments=arguments
    )
    agent = Agent.load(model.model)
    with TemporaryDirectory() as out:
        await test_stories("tests", agent, out_directory=out, e2e=True, successes=True, disable_plotting=True)
        stories = {
            story["story"]: passed
            for name, passed in (("successful", True), ("failed", False))
            for story in (read_yaml(Path(out, f"{name}_test_stories.yml")) or {}).get("stories", [])
        }
    evaluation = await run_evaluation(str(HELD_OUT), agent.processor, disable_plotting=True)
    nlu = evaluation["intent_evaluation"]["predictions"]
    texts = [row["text"] for row in nlu] + [*messages, *story_messages(Path())]
    return Scores(valid, stories, nlu, {text: await agent.parse_message(text) for text in texts})


def fate(parse: dict[str, Any], intent: str) -> str:
    """What becomes of a message whose meaning is `intent`."""
    name, found = parse["intent"]["name"], protocol.ours(parse)
    if "parts" in found and not found.get("observed"):
        fates = {fate(_as_parse(part), intent) for part in found["parts"]}
        return min(fates, key=WORST_FIRST.index)
    if name != protocol.FALLBACK_INTENT:
        return "served" if name == intent else "wrong flow"
    if found.get("observed") or found.get("kind", "lost") == "lost":
        return "fallback"
    if "question" not in found:
        return "fallback"
    offered = [option["intent"].partition("/")[0] for option in found["question"]["options"]]
    return "asked, meaning offered" if intent in offered else "asked, meaning not offered"


def _as_parse(part: dict[str, Any]) -> dict[str, Any]:
    name = part["candidates"][0]["intent"] if part["kind"] == "sure" else protocol.FALLBACK_INTENT
    return {"intent": {"name": name.partition("/")[0]}, protocol.KEY: part}


def harm(labels: dict[str, str], scores: Scores, before: Scores) -> Counter[str]:
    """What now becomes of the messages that were served rightly before."""
    served = [text for text, intent in labels.items() if fate(before.parses[text], intent) == "served"]
    return Counter(fate(scores.parses[text], labels[text]) for text in served)


def in_words(fates: Counter[str]) -> str:
    shares = (f"{name} {count} ({count / fates.total():.1%})" for name, count in fates.most_common())
    return f"of {fates.total()} served before: {', '.join(shares)}"


def report(stage: str, scores: Scores, before: Scores, bot: Path, sets: dict[str, dict[str, str]]) -> None:
    right = sum(row["intent"] == row["predicted"] for row in scores.nlu)
    changed = sum(a["predicted"] != b["predicted"] for a, b in zip(scores.nlu, before.nlu, strict=True))
    print(f"  {stage}: {'valid' if scores.valid else 'NOT valid'}")
    print(f"    test stories: {sum(scores.stories.values())} of {len(scores.stories)} pass")
    print(f"    rasa test nlu: {right} of {len(scores.nlu)} right, {changed} predictions changed")
    for name, labels in sets.items():
        fates = Counter(fate(scores.parses[text], intent) for text, intent in labels.items())
        print(f"    {name}: {dict(fates.most_common())}")
        if scores is not before:
            print(f"      {in_words(harm(labels, scores, before))}")
    for story, passed in scores.stories.items():
        if passed != before.stories.get(story):
            print(f"    now {'passes' if passed else 'fails'}: {story}")
    labels = sets["held out"]
    for text in dict.fromkeys([*story_messages(bot), *labels]):
        was, now = before.parses[text]["intent"]["name"], scores.parses[text]
        if was != protocol.FALLBACK_INTENT and labels.get(text, was) == was and fate(now, was) != "served":
            asked = protocol.ours(now).get("question", {}).get("text", "")
            source = "held out" if text in labels else "story"
            print(f"    {source}: {text!r} was {was}: {fate(now, was)}. {asked}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("bots", nargs="*")
    parser.add_argument(
        "--epochs", type=int, nargs=2, default=[100, 30], metavar=("NLU", "POLICIES"), help="at the most"
    )
    parser.add_argument("--stages", nargs="+", choices=list(STAGES)[1:], default=list(STAGES)[1:])
    args = parser.parse_args()
    prepare_command()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name in args.bots or sorted(folder.name for folder in (args.data / "bots").iterdir()):
        print(name)
        bot, scores = args.work.resolve() / name, {}
        written = customers(args.data / "bots" / name)
        for stage in ("before", *args.stages):
            copy_bot(args.data / "bots" / name, bot, args.epochs)
            if (options := STAGES[stage]) is not None:
                changes = plan(Project.find(bot), **options)
                write_together({path: text.encode() for path, text in changes.items()})
            kept = bot / "before-{}-{}.json".format(*args.epochs)
            if stage == "before" and kept.exists():
                scores[stage] = Scores(**json.loads(kept.read_text()))
            else:
                with inside(bot), redirect_stdout(sys.stderr):
                    scores[stage] = asyncio.run(measure(written))
            if stage == "before":
                kept.write_text(json.dumps(asdict(scores[stage]), default=float))
            held_out = {row["text"]: row["intent"] for row in scores["before"].nlu}
            sets = {"held out": held_out, "customers": written}
            report(stage, scores[stage], scores["before"], bot, sets)
            for kind, labels in sets.items() if stage != "before" else ():
                totals[f"{stage}, {kind}"] += harm(labels, scores[stage], scores["before"])
    for name, fates in totals.items():
        print(f"All bots, {name}: {in_words(fates)}")


if __name__ == "__main__":
    main()
