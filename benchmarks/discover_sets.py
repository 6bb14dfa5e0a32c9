"""Labelled sets for scoring discovery. Settings come from the development sets and the insurance calls."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.datasets import read_examples
from rasa_topid.discovery.reader import Reader
from rasa_topid.intents.examples import Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.message import Analyser
from training.bots import written_bots

# Model-written: what callers say around a request.
_OPENINGS = (
    "Hi, {name}.",
    "Hello {name}, how are you doing today?",
    "Yeah, hi.",
    "Good morning, my name is {name} {family}.",
    "Um, yes.",
    "Hey there, this is {name} {family}, and I hope you can help me.",
    "Oh, actually, one more thing.",
    "Yes, I'm calling because",
    "Well, I was just wondering,",
    "Okay, great. And also,",
    "I'm doing well, thanks.",
    "Hi {name}, I have a quick question for you.",
    "Sorry to bother you, I know it's late.",
    "Yes, I've been a customer for about six years and",
    "Thank you, {name}. So, uh,",
    "While I have you on the line,",
)
_CLOSINGS = (
    "Can you help me with that?",
    "Is that something you can do?",
    "If that's possible.",
    "Thanks so much.",
    "I tried the website but I couldn't figure it out.",
    "My wife told me to call you.",
    "I'm kind of in a hurry.",
)
_NAMES = ("Maria", "John", "Priya", "Carlos", "Beth", "Sam", "Tanya", "Omar", "Lucy", "Derek")
_WRITTEN_BOTS = 8
_FAMILIES = ("Smith", "Nguyen", "Okafor", "Miller", "Garcia", "Kowalski")


def reported_sets(data: Path) -> dict[str, list[Example]]:
    return {name: read_examples(data, name, "test") for name in ("dstc11-insurance", "banking77", "clinc150")}


def development_sets(data: Path) -> dict[str, list[Example]]:
    sets = {name: read_examples(data, name, "valid") for name in ("banking77", "clinc150", "hwu64")}
    sets |= {name: read_examples(data, name, "train") for name in ("hint3-curekart", "hint3-sofmattress")}
    for name in ("banking77", "clinc150", "hwu64"):
        for seed in (0, 1):
            uneven = _uneven(read_examples(data, name, "train"), random.Random(seed))
            sets[f"{name}, {'spoken' if seed else 'uneven'}"] = _spoken(uneven) if seed else uneven
    # Small logs in customers' own words, of fields that the encoder was not trained on.
    for bot in [bot for bot in written_bots() if bot.is_held_out][:_WRITTEN_BOTS]:
        intents = [
            intent for intent in bot.intents.values() if intent.kind != "chat" and not intent.is_catch_all
        ]
        sets[bot.name] = [Example(line.text, i.name) for i in intents for line in i.lines["e"] + i.lines["+"]]
    return sets


def shipped_reader() -> Reader:
    return Reader(Analyser.default())


def fit_judge(examples: Sequence[Example], reader: Reader) -> Judge:
    """What `SemanticClassifier` and `AmbiguityDetector` learn with no options."""
    return Judge.fit(IntentModel.fit(examples, reader.analyser), JudgeOptions())


def accuracy(truths: Sequence[str], groups: Sequence[int]) -> float:
    """The share of messages that are right under the best one-to-one matching of groups and intents."""
    table = contingency_matrix(truths, groups)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / np.sum(table))


def _uneven(examples: list[Example], chance: random.Random) -> list[Example]:
    """25 intents, a few of them common and most rare, as in real traffic."""
    by_intent = defaultdict(list)
    for example in examples:
        by_intent[example.intent].append(example)
    chosen = chance.sample(list(by_intent.values()), 25)
    sizes = (round(220 / (rank + 2) ** 0.85) for rank in range(len(chosen)))
    return [
        e for own, size in zip(chosen, sizes, strict=True) for e in chance.sample(own, min(size, len(own)))
    ]


def _spoken(examples: list[Example]) -> list[Example]:
    chance = random.Random(0)

    def speak(text: str) -> str:
        opening = chance.choice(_OPENINGS).format(name=chance.choice(_NAMES), family=chance.choice(_FAMILIES))
        request = text if text.endswith((".", "?", "!")) else f"{text}."
        parts = [opening] * (chance.random() < 0.7) + [request]
        return " ".join(parts + [chance.choice(_CLOSINGS)] * (chance.random() < 0.3))

    return [Example(speak(example.text), example.intent) for example in examples]
