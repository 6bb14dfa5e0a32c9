"""Prints 150 unselected questions that the real bots ask, to be rated by `questions_rubric.md`.

python -m benchmarks.questions DATA > SAMPLE
python -m benchmarks.questions --score benchmarks/questions_ratings.jsonl

The sample holds the bots' own words, so only the ratings belong in the repository.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.real_bots import leave_out, read_rows, real_bots
from rasa_topid import Clarifier
from rasa_topid.intents.examples import Example

SAMPLE = 150
_SHOWN_EXAMPLES = 3


def questions_of(folder: Path, examples: list[Example], random: Random) -> Iterator[dict]:
    """What one bot asks about its customers' messages or, if it has none, about held-out examples."""
    rows = read_rows(folder / "customers.jsonl")
    if not rows:
        examples, rows = leave_out(examples)
    bot = Clarifier.fit(examples)
    for row in random.sample(rows, len(rows)):
        turn = bot.respond(row["text"])
        options = [
            {
                "button": option.label,
                "examples": [e.text for e in examples if e.intent == option.intent][:_SHOWN_EXAMPLES],
            }
            for option in turn.options
        ]
        if options:
            yield {"bot": folder.name, "message": row["text"], "question": turn.say, "options": options}


def print_sample(data: Path, seed: int) -> None:
    """The bots take turns, so that each has the same share for as long as it has questions."""
    bots = [questions_of(folder, examples, Random(seed)) for folder, examples in real_bots(data).items()]
    sample = list(islice((row for turn in zip_longest(*bots) for row in turn if row), SAMPLE))
    for number, row in enumerate(sample):
        print(json.dumps({"id": number, **row}, ensure_ascii=False))
    quoted = mean('"' in row["question"] for row in sample)
    options = mean(len(row["options"]) for row in sample)
    print(f"{len(sample)} questions, {options:.2f} options each, {1 - quoted:.0%} composed", file=sys.stderr)


def print_scores(ratings: Path) -> None:
    rows = read_rows(ratings)
    for name in ("no_fault_of_language", "every_option_plausible"):
        print(f"{name}: {mean(row[name] for row in rows):.1%} of {len(rows)}, model-rated")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", type=Path, nargs="?")
    source.add_argument("--score", type=Path, metavar="RATINGS")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.score:
        print_scores(args.score)
    else:
        print_sample(args.data, args.seed)


if __name__ == "__main__":
    main()
