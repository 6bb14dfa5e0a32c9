"""Gathers the open-intent tagger's training texts in a work folder."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.training import EXAMPLES

# Model-labelled lines of unlabelled.jsonl: [line from 0, [[action's start, end, object's start, end], ...]].
LABELS = Path(__file__).parent / "data/open-intents/labels.jsonl"
WRITTEN = LABELS.with_name("written.txt")


def read(path: Path) -> list:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def with_labels(rows: Sequence[Row], labels: Mapping[int, list[list[int]]]) -> list[Row]:
    return [
        {**rows[line], "intents": [{"action_span": four[:2], "object_span": four[2:]} for four in spans]}
        for line, spans in labels.items()
    ]


def prepare(data: Path, work: Path) -> None:
    labelled, unlabelled, answers = (
        read(data / f"{name}.jsonl") for name in ("train", "unlabelled", "answers-train")
    )
    labels = dict(read(LABELS))
    labelled += with_labels(unlabelled, labels)
    labelled += read_labelled(EXAMPLES) + read_labelled(WRITTEN) + answers[::10]
    rest = [{**row, "intents": []} for line, row in enumerate(unlabelled) if line not in labels]
    # The labelled texts are mostly from forums. These give the parser's word classes for chat.
    chat = [row for row in rest if not row["source"].startswith("stackexchange")][::4]

    work.mkdir(parents=True, exist_ok=True)
    write(work / "train.jsonl", labelled)
    write(work / "to-parse.jsonl", labelled + chat)
    shutil.copyfile(data / "answers-train.jsonl", work / "answers-train.jsonl")
