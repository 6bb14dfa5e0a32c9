"""How often the bot asks, errs and gets there on the public intent sets: python -m benchmarks.asking DATA"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import matthews_corrcoef

from benchmarks.datasets import BOTS, read_ambiguous, read_examples
from rasa_topid.intents.examples import Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Judge, JudgeOptions, Verdict
from rasa_topid.message import Analyser

_JOINTS = (" and ", " and ", ", and ", " and also ", " and then ", ". Also, ", ". And ", ". ")
_DOUBLES = 400


def _judge(data: Path, bot: str, split: str) -> Judge:
    return Judge.fit(IntentModel.fit(read_examples(data, bot, split), Analyser.default()), JudgeOptions())


def _verdicts(judge: Judge, texts: Sequence[str]) -> list[Verdict]:
    return [judge.decide(message) for message in judge.model.analyser.analyse_all(texts)]


def _intents(verdict: Verdict, *kinds: str) -> set[str]:
    parts = verdict.parts or (verdict,)
    return {candidate.intent for part in parts if part.kind in kinds for candidate in part.candidates}


def _print(bot: str, figures: dict[str, Sequence]) -> None:
    print(f"{bot}: " + ", ".join(f"{name} {np.mean(own):.3f}" for name, own in figures.items()), flush=True)


def young_bot(data: Path, bot: str, split: str) -> None:
    """Ten examples an intent, at default settings."""
    judge, messages = _judge(data, bot, "train_10"), read_examples(data, bot, split)
    model, guesses, verdicts = judge.model, [], []
    for message in model.analyser.analyse_all(example.text for example in messages):
        belief = model.belief(message.whole)
        guesses.append(model.intents[belief.probabilities.argmax()])
        verdicts.append(judge.decide(message, alone=belief))
    truths = [example.intent for example in messages]
    pairs = list(zip(truths, verdicts, strict=True))
    vague = _verdicts(judge, [text for text, _ in read_ambiguous(data, bot)])
    doubles = _doubles([example for example in messages if judge.can_offer(example.intent)])
    served = zip(doubles, _verdicts(judge, [text for text, _ in doubles]), strict=True)
    figures = {
        "accuracy": np.array(guesses) == truths,
        "interrupted": [any(part.kind != "run" for part in v.parts or (v,)) for v in verdicts],
        "declined": [verdict.kind == "decline" for verdict in verdicts],
        "wrong": [bool(_intents(verdict, "run") - {truth}) for truth, verdict in pairs],
        "reached": [truth in _intents(verdict, "run", "ask") for truth, verdict in pairs],
        "split": [verdict.kind == "several" for verdict in verdicts],
        "ambiguous asked": [verdict.kind == "ask" for verdict in vague],
        "doubles served": [
            v.kind == "several" and both <= _intents(v, "run", "ask") for (_, both), v in served
        ],
    }
    if bot == "clinc150":
        strangers = _verdicts(judge, [example.text for example in read_examples(data, bot, f"oos_{split}")])
        figures["out of scope declined"] = [verdict.kind == "decline" for verdict in strangers]
        figures["out of scope ran"] = [bool(_intents(verdict, "run")) for verdict in strangers]
    _print(bot, figures)


def real_traffic(data: Path, bot: str) -> None:
    """HINT3's measure, in which "out of scope" is one more class."""
    messages = read_examples(data, bot, "test")
    verdicts = _verdicts(_judge(data, bot, "train"), [example.text for example in messages])

    def correlation(*acted_on: str) -> list[float]:
        guesses = [v.candidates[0].intent if v.kind in acted_on else "" for v in verdicts]
        return [matthews_corrcoef([example.intent for example in messages], guesses)]

    figures = {
        "MCC with a question as out of scope": correlation("run", "several"),
        "as its first option": correlation("run", "several", "ask"),
    }
    _print(bot, figures)


def _doubles(requests: list[Example]) -> list[tuple[str, set[str]]]:
    """Pairs of messages with different intents, joined as people join them."""
    random, doubles = Random(0), []
    while len(doubles) < _DOUBLES:
        first, second = random.sample(requests, 2)
        if first.intent != second.intent:
            text = first.text.strip().rstrip(".?! ") + random.choice(_JOINTS) + second.text.strip()
            doubles.append((text, {first.intent, second.intent}))
    return doubles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    args = parser.parse_args()
    for bot in BOTS:
        young_bot(args.data, bot, args.split)
    for bot in ("hint3-curekart", "hint3-sofmattress") if args.split == "test" else ():
        real_traffic(args.data, bot)


if __name__ == "__main__":
    main()
