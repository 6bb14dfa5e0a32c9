"""Fit the reply reader's weights, on `replies_dev.txt` and the validation splits.

python -m benchmarks.replies_fit DATA
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import BOTS, read_examples
from benchmarks.questions_bots import Bot
from rasa_topid.clarify.question import MAX_OPTIONS, Question
from rasa_topid.clarify.reply_meaning import WEIGHTS_FILE, Evidence
from rasa_topid.intents.examples import Example

DEV = Path(__file__).with_name("replies_dev.txt")
STRAY = (
    *("asdfgh", "qwerty uiop", "jjjj", "xkcd", "banana", "elephant", "blue", "I like turtles"),
    *("what's the capital of peru", "my cat is ill", "book me a yoga class", "sell my bicycle"),
    *("this is useless", "you are stupid", "what a day", "thanks a lot mate"),
)
# How much each kind of reply counts: most people answer the question.
IMPORTANCE = {"answer": 2.5, "restated": 1, "not offered": 0.7, "near": 0.3, "far": 1, "stray": 1.5}
SMALL_BOTS, MESSAGES_PER_SMALL_BOT = 2, 8

Dialogue = tuple[str, dict[str, str]]


@dataclass(frozen=True)
class Case:
    kind: str
    message: str
    question: Question
    reply: str
    meant: str | None = None


def read_dev(name: str) -> list[Dialogue]:
    rows = (line.split(" | ") for line in DEV.read_text().splitlines() if line.startswith(name))
    return [(message, dict(reply.split(": ", 1) for reply in replies)) for _, message, *replies in rows]


def cases(bot: Bot, dialogues: Sequence[Dialogue], valid: Sequence[Example]) -> Iterator[Case]:
    chance = random.Random(0)
    strangers = sorted({example.intent for example in valid} - set(bot.model.intents))

    def request(intents: Sequence[str]) -> tuple[str, str]:
        example = chance.choice([example for example in valid if example.intent in intents])
        return example.text, example.intent

    for message, replies in dialogues:
        others = [intent for intent in bot.ranking(message) if intent not in replies]
        offered = [*replies, *others[: chance.choice([0, 0, 1, 2])]][:MAX_OPTIONS]
        question = bot.ask_between(message, offered)
        yield from (Case("answer", message, question, reply, intent) for intent, reply in replies.items())
        yield Case("restated", message, question, *request(offered))
        yield Case("near", message, question, *request(others[2:6]))
        yield Case("far", message, question, *request(others[len(others) // 5 + 2 :]))
        if strangers:
            yield Case("far", message, question, *request(strangers))
        if chance.random() < 0.5:
            yield Case("stray", message, question, chance.choice(STRAY))
        dropped, *kept = chance.sample(list(replies), len(replies))
        question = bot.ask_between(message, [*kept, *others[: chance.choice([0, 1, 2])]])
        yield Case("not offered", message, question, replies[dropped], dropped)


def bots(data: Path, name: str) -> Iterator[tuple[Bot, list[Dialogue]]]:
    """The whole bot, and small ones cut from it, for which most requests are out of scope."""
    examples, dialogues = read_examples(data, name, "train_10"), read_dev(name)
    yield Bot(examples), dialogues
    for seed in range(SMALL_BOTS):
        few = random.Random(seed).sample(dialogues, MESSAGES_PER_SMALL_BOT)
        yield Bot([e for e in examples if any(e.intent in replies for _, replies in few)]), few


def fit_choice(weighed: Sequence[tuple[Case, Evidence]]) -> dict[str, float]:
    """A softmax over each reply's candidates."""
    answers = [(case, evidence) for case, evidence in weighed if case.meant in evidence.candidates]
    names = list(answers[0][1].measured)
    rows = [np.column_stack([evidence.measured[name] for name in names]) for _, evidence in answers]
    scale = np.concatenate([row - row.mean(axis=0) for row in rows]).std(axis=0)
    padded = np.zeros((len(rows), max(map(len, rows)), len(names)))
    is_there = np.arange(padded.shape[1]) < np.array([[len(row)] for row in rows])
    padded[is_there] = np.concatenate(rows) / scale
    meant = [evidence.candidates.index(case.meant) for case, evidence in answers]
    importance = np.array([IMPORTANCE[case.kind] for case, _ in answers])

    def loss(weights: np.ndarray) -> float:
        scores = padded @ weights
        errors = logsumexp(scores, b=is_there, axis=1) - scores[np.arange(len(rows)), meant]
        return importance @ errors + 5 * weights @ weights

    weights = minimize(loss, np.zeros(len(names)), bounds=[(0, None)] * len(names)).x
    return dict(zip(names, (weights / scale).round(3).tolist(), strict=True))


def fit_answer(weighed: Sequence[tuple[Case, Evidence]], choice: dict[str, float]) -> dict[str, float]:
    """A logistic regression for whether the reply means one of its candidates."""
    signs = [evidence.signs(int(evidence.shares(choice).argmax())) for _, evidence in weighed]
    rows = np.array([list(row.values()) for row in signs], float)
    mean, scale = rows.mean(axis=0), rows.std(axis=0)
    model = LogisticRegression(C=0.3, max_iter=1000).fit(
        (rows - mean) / scale,
        [case.meant in evidence.candidates for case, evidence in weighed],
        [IMPORTANCE[case.kind] for case, _ in weighed],
    )
    weights = model.coef_[0] / scale
    constant = round(float(model.intercept_[0] - weights @ mean), 3)
    return {"constant": constant, **dict(zip(signs[0], weights.round(3).tolist(), strict=True))}


def fit(weighed: Sequence[tuple[Case, Evidence]]) -> None:
    choice = fit_choice(weighed)
    weights = {"choice": choice, "answer": fit_answer(weighed, choice)}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    fit(
        [
            (case, bot.reader.weigher.weigh(case.reply, case.question.options, case.message))
            for name in BOTS
            for bot, dialogues in bots(data, name)
            for case in cases(bot, dialogues, read_examples(data, name, "valid"))
        ]
    )


if __name__ == "__main__":
    main()
