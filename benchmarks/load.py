"""Many users at once on two Rasa servers and Redis, beside the same bot on Rasa's default DIET pipeline.

python -m benchmarks.load CACHE

The servers and Redis are started here, on loopback. DIET is trained once and kept in CACHE.
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import aiohttp
import numpy as np
from ruamel.yaml import YAML

from bot.serve import deployment
from rasa_topid.running.example import write_example
from rasa_topid.running.files import read_yaml
from rasa_topid.running.project import Project
from rasa_topid.wiring.config import default_config
from tests.servers import redis_server

PASTES = (10_000, 40_000)
_BALANCE = "what's my balance?"
_TIMEOUT = aiohttp.ClientTimeout(total=60)


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    lost: int = 0
    """Messages that got no answer."""
    wrong: int = 0
    """Answers other than the one that their own conversation called for, as a crossed one would be."""
    seconds: float = 0.0


async def send(session: aiohttp.ClientSession, url: str, sender: str, text: str) -> list[dict]:
    async with session.post(
        f"{url}/webhooks/rest/webhook", json={"sender": sender, "message": text}
    ) as reply:
        reply.raise_for_status()
        return await reply.json()


def script(user: int, *, asks: bool) -> list[tuple[str, str]]:
    """Each message, and words that its answer must hold. They differ from one user to the next."""
    kind, amount, reference = ("savings", "checking")[user % 2], f"${100 + user}", f"invoice {user}"
    return [
        ("I want to open an account", "?" if asks else ""),
        (f"the {kind} one", f"open your {kind} account" if asks else ""),
        (_BALANCE, "You have"),
        ("I want to send money to my landlord", "How much"),
        (amount, "What reference"),
        (reference, f"Shall I send {amount} to landlord"),
        ("yes", f'Sent {amount} to landlord, with the reference "{reference}".'),
    ]


async def crowd(urls: Sequence[str], *, users: int, rounds: int = 1, asks: bool = True) -> Tally:
    """Each user holds `rounds` conversations with no pause, and changes server at every message."""
    tally = Tally()

    async def converse(user: int) -> None:
        for _ in range(rounds):
            sender = uuid4().hex
            for turn, (text, expected) in enumerate(script(user, asks=asks)):
                start = time.perf_counter()
                try:
                    messages = await send(session, urls[(user // 2 + turn) % len(urls)], sender, text)
                except (aiohttp.ClientError, asyncio.TimeoutError):
                    tally.lost += 1
                    return
                tally.latencies.append(time.perf_counter() - start)
                tally.lost += not messages
                tally.wrong += any(m["recipient_id"] != sender or expected not in m["text"] for m in messages)

    async with aiohttp.ClientSession(timeout=_TIMEOUT, connector=aiohttp.TCPConnector(limit=0)) as session:
        start = time.perf_counter()
        await asyncio.gather(*map(converse, range(users)))
        tally.seconds = time.perf_counter() - start
    return tally


def pastes(bot: Path, length: int) -> Iterator[str]:
    """Ever new runs of the bot's own examples: a cache is no help, and every sentence is a request."""
    blocks = (entry["examples"] for entry in read_yaml(bot / "data/nlu.yml")["nlu"])
    lines = [line[2:].rstrip(".?") for block in blocks for line in block.splitlines() if "[" not in line]
    shuffler = random.Random(0)
    while True:
        yield ". ".join(shuffler.choices(lines, k=length // 5))[: length - 1] + "."


async def bystander_wait(url: str, paste: str) -> float:
    """The longest that others wait for an answer from a server while it deals with one user's paste."""
    async with aiohttp.ClientSession(timeout=_TIMEOUT) as session:
        pasting = asyncio.create_task(send(session, url, uuid4().hex, paste))
        waits = []
        while not pasting.done():
            start = time.perf_counter()
            await send(session, url, uuid4().hex, _BALANCE)
            waits.append(time.perf_counter() - start)
        if not pasting.result():
            raise RuntimeError(f"A paste of {len(paste):,} characters got no answer.")
    return max(waits)


async def measure(urls: Sequence[str], bot: Path, args: argparse.Namespace, *, asks: bool) -> dict[str, str]:
    await crowd(urls, users=4, asks=asks)  # TensorFlow traces its graph on the first messages
    alone = await crowd(urls, users=1, rounds=args.rounds, asks=asks)
    busy = await crowd(urls, users=args.users, rounds=args.rounds, asks=asks)
    figures = {
        "Messages answered": f"{len(busy.latencies):,}",
        "Lost": str(busy.lost),
        "Crossed or wrong": str(busy.wrong),
        "Messages a second": f"{len(busy.latencies) / busy.seconds:.0f}",
        "Latency, median": _milliseconds(busy.latencies, 50),
        "Latency, 95th percentile": _milliseconds(busy.latencies, 95),
        "Latency of a lone user, median": _milliseconds(alone.latencies, 50),
    }
    for length in args.pastes:
        texts = pastes(bot, length)
        waits = [await bystander_wait(urls[0], next(texts)) for _ in range(3)]
        figures[f"Others' longest wait beside a {length:,}-character paste"] = _milliseconds(waits, 50)
    return figures


def _milliseconds(seconds: Sequence[float], percentile: int) -> str:
    return f"{np.percentile(seconds, percentile) * 1000:,.0f} ms"


def diet_model(bot: Path, cache: Path) -> Path:
    """The bot with Rasa's default pipeline and none of our components, trained unless it is in the cache."""
    archive = cache.resolve() / "diet-example-bot.tar.gz"
    if not archive.exists():
        config = read_yaml(bot / "config.yml")
        default = default_config()
        # The form needs the bot's own entity extractor, whatever the classifier.
        config["pipeline"] = [
            default["pipeline"][0],
            {"name": "RegexEntityExtractor"},
            *default["pipeline"][1:],
        ]
        config["policies"] = [policy for policy in config["policies"] if "rasa_topid" not in policy["name"]]
        YAML().dump(config, bot / "diet.yml")
        options = ["--config", "diet.yml", "--out", archive.parent, "--fixed-model-name", archive.name]
        subprocess.run(
            [sys.executable, "-m", "rasa", "train", *options], cwd=bot, check=True, stdout=sys.stderr
        )
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path)
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=4, help="conversations that each user holds")
    parser.add_argument("--pastes", type=int, nargs="*", default=PASTES, metavar="CHARACTERS")
    args = parser.parse_args()
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    columns = {}
    with TemporaryDirectory() as folder, redis_server() as port:
        bot = Path(folder)
        write_example(bot)
        variables = os.environ | {"REDIS_HOST": "127.0.0.1", "REDIS_PORT": str(port), "REDIS_PASSWORD": ""}
        for name, model in {"rasa-topid": None, "DIET": diet_model(bot, args.cache)}.items():
            with deployment(
                Project.find(bot), credentials=bot / "credentials.yml", model=model, variables=variables
            ) as servers:
                urls = [server.url for server in servers]
                columns[name] = asyncio.run(measure(urls, bot, args, asks=model is None))
    print(f"| {args.users} users at once | {' | '.join(columns)} |\n|---|---|---|")
    for row in columns["DIET"]:
        print(f"| {row} | {' | '.join(figures[row] for figures in columns.values())} |")


if __name__ == "__main__":
    main()
