"""The CPU time of a question and its answer, early and late in one conversation with the example bot.

    python -m benchmarks.long_conversation

"Rasa alone" sends as many messages with the same effect, as /intent payloads, which need no question.
"""

import argparse
import asyncio
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from rasa_topid.running.agent import running_agent
from rasa_topid.running.example import write_example
from rasa_topid.running.rasa_process import prepare_command

ASKED = ("I want to open an account", "the first one")
PLAIN = ("/open_savings_account", "/open_checking_account")
_SAMPLES = 3


async def seconds_per_pair(agent: Any, texts: tuple[str, str], turns: int) -> list[float]:
    seconds = []
    for _ in range(turns // 2):
        start = time.process_time()
        first, second = [await agent.handle_text(text, sender_id=texts[0]) for text in texts]
        seconds.append(time.process_time() - start)
        assert bool(first[0].get("buttons")) == (texts is ASKED) and not second[0].get("buttons"), (
            first,
            second,
        )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--turns", type=int, default=188)
    args = parser.parse_args()
    prepare_command()
    with TemporaryDirectory() as folder:
        write_example(Path(folder))
        with running_agent(Path(folder)) as agent:
            print(f"| CPU seconds for two turns | At the start | At turn {args.turns} |\n|---|---|---|")
            for name, texts in (("A question and its answer", ASKED), ("Rasa alone", PLAIN)):
                seconds = asyncio.run(seconds_per_pair(agent, texts, args.turns))
                print(f"| {name} | {median(seconds[:_SAMPLES]):.3f} | {median(seconds[-_SAMPLES:]):.3f} |")


if __name__ == "__main__":
    main()
