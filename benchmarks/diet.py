"""Rasa's default DIET pipeline as a baseline. Models and parses are cached, as DIET is slow to train."""

import asyncio
import json
import resource
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ruamel.yaml import YAML

from benchmarks.datasets import read_examples
from rasa_topid.intents.examples import Example
from rasa_topid.storage import replacing
from rasa_topid.wiring.config import default_config


@dataclass(frozen=True)
class Parse:
    ranking: dict[str, float]
    """DIET's top ten, best first."""
    fell_back: bool


def write_nlu(examples: Iterable[Example], path: Path) -> None:
    """Write examples in Rasa's JSON format, in which brackets in a text are not markup."""
    rows = [{"text": example.text, "intent": example.intent} for example in examples]
    path.write_text(json.dumps({"rasa_nlu_data": {"common_examples": rows}}))


def archive(data: Path, bot: str, cache: Path) -> Path:
    """The bot's DIET model, trained unless it is in the cache."""
    target = cache.resolve() / f"diet-{bot}.tar.gz"
    if target.exists():
        return target
    config = default_config()
    next(part for part in config["pipeline"] if part["name"] == "DIETClassifier")["random_seed"] = 0
    with TemporaryDirectory() as name:
        folder = Path(name)
        YAML().dump(config, folder / "config.yml")
        write_nlu(read_examples(data, bot, "train_10"), folder / "nlu.json")
        command = [
            "train",
            "nlu",
            "--nlu",
            "nlu.json",
            "--out",
            target.parent,
            "--fixed-model-name",
            target.name,
        ]
        before = _children_cpu()
        subprocess.run([sys.executable, "-m", "rasa", *command], cwd=folder, check=True, stdout=sys.stderr)
    print(f"DIET trained on {bot} in {_children_cpu() - before:.0f} s of CPU time.", flush=True)
    return target


def parses(data: Path, bot: str, cache: Path, texts: Iterable[str]) -> dict[str, Parse]:
    """What the default pipeline makes of each text."""
    path = cache / f"diet-{bot}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    if missing := sorted(set(texts) - known.keys()):
        known |= asyncio.run(_parse(archive(data, bot, cache), missing))
        with replacing(path) as draft:
            draft.write_text(json.dumps(known))
    return {text: Parse(**row) for text, row in known.items()}


async def _parse(model: Path, texts: list[str]) -> dict[str, dict]:
    from rasa.core.agent import Agent

    agent = Agent.load(model)
    rows = {}
    for text in texts:
        parsed = await agent.parse_message(text)
        ranking = {entry["name"]: entry["confidence"] for entry in parsed.get("intent_ranking", [])}
        fell_back = ranking.pop("nlu_fallback", None) is not None
        rows[text] = {"ranking": ranking, "fell_back": fell_back}
    return rows


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
