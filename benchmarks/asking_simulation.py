"""Simulated bots of many sizes, and messages to them whose meanings are known.

Bots are drawn from the public training splits and from `asking_bots.txt`. `asking_messages.csv` holds
model-written vague messages to the public bots, with clear ones in the same style, so that style alone
cannot tell them apart. No valid, test or ambiguous split is read.
"""

import csv
import json
import math
import random
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import BOTS, read_examples
from rasa_topid.clarify.evidence import Evidence, ExampleIndex
from rasa_topid.clarify.features import Features
from rasa_topid.clarify.intent_model import name_as_text

Bot = dict[str, list[str]]

_PUBLIC_DRAWS = dict.fromkeys(BOTS, 30) | {"hint3-curekart": 16, "hint3-sofmattress": 16}
_WRITTEN_DRAWS = 14
_KEYS = ("asdfghjkl", "qwertyuiop", "zxcvbnm", string.ascii_lowercase)
_MARKUP = re.compile(r"\[([^>]*)>([^]]*)]")
_COURTESIES = ("hi, {}", "Hello! {}", "{} please", "{}, thanks", "ok so {}", "sorry to bother you, but {}")
# A request for an intent that was left out is often a fair match for its sibling, so it counts for less.
_NEAR_MISS_WEIGHT = 0.3


@dataclass(frozen=True)
class Message:
    text: str
    meanings: tuple[str, ...] = ()
    weight: float = 1.0


@dataclass(frozen=True)
class Source:
    """What bots are drawn from."""

    pool: Bot = field(default_factory=dict)
    written: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class Trial:
    source: str
    message: Message
    evidence: Evidence
    meant: np.ndarray
    """Which intents of the shortlist the message can mean."""


def general_texts(data: Path) -> dict[str, list[str]]:
    """The first sentences of unlabelled requests, by source, leaving out the benchmark's own bots."""
    texts = defaultdict(list)
    with (data / "open-intents" / "unlabelled.jsonl").open(encoding="utf-8") as file:
        for row in map(json.loads, file):
            if row["source"] not in BOTS:
                texts[row["source"].partition("-")[0]].append(re.split(r"(?<=[.?!]) ", row["text"])[0][:120])
    return texts


def written_messages(bot: str) -> list[Message]:
    with Path(__file__).with_name("asking_messages.csv").open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["bot"] == bot]
    return [Message(row["text"], tuple(row["intents"].split())) for row in rows]


def written_sources() -> dict[str, Source]:
    sources = {}
    for section in Path(__file__).with_name("asking_bots.txt").read_text("utf-8").split("\n== ")[1:]:
        name, _, body = section.strip().partition("\n")
        source = sources[name] = Source()
        for block in body.split("\n\n"):
            siblings = dict(line.split(": ", 1) for line in block.splitlines())
            for intent, line in siblings.items():
                texts = line.split(" | ")
                if intent == "off topic":
                    source.written.extend(map(Message, texts))
                    continue
                source.pool[intent] = [_MARKUP.sub(r"\1", text) for text in texts]
                vague = [_MARKUP.sub(r"\2", text) for text in texts if "[" in text]
                source.written.extend(Message(text, tuple(siblings), 0.5) for text in vague)
    everyday = sources.pop("everyday").pool
    return {name: replace(source, pool=source.pool | everyday) for name, source in sources.items()}


def simulate(data: Path, read: Callable[[str], Features], off_topic: np.ndarray) -> Iterator[Trial]:
    rng = random.Random(0)
    sources = {name: _public_source(data, name, rng) for name in _PUBLIC_DRAWS} | written_sources()
    forum = rng.sample(general_texts(data)["stackexchange"], 1000)
    gibberish = [_gibberish(rng) for _ in range(100)]
    for name, source in sources.items():
        # CLINC150 shares subjects with most other sources, so it is no stranger to them, nor they to it.
        other = Source() if name == "clinc150" else sources["banking77" if name == "hwu64" else "hwu64"]
        strangers = forum + [text for own in other.pool.values() for text in own[:15]]
        for number in range(_PUBLIC_DRAWS.get(name, _WRITTEN_DRAWS)):
            bot = _draw_bot(source, rng, is_large=number % 3 > 0)
            groups = [[read(name_as_text(intent)), *map(read, own)] for intent, own in bot.items()]
            index, intents = ExampleIndex.fit(groups, off_topic), np.array(list(bot))
            for message in _draw_messages(source, bot, strangers, gibberish, rng):
                evidence = index.measure(read(message.text))
                yield Trial(name, message, evidence, np.isin(intents[evidence.shortlist], message.meanings))


def _public_source(data: Path, name: str, rng: random.Random) -> Source:
    texts = defaultdict(list)
    for example in read_examples(data, name, "train"):
        texts[example.intent].append(example.text)
    pool = {intent: rng.sample(own, min(len(own), 50)) for intent, own in texts.items()}
    return Source(pool, written_messages(name))


def _draw_bot(source: Source, rng: random.Random, *, is_large: bool) -> Bot:
    """Some intents, many of them siblings, with even or very uneven numbers of examples."""
    pool = source.pool
    small = math.exp(rng.uniform(math.log(2), math.log(0.6 * len(pool))))
    size = round(len(pool) * rng.uniform(0.7, 0.95) if is_large else small)
    siblings = [
        intent for message in rng.choices(source.written, k=size // 3 + 1) for intent in message.meanings
    ]
    intents = list(dict.fromkeys(siblings + rng.sample(list(pool), len(pool))))[:size]
    typical, unevenness = rng.choice([2, 4, 7, 10, 10, 10, 15, 30]), rng.choice([0, 0.3, 0.8])
    bot = {}
    for intent in intents:
        wanted = round(typical * math.exp(rng.gauss(0, unevenness)))
        bot[intent] = rng.sample(pool[intent], max(1, min(wanted, len(pool[intent]) * 4 // 5, 1400 // size)))
    return bot


def _draw_messages(
    source: Source, bot: Bot, strangers: list[str], gibberish: list[str], rng: random.Random
) -> list[Message]:
    pool = source.pool
    unseen = [Message(text, (intent,)) for intent in bot for text in pool[intent] if text not in bot[intent]]
    near = [Message(text, (), _NEAR_MISS_WEIGHT) for i in pool if i not in bot for text in pool[i]]
    size = min(len(unseen), 40 + 6 * len(bot), 300)
    messages = rng.sample(unseen, size) + rng.sample(near, min(len(near), size // 6))
    messages += map(Message, rng.sample(strangers, size // 8) + rng.sample(gibberish, size // 50 + 1))
    written = [replace(m, meanings=tuple(i for i in m.meanings if i in bot)) for m in source.written]
    kept = [
        m
        for m, whole in zip(written, source.written, strict=True)
        if len(m.meanings) >= min(len(whole.meanings), 2)
    ]
    messages += rng.sample(kept, min(len(kept), size))
    return messages + [
        replace(m, text=_as_typed(m.text, rng)) for m in rng.sample(messages, len(messages) // 10)
    ]


def _as_typed(text: str, rng: random.Random) -> str:
    """The text with a courtesy, or with slips of the finger."""
    if rng.random() < 0.25:
        return rng.choice(_COURTESIES).format(text)
    for _ in range(rng.choice([1, 1, 2])):
        if places := [match.start() for match in re.finditer(r"(?<=[a-z])[a-z]{2}", text)]:
            at = rng.choice(places)
            first, second = text[at : at + 2]
            slips = [second, second + first, first * 2 + second, rng.choice(string.ascii_lowercase) + second]
            text = text[:at] + rng.choice(slips) + text[at + 2 :]
    return text


def _gibberish(rng: random.Random) -> str:
    words = (rng.choices(rng.choice(_KEYS), k=rng.randint(3, 9)) for _ in range(rng.randint(1, 3)))
    return " ".join(map("".join, words))
