"""The public intent data sets that the benchmarks read."""

import csv
import json
from pathlib import Path

from rasa_topid.intents.examples import Example

BOTS = ("banking77", "clinc150", "hwu64")


def read_examples(data: Path, bot: str, split: str) -> list[Example]:
    """One split of `DATA/intents/BOT`. An empty intent means out of scope."""
    with (data / "intents" / bot / f"{split}.csv").open(newline="", encoding="utf-8") as file:
        return [Example(row["text"], row["intent"]) for row in csv.DictReader(file)]


def read_ambiguous(data: Path, bot: str) -> list[tuple[str, dict[str, str]]]:
    """Each ambiguous message, with a typed reply for each intent that it can mean."""
    lines = (data / "intents" / bot / "ambiguous.jsonl").read_text(encoding="utf-8").splitlines()
    return [(row["text"], row["replies"]) for row in map(json.loads, lines)]
