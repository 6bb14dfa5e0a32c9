"""Where typed replies go, on the ambiguous messages of the three bots.

python -m benchmarks.replies DATA
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path
from statistics import median

from benchmarks.datasets import BOTS, read_ambiguous, read_examples
from benchmarks.questions_bots import Bot
from rasa_topid.clarify.replies import Reply


def outcome(reply: Reply, meant: str) -> str:
    if reply.kind == "chosen":
        return "right" if reply.intents == (meant,) else "wrong"
    return reply.kind


def reaches(bot: Bot, message: str, typed: str, meant: str) -> bool:
    """Whether the meant flow runs: at once, or after one question and the typed reply."""
    question = bot.ask(message)
    if question is None:
        return _served(bot, message) == meant
    reply = bot.reader.read(typed, question, message)
    return reply.intents == (meant,) or (reply.kind == "new" and _served(bot, typed) == meant)


def _served(bot: Bot, message: str) -> str | None:
    verdict = bot.judge.assess(bot.encoder.encode(message))
    return verdict.candidates[0].intent if verdict.kind == "sure" else None


def measure(data: Path, name: str, bot: Bot) -> Counter[str]:
    unrelated = read_examples(data, name, "test")
    chance = random.Random(0)
    counts: Counter[str] = Counter()
    times = []
    for message, replies in read_ambiguous(data, name):
        question = bot.ask_between(message, list(replies))
        for meant, typed in replies.items():
            bot.parse(typed)
            start = time.process_time()
            reply = bot.reader.read(typed, question, message)
            times.append(time.process_time() - start)

            counts.update(["replies", outcome(reply, meant)])

            counts["end to end"] += reaches(bot, message, typed, meant)
            request = next(e for e in iter(lambda: chance.choice(unrelated), None) if e.intent not in replies)
            counts["new request served"] += bot.reader.read(request.text, question, message).kind == "new"
    print(f"{name}: {_shares(counts)}; read takes {1000 * median(times):.1f} ms of CPU")
    return counts


def _shares(counts: Counter[str]) -> str:
    shares = (
        f"{key} {count / counts['replies']:.1%}" for key, count in sorted(counts.items()) if key != "replies"
    )
    return f"{counts['replies']} replies, {', '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    counts = (measure(data, name, Bot(read_examples(data, name, "train_10"))) for name in BOTS)
    print(f"all: {_shares(sum(counts, Counter()))}")


if __name__ == "__main__":
    main()
