"""Two requests in one message: how often both are served, and how often a single request is split.

python -m benchmarks.double_requests DATA          # scores on the test splits
python -m benchmarks.double_requests DATA --fit    # refits the shipped weights on the validation splits
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import BOTS, read_examples
from rasa_topid.clarify.clarifier import Clarifier
from rasa_topid.clarify.clauses import find_joints
from rasa_topid.clarify.splitting import WEIGHTS, Part, Splitter
from rasa_topid.encoder import Encoder
from rasa_topid.intents.examples import Example
from rasa_topid.open_intents.model import OpenIntentModel

JOINTS = (" and ", " and ", ", and ", " and also ", " and then ", ". Also, ", ". And ", ". ")
PAIRS = 400
# Of single requests, the most that may go on to the costly second look, and the most that it may split.
FIRST_LOOK_SHARE = 0.025
SPLIT_SHARE = 0.002


@dataclass(frozen=True)
class Double:
    text: str
    intents: tuple[str, str]
    joint_at: int


def doubles(examples: list[Example], clarifier: Clarifier) -> Iterator[Double]:
    """Pairs of messages with different intents, neither of them small talk, joined as people join them."""
    chance = random.Random(0)
    requests = [example for example in examples if clarifier.judge.can_offer(example.intent)]
    for _ in range(PAIRS):
        first = chance.choice(requests)
        second = chance.choice([example for example in requests if example.intent != first.intent])
        left, joint, right = first.text.strip().rstrip(".?! "), chance.choice(JOINTS), second.text.strip()
        if joint != ". " and not right.startswith(("I ", "I'")):
            right = right[0].lower() + right[1:]
        yield Double(left + joint + right, (first.intent, second.intent), len(left))


def parts_of(text: str, clarifier: Clarifier) -> list[Part]:
    encoding = clarifier.encoder.encode(text)
    return Splitter(encoding, clarifier.judge.assess(encoding), clarifier).requests()


def reaches(part: Part, intent: str, *, at_once: bool) -> bool:
    kinds = ("sure",) if at_once else ("sure", "torn", "unsure")
    return part.verdict.kind in kinds and any(c.intent == intent for c in part.verdict.candidates)


def score(examples: list[Example], clarifier: Clarifier) -> str:
    results = [(double, parts_of(double.text, clarifier)) for double in doubles(examples, clarifier)]
    served = [
        np.mean(
            [
                len(parts) == 2
                and all(reaches(p, i, at_once=at_once) for p, i in zip(parts, double.intents, strict=True))
                for double, parts in results
            ]
        )
        for at_once in (False, True)
    ]
    found = np.mean([len(parts) > 1 for _, parts in results])
    split = np.mean([len(parts_of(e.text, clarifier)) > 1 for e in examples if find_joints(e.text)] or [0])
    split *= np.mean([bool(find_joints(example.text)) for example in examples])
    return f"{found:.1%} | {served[0]:.1%} | {served[1]:.1%} | {split:.2%}"


def looks(text: str, clarifier: Clarifier, joint_at: int | None) -> Iterator[tuple[list[float], list[float]]]:
    """Both looks at the true joint of a double, or at every joint of a single. The second may be empty."""
    if not find_joints(text):
        return
    encoding = clarifier.encoder.encode(text)
    splitter = Splitter(encoding, clarifier.judge.assess(encoding), clarifier)
    for cut in splitter.cuts(splitter.whole):
        if joint_at in (None, cut.joint.start):
            sides = splitter.read(cut.left), splitter.read(cut.right)
            yield cut.first_look, splitter.second_look(cut, *sides) if splitter.could_be_two(*sides) else []


def fit(bots: list[tuple[list[Example], Clarifier]]) -> dict[str, list[float]]:
    singles = [look for examples, c in bots for e in examples for look in looks(e.text, c, None)]
    joined = [
        look for examples, c in bots for d in doubles(examples, c) for look in looks(d.text, c, d.joint_at)
    ]
    messages = sum(len(examples) for examples, _ in bots)
    weights = {}
    for stage, (name, share) in enumerate({"first": FIRST_LOOK_SHARE, "second": SPLIT_SHARE}.items()):
        no, yes = (
            np.array([look[stage] for look in rows if look[stage]], float) for rows in (singles, joined)
        )
        model = LogisticRegression(C=30, max_iter=5000).fit(
            np.vstack([no, yes]), [0] * len(no) + [1] * len(yes)
        )
        cut_off = np.sort(no @ model.coef_[0])[-round(share * messages)]
        weights[name] = np.round([*model.coef_[0], -cut_off], 3).tolist()
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    encoder, open_intents = Encoder.default(), OpenIntentModel.shipped()
    bots = [
        (
            read_examples(args.data, bot, "valid" if args.fit else "test"),
            Clarifier.fit(read_examples(args.data, bot, "train_10"), encoder, open_intents),
        )
        for bot in BOTS
    ]
    if args.fit:
        WEIGHTS.write_text(json.dumps(fit(bots)) + "\n")
    print(
        "| Bot | Found as two | Both served, at once or by a click | Both at once | Single messages split |"
    )
    for bot, (examples, clarifier) in zip(BOTS, bots, strict=True):
        print(f"| {bot} | {score(examples, clarifier)} |")


if __name__ == "__main__":
    main()
