"""Our speed beside Rasa's default DIET pipeline, in one run. Use a quiet machine.

python -m benchmarks.speed DATA
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import wraps
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from benchmarks.datasets import BOTS, read_examples
from benchmarks.diet import write_nlu
from rasa_topid.parallel import chunks
from rasa_topid.running.action_server import action_server
from rasa_topid.running.agent import load_agent
from rasa_topid.running.example import write_example
from rasa_topid.running.files import read_yaml
from rasa_topid.running.training import ensure_model
from rasa_topid.wiring.config import default_config

COMPONENTS = ("SemanticClassifier", "OpenIntentDetector", "OpenIntentExtractor", "AmbiguityDetector")
OURS = [{"name": "WhitespaceTokenizer"}, *({"name": f"rasa_topid.nlu.{name}"} for name in COMPONENTS)]
MESSAGES = 1_500
_BLOCK = 50
"""The agents take turns at this many messages, so that a busy moment falls on both."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:,.0f} MB"


def cost_of(*command: str | Path, folder: Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *command], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed.")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def in_new_process(function: Callable[..., Any], *args: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def train(data: Path, bot: str, split: str, pipeline: list[dict], folder: Path) -> Cost:
    """`rasa train nlu` from a cold cache, start-up included. The model is `folder/model.tar.gz`."""
    folder.mkdir()
    config = {"recipe": "default.v1", "assistant_id": bot, "language": "en", "pipeline": pipeline}
    YAML().dump(config, folder / "config.yml")
    write_nlu(read_examples(data, bot, split), folder / "nlu.json")
    options = ["--nlu", "nlu.json", "--out", ".", "--fixed-model-name", "model", "--quiet"]
    return cost_of("rasa", "train", "nlu", *options, folder=folder)


def beside_diet(data: Path, work: Path) -> Iterator[str]:
    diet = default_config()["pipeline"]
    theirs = train(data, "banking77", "train_10", diet, work / "diet")
    ours = train(data, "banking77", "train_10", OURS, work / "ours")
    yield f"Training on BANKING77 train_10: {ours}; DIET {theirs}; {theirs.seconds / ours.seconds:.1f}x"
    texts = random.Random(0).sample([e.text for e in read_examples(data, "banking77", "test")], MESSAGES)
    times = in_new_process(parse_times, [work / name / "model.tar.gz" for name in ("ours", "diet")], texts)
    for percentile in (50, 95):
        own, other = np.percentile(times, percentile, axis=1) * 1000
        yield f"Parsing, percentile {percentile}: {own:.2f} ms; DIET {other:.2f} ms; {other / own:.1f}x"


def parse_times(models: list[Path], texts: list[str]) -> list[list[float]]:
    _quieten()
    agents = [load_agent(model, "") for model in models]
    times: list[list[float]] = [[] for _ in agents]
    for block in chunks(texts, _BLOCK):
        for agent, seconds in zip(agents, times, strict=True):
            seconds += asyncio.run(time_parses(agent, block))
    return times


async def time_parses(agent: Any, texts: list[str]) -> list[float]:
    seconds = []
    for text in texts:
        before = time.perf_counter()
        await agent.parse_message(text)
        seconds.append(time.perf_counter() - before)
    return seconds


def large(data: Path, work: Path) -> Iterator[str]:
    for split in ("train_10", "train"):
        cost = train(data, "clinc150", split, OURS, work / f"clinc-{split}")
        yield f"Training on CLINC150 {split}: {cost}"


def start(_: Path, work: Path) -> Iterator[str]:
    """The example bot, beside itself with none of our components, and so no classifier."""
    models = []
    for name in ("with", "without"):
        write_example(work / name)
        config = read_yaml(work / name / "config.yml")
        if name == "without":
            for key in ("pipeline", "policies"):
                config[key] = [entry for entry in config[key] if "rasa_topid" not in entry["name"]]
        YAML().dump(config, work / name / "config.yml")
        models.append(in_new_process(ensure_model, work / name))
    ours, bare = np.median([[in_new_process(load_cost, model) for model in models] for _ in range(3)], axis=0)
    yield f"Added to a server's start: {ours[0] - bare[0]:.2f} s, {ours[1] - bare[1]:.0f} MB"
    yield f"The first message: {ours[2] * 1000:.1f} ms; the next ones: {ours[3] * 1000:.1f} ms"


def load_cost(model: Path) -> tuple[float, ...]:
    """The load's seconds and resident megabytes, then the seconds of the first message and of later ones."""
    # Every Rasa server has these.
    import rasa.core.policies.rule_policy
    import rasa.core.run  # noqa: F401

    _quieten()
    before = time.perf_counter()
    agent = load_agent(model, "")
    seconds = time.perf_counter() - before
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    first, *later = asyncio.run(time_parses(agent, [f"I lost my card {n} days ago" for n in range(20)]))
    return seconds, pages * os.sysconf("SC_PAGE_SIZE") / 2**20, first, float(np.median(later))


def turns(_: Path, work: Path) -> Iterator[str]:
    write_example(work / "turns")
    yield from in_new_process(own_times, work / "turns")


def own_times(bot: Path) -> list[str]:
    """The time inside our components and policy, and the whole turn's, early and late in a conversation."""
    from rasa_topid import nlu
    from rasa_topid.policy import ClarificationPolicy

    _quieten()
    model, spent = ensure_model(bot), []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            before = time.perf_counter()
            result = method(*args, **kwargs)
            spent.append(time.perf_counter() - before)
            return result

        return wrapper

    for component in (getattr(nlu, name) for name in COMPONENTS):
        component.process = timed(component.process)
    ClarificationPolicy.predict_action_probabilities = timed(ClarificationPolicy.predict_action_probabilities)

    async def converse(agent: Any) -> list[tuple[float, float]]:
        rows = []
        for turn in range(250):
            # No text comes twice in a row of ten, so the encoder's memory of recent texts is no help.
            texts = [f"I want to open an account with ${turn}", f"the savings one, with ${turn}"]
            spent.clear()
            before = time.perf_counter()
            said = await agent.handle_text([*texts, *["what's my balance?"] * 8][turn % 10], sender_id="user")
            assert bool(said[-1].get("buttons")) == (turn % 10 == 0)
            rows.append((sum(spent), time.perf_counter() - before))
        return rows

    with action_server(bot) as url:
        rows = np.array(asyncio.run(converse(load_agent(model, url)))) * 1000
    return [
        "{} in turns {} to {}: {:.1f} ms of our own, {:.0f} ms in all".format(
            step, first, first + 50, *np.median(rows[first + offset : first + 50 : 10], axis=0)
        )
        for first in (0, 200)
        for offset, step in enumerate(("Asking", "Reading a reply"))
    ]


def extract(data: Path, work: Path) -> Iterator[str]:
    texts = [" ".join(e.text.split()) for bot in BOTS for e in read_examples(data, bot, "train")]
    random.Random(0).shuffle(texts)
    for count in (1, 3_000, 30_000):
        (work / "texts.txt").write_text("\n".join(texts[:count]), encoding="utf-8")
        cost = cost_of("rasa_topid.cli", "extract", "--json", "texts.txt", folder=work)
        yield f"`extract` on {count:,} messages: {cost}, {count / cost.seconds:,.0f} a second"


def _quieten() -> None:
    """As the `rasa` command does. Otherwise every parse is printed."""
    from rasa.utils.log_utils import configure_structlog

    configure_structlog(30)


def main() -> None:
    steps = {step.__name__: step for step in (beside_diet, large, start, turns, extract)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=steps, default=steps)
    args = parser.parse_args()
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    with TemporaryDirectory() as work:
        for name in args.only:
            for line in steps[name](args.data.resolve(), Path(work)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
