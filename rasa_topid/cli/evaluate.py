"""`rasa-topid evaluate`: the open-intent model's scores on labelled texts."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rasa_topid.encoder import Encoder
from rasa_topid.open_intents.bulk import extract_all
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import SHIPPED, OpenIntentModel
from rasa_topid.open_intents.scores import compare, similarity

_NAMES = {
    "exists": "Existence",
    "exists_against_answers": "Existence, against answers",
    "action": "Action words",
    "object": "Object words",
    "words": "Intent words",
    "pairs": "Pairs",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="labelled texts: .jsonl with spans, or markup in .yml or .txt"
    )
    parser.add_argument(
        "--model", type=Path, default=SHIPPED, metavar="DIR", help="a model that `train` wrote"
    )
    parser.add_argument(
        "--answers",
        type=Path,
        metavar="FILE",
        help="texts with no intent, to score existence as the paper does",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as one JSON object")


def run(args: argparse.Namespace) -> int:
    gold = read_labelled(args.file)
    answers = read_labelled(args.answers) if args.answers else []
    model = OpenIntentModel.load(args.model)
    predicted = list(extract_all(model, (row["text"] for row in gold)))
    report = _report(gold, predicted)
    if answers:
        asked, found = _where(gold, predicted, [bool(row["intents"]) for row in gold])
        found += extract_all(model, (row["text"] for row in answers))
        report["exists_against_answers"] = asdict(compare(asked + answers, found)["exists"])
    sources = [str(row.get("source", "")) for row in gold]
    report["sources"] = {
        name: _report(*_where(gold, predicted, [source == name for source in sources]))
        for name in sorted(set(sources) - {""})
    }
    if args.json:
        print(json.dumps(report))
    else:
        _show(report)
    return 0


def _report(gold: list[Row], predicted: list[Row]) -> dict[str, Any]:
    scores = {name: asdict(score) for name, score in compare(gold, predicted).items()}
    return {"texts": len(gold), **scores, "similarity": similarity(gold, predicted, Encoder.default())}


def _where(gold: list[Row], predicted: list[Row], keep: list[bool]) -> tuple[list[Row], list[Row]]:
    places = [place for place, is_kept in enumerate(keep) if is_kept]
    return [gold[place] for place in places], [predicted[place] for place in places]


def _show(report: dict[str, Any]) -> None:
    console = Console(highlight=False)
    table = Table(f"{report['texts']:,} texts", "Precision", "Recall", "F1", box=None, pad_edge=False)
    for key, name in _NAMES.items():
        if key in report:
            table.add_row(name, *(f"{value:.3f}" for value in report[key].values()))
    console.print(table, f"\nSemantic similarity: {report['similarity']:.3f}")
    if report["sources"]:
        table = Table("Source", "Texts", "Existence F1", "Word F1", "Pair F1", box=None, pad_edge=False)
        for name, part in report["sources"].items():
            scores = (f"{part[key]['f1']:.3f}" for key in ("exists", "words", "pairs"))
            table.add_row(Text(name), f"{part['texts']:,}", *scores)
        console.print("", table)
