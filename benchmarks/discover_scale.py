"""Time and peak memory of the `rasa-topid discover` command on many messages.

They are the training messages of BANKING77, CLINC150 and HWU64, repeated with other greetings.

python -m benchmarks.discover_scale DATA [--messages 100000] [--distinct 100000] [--bot MODEL]
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.datasets import BOTS, read_examples
from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.wordings import plain

_FRAMES = ("{}", "hi, {}", "{} thanks", "hello {}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--distinct", type=int, default=100_000, help="the others are repeats")
    parser.add_argument("--bot", type=Path, metavar="MODEL")
    args = parser.parse_args()
    requests = [one_line(example.text) for bot in BOTS for example in read_examples(args.data, bot, "train")]
    distinct = {plain(text): text for frame in _FRAMES for text in map(frame.format, requests)}
    chance = random.Random(0)
    texts = chance.sample(list(distinct.values()), min(args.distinct, args.messages))
    texts += chance.choices(texts, k=args.messages - len(texts))
    with TemporaryDirectory() as folder:
        Path(folder, "messages.txt").write_text("\n".join(texts), encoding="utf-8")
        bot = ["--bot", str(args.bot.resolve())] if args.bot else []
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "rasa_topid.cli", "discover", "messages.txt", *bot], cwd=folder, check=True
        )
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{time.perf_counter() - start:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU-seconds, "
        f"{usage.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    main()
