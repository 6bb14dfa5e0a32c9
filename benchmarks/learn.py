"""One simulated round of learning on the BANKING77 bot with ten examples an intent.

Users send 1,500 messages from the training split that the bot has not seen. Asked a question, each picks
the true intent if it is offered, and "neither" if not. The bot is trained again with what `learn` exports.

python -m benchmarks.learn DATA [--split test] [--draws 3]
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.datasets import read_ambiguous, read_examples
from benchmarks.discover_sets import fit_judge, shipped_reader
from rasa_topid import Clarifier, protocol
from rasa_topid.clarify.records import Exchange
from rasa_topid.discovery.learning import lessons
from rasa_topid.intents.examples import Example
from rasa_topid.judge import Judge
from rasa_topid.message import Message
from rasa_topid.questions.question import Option, Question

_MESSAGES = 1500


def converse(judge: Judge, messages: Sequence[tuple[Message, str]]) -> Iterator[Exchange]:
    for message, truth in messages:
        verdict = judge.decide(message)
        if verdict.kind == "ask":
            offered = [candidate.intent for candidate in verdict.candidates]
            question = Question("", tuple(Option(intent, intent) for intent in offered), "template")
            chosen, outcome = ((truth,), "chosen") if truth in offered else ((), "neither")
            yield Exchange(message.text, question, protocol.payload("", 0), chosen, outcome)


def rates(judge: Judge, messages: Sequence[tuple[Message, str]], vague: list[Message]) -> np.ndarray:
    verdicts = [(judge.decide(message), truth) for message, truth in messages]
    return np.array(
        [
            np.mean([verdict.kind == "ask" for verdict, _ in verdicts]),
            np.mean([verdict.kind == "decline" for verdict, _ in verdicts]),
            np.mean([v.kind == "run" and v.candidates[0].intent != truth for v, truth in verdicts]),
            np.mean([judge.decide(message).kind != "run" for message in vague]),
        ]
    )


def show(name: str, row: np.ndarray) -> None:
    columns = ("questions", "fallbacks", "wrong unasked", "vague messages caught")
    print(
        f"{name}:", ", ".join(f"{c} {share:.3f}" for c, share in zip(columns, row, strict=True)), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    reader = shipped_reader()

    def analysed(examples: Sequence[Example]) -> list[tuple[Message, str]]:
        return [(reader.analyse(example.text), example.intent) for example in examples]

    known = read_examples(args.data, "banking77", "train_10")
    unseen = sorted(set(read_examples(args.data, "banking77", "train")) - set(known), key=str)
    later = analysed(read_examples(args.data, "banking77", args.split))
    vague = [reader.analyse(text) for text, _ in read_ambiguous(args.data, "banking77")]
    bot = Clarifier.fit(known)
    judge = bot.judge
    show("Before", before := rates(judge, later, vague))
    rounds = []
    for seed in range(args.draws):
        exchanges = list(converse(judge, analysed(random.Random(seed).sample(unseen, _MESSAGES))))
        learnt = lessons(exchanges, bot, reader)
        rounds.append(rates(fit_judge(known + learnt.examples, reader), later, vague))
        show(f"{len(exchanges)} questions, {len(learnt.examples)} examples, {learnt.left_out}", rounds[-1])
    show("After", after := np.mean(rounds, axis=0))
    print(f"Questions fell by {1 - after[0] / before[0]:.0%}.")


if __name__ == "__main__":
    main()
