"""Fit the reply reader's weights, on `replies_dev.txt` and the validation splits.

python -m benchmarks.replies_fit DATA
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import BOTS, read_examples
from benchmarks.questions_bots import Bot
from rasa_topid.clarify.question import Question

DEV = Path(__file__).with_name("replies_dev.txt")
# In a bot with few intents, most of what is no answer is out of scope too.
STRAY = (
    "asdfgh",
    "hello",
    "banana",
    "what's the capital of peru",
    "book me a yoga class",
    "my cat is ill",
    "lol",
)
ANSWER_WEIGHT = 2.0


def read_dev(name: str) -> Iterator[tuple[str, dict[str, str]]]:
    for line in DEV.read_text().splitlines():
        if line.startswith(name):
            _, message, *replies = line.split(" | ")
            yield message, dict(reply.split(": ", 1) for reply in replies)


def cases(data: Path, name: str, bot: Bot) -> Iterator[tuple[str, Question, str, str | None]]:
    """Message, question, reply and the offered intent that it means, if any."""
    valid = read_examples(data, name, "valid")
    chance = random.Random(0)

    def example_of(intents: list[str]) -> str:
        return chance.choice([example.text for example in valid if example.intent in intents])

    for message, replies in read_dev(name):
        others = [intent for intent in bot.ranking(message) if intent not in replies]
        for offered in (list(replies), [*replies, *others][:4]):
            question = bot.ask_between(message, offered)
            others = [intent for intent in others if intent not in offered]
            restated = chance.choice(offered)
            yield from ((message, question, reply, intent) for intent, reply in replies.items())
            yield message, question, example_of([restated]), restated
            for reply in (
                example_of(others),
                example_of(others),
                example_of(others[:6]),
                chance.choice(STRAY),
            ):
                yield message, question, reply, None
        dropped, *kept = chance.sample(list(replies), len(replies))
        question = bot.ask_between(message, kept)
        yield message, question, replies[dropped], None
        yield message, question, replies[kept[0]], kept[0]


def fit_options(rows: list[np.ndarray], meant: list[int]) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        scores = [options @ weights for options in rows]
        return (
            sum(logsumexp(s) - s[right] for s, right in zip(scores, meant, strict=True))
            + weights @ weights / 20
        )

    return minimize(loss, np.zeros(rows[0].shape[1])).x


def fit_answer(rows: list[np.ndarray], is_answer: list[bool]) -> np.ndarray:
    model = LogisticRegression(C=3, fit_intercept=False, class_weight={True: ANSWER_WEIGHT}, max_iter=2000)
    return model.fit(rows, is_answer).coef_[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    weighed = []
    for name in BOTS:
        bot = Bot(data, name)
        for message, question, reply, meant in cases(data, name, bot):
            intents = [option.intent for option in question.options]
            evidence = bot.reader.weigher.weigh(reply, question.options, message)
            weighed.append((evidence, intents.index(meant) if meant else None))
    answers = [(evidence.options, meant) for evidence, meant in weighed if meant is not None]
    options = fit_options(*map(list, zip(*answers, strict=True)))
    answer = fit_answer(
        [evidence.answer for evidence, _ in weighed], [meant is not None for _, meant in weighed]
    )
    print(f"OPTION_WEIGHTS = np.array({options.round(2).tolist()})")
    print(f"ANSWER_WEIGHTS = np.array({answer.round(2).tolist()})")


if __name__ == "__main__":
    main()
