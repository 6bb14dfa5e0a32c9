"""Make every shipped weight: python -m training DATA WORK --parser PYTHON_WITH_SPACY

A step whose result is already in WORK is skipped, so a stopped run goes on where it was.
"""

import argparse
import csv
import subprocess
from pathlib import Path
from random import Random

import numpy as np

from rasa_topid import encoder as encoding
from rasa_topid import storage
from rasa_topid.encoder import LAYERS, Encoder
from rasa_topid.intents import scorer
from rasa_topid.message import Analyser
from rasa_topid.open_intents import layout
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.open_intents.training.fitting import use_bfloat16
from rasa_topid.open_intents.training.recipe import Course
from rasa_topid.weights import SHIPPED, Weights
from training import base, open_intents
from training.bots import general_messages, public_bots, written_bots
from training.episodes import Episodes
from training.manifest import write_manifest
from training.scorer import fit_scorer, trials, unseen
from training.stages import Stage, run_stage

STAGES = (
    Stage("public", tagger_epochs=2, episodes=350, written_share=0),
    Stage("written", tagger_epochs=0.4, episodes=1100, written_share=0.9),
    Stage("more", tagger_epochs=0.6, episodes=2400, written_share=0.88, rate=1.5),
    Stage("wider", tagger_epochs=1.2, episodes=2000, written_share=0.9, rate=1.3),
    Stage("hardened", tagger_epochs=1.2, episodes=2100, written_share=0.88, perturbation=0.06),
)
_ORDINARY_WORDS = 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("work", type=Path, help="a folder for what the steps make")
    parser.add_argument("--parser", default="python", help="a Python with spaCy and en_core_web_md")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="where the weights go")
    parser.add_argument("--float32", action="store_true", help="for a CPU without avx512_bf16")
    args = parser.parse_args()
    if not args.float32:
        use_bfloat16()
    _prepare(args.data, args.work, args.parser)
    encoder, tagger = base.split(_train_network(args.data, args.work))
    encoder.save(args.out / encoding.FILE)
    tagger.save(args.out / layout.FILE)
    _train_scorer(args.data, args.out)
    write_manifest(args.data, STAGES, args.out)


def _prepare(data: Path, work: Path, parser: str) -> None:
    if not (work / "parsed.jsonl").exists():
        open_intents.prepare(data / "open-intents", work)
        command = [parser, str(Path(__file__).with_name("parse.py")), "en_core_web_md"]
        parsed = subprocess.check_output(command, input=(work / "to-parse.jsonl").read_bytes())
        (work / "parsed.jsonl").write_bytes(parsed)


def _train_network(data: Path, work: Path) -> base.Values:
    """The mean of the last two stages' weights, which does better on unseen bots than either."""
    values = before = base.trainable(base.pretrained())
    for seed, stage in enumerate(STAGES):
        checkpoint = work / f"{stage.name}.npz"
        if not checkpoint.exists():
            random = Random(seed)
            lessons = Course(work, seed=seed).epochs(stage.tagger_epochs, random)
            bots = public_bots(data / "corpora") + (written_bots() if stage.written_share else [])
            source = Episodes(
                general_messages() if stage.written_share else {}, _ordinary(data, work), random
            )
            taught = [bot for bot in bots if not bot.is_held_out]
            np.savez(checkpoint, **run_stage(stage, values, lessons, source, taught, random))
        before, values = values, dict(np.load(checkpoint))
    return {name: np.mean([before[name], value], axis=0) for name, value in values.items()}


def _train_scorer(data: Path, out: Path) -> None:
    analyser = Analyser(Encoder.load(out), OpenIntentModel.load(out))
    bots = unseen(written_bots() + public_bots(data / "corpora"))
    fitted = fit_scorer(list(trials(bots, analyser, Random(0))))
    storage.save(out / scorer.FILE, version=scorer.VERSION, data={}, arrays=vars(fitted))


def _ordinary(data: Path, work: Path) -> list[tuple[str, np.ndarray]]:
    """Short unlabelled texts with MiniLM's own vectors. None is a test message of a benchmark."""
    tested = {
        row["text"].casefold()
        for path in data.glob("intents/*/*test.csv")
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    }
    texts = [row["text"] for row in open_intents.read(data / "open-intents/unlabelled.jsonl")]
    texts += [row["a"] for row in open_intents.read(data / "corpora/pairs/cannot.jsonl")[::5]]
    texts += [row["b"] for row in open_intents.read(data / "corpora/pairs/disfl_qa.jsonl")]
    texts += [row["text"] for row in open_intents.read(data / "corpora/intents/metatool.jsonl")[::2]]
    # A long post's first sentence is its title.
    texts = [text if len(text.split()) <= _ORDINARY_WORDS else text.partition("?")[0] + "?" for text in texts]
    texts = [
        t
        for t in dict.fromkeys(texts)
        if 0 < len(t.split()) <= _ORDINARY_WORDS and len(t) < 160 and t.casefold() not in tested
    ]
    if not (cache := work / "ordinary.npy").exists():
        original = Encoder(Weights.pack(0, LAYERS, base.pretrained()))
        means = [read.windows[0].layers[LAYERS].mean(axis=0) for read in original.encode_all(texts)]
        np.save(cache, encoding.unit(np.array(means)))
    return list(zip(texts, np.load(cache), strict=True))


if __name__ == "__main__":
    main()
