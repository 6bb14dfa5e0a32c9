"""What back-translation does to every fifth question of a sample that `benchmarks.questions` wrote.

python -m benchmarks.questions_back_translation SAMPLE [--translator MODEL]
"""

import argparse
import json
from pathlib import Path

from rasa_topid.encoder import Encoder
from rasa_topid.questions.back_translation import is_faithful, load_round_trip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path)
    parser.add_argument("--translator", default="google/flan-t5-base")
    args = parser.parse_args()
    questions = [json.loads(line)["question"] for line in args.sample.read_text().splitlines()[::5]]
    for question, rewrite in zip(questions, load_round_trip(args.translator)(questions), strict=True):
        is_kept = is_faithful(question, rewrite, Encoder.default())
        outcome = "unchanged" if rewrite == question else "kept" if is_kept else "rejected"
        print(outcome, question, rewrite, sep="\t")


if __name__ == "__main__":
    main()
