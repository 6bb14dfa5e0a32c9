"""Takes ten intents out of the BANKING77 bot, and counts those that come back among the top 15 groups.

An intent is back when it makes up at least half of such a group.

python -m benchmarks.discover_removed DATA [--split test] [--draws 3]
"""

import argparse
import random
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.datasets import read_examples
from benchmarks.discover_sets import fit_judge, shipped_reader
from rasa_topid.discovery.discover import discover
from rasa_topid.discovery.log import Utterance

_REMOVED, _TOP = 10, 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    training = read_examples(args.data, "banking77", "train_10")
    truths = {example.text: example.intent for example in read_examples(args.data, "banking77", args.split)}
    reader, counts = shipped_reader(), []
    for seed in range(args.draws):
        removed = set(random.Random(seed).sample(sorted(set(truths.values())), _REMOVED))
        judge = fit_judge([example for example in training if example.intent not in removed], reader)
        found = discover(list(map(Utterance, truths)), reader, judge)
        back = {}
        for group in reversed(found.groups[:_TOP]):
            ((intent, size),) = Counter(truths[text] for text in group.texts).most_common(1)
            if intent in removed and 2 * size >= group.size:
                back[intent] = group.name
        counts.append(len(back))
        known = sum(truths[text] not in removed for group in found.groups for text in group.texts)
        print(f"Draw {seed}: {len(back)} back; {known} of {found.grouped} kept are of known intents. {back}")
    print(f"Mean: {mean(counts):.1f} of {_REMOVED}")


if __name__ == "__main__":
    main()
