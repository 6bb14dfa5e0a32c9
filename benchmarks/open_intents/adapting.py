"""The time and effect of adapting to 100 messages of a new domain.

python -m benchmarks.open_intents.adapting DATA WORK
"""

import sys
from pathlib import Path

from benchmarks.datasets import read_examples
from benchmarks.speed import cost_of
from rasa_topid.open_intents.bulk import extract_all
from rasa_topid.open_intents.model import SHIPPED, OpenIntentModel
from rasa_topid.open_intents.scores import compare
from training.open_intents import read, with_labels, write

# Model-labelled rows of Curekart's training set, in the form of labels.jsonl. The model has seen none.
SHOP_LABELS = Path(__file__).with_name("shop_labels.jsonl")


def pair_f1(model: Path, file: Path) -> float:
    gold = read(file)
    found = extract_all(OpenIntentModel.load(model), (row["text"] for row in gold))
    return compare(gold, list(found))["pairs"].f1


def adapting(data: Path, work: Path) -> None:
    texts = [{"text": example.text} for example in read_examples(data, "hint3-curekart", "train")]
    rows = with_labels(texts, dict(read(SHOP_LABELS)))
    write(work / "shop-train.jsonl", rows[::2])
    write(work / "shop-test.jsonl", rows[1::2])
    print(
        "Adapting:", cost_of("rasa_topid.cli", "train", "shop-train.jsonl", "--out", "adapted", folder=work)
    )
    for file in (work / "shop-train.jsonl", work / "shop-test.jsonl", data / "open-intents" / "dev.jsonl"):
        before, after = pair_f1(SHIPPED, file), pair_f1(work / "adapted", file)
        print(f"Pair F1 on {file.name}: {before:.3f} before, {after:.3f} after")


if __name__ == "__main__":
    adapting(Path(sys.argv[1]), Path(sys.argv[2]))
