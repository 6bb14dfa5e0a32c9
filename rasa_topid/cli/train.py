"""`rasa-topid train`: adapt the open-intent model to a file of examples, or train one on a data folder."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from rasa_topid.errors import TopidError
from rasa_topid.open_intents.adapting import adapt
from rasa_topid.open_intents.model import SHIPPED, OpenIntentModel

_EPOCHS = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        help="a file of marked examples to adapt to, or a folder with train.jsonl to train on",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the model")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same model (default: 0)")
    adapting = parser.add_argument_group("with a file")
    adapting.add_argument(
        "--model", type=Path, metavar="DIR", help="the model to adapt (default: the shipped)"
    )
    training = parser.add_argument_group("with a folder")
    training.add_argument(
        "--epochs",
        type=int,
        metavar="N",
        help=f"passes over train.jsonl in each of two stages (default: {_EPOCHS})",
    )
    training.add_argument("--bfloat16", action="store_true", help="faster, on a CPU that has avx512_bf16")


def run(args: argparse.Namespace) -> int:
    _check(args)
    with Progress(console=Console(stderr=True)) as progress:
        stages = {}

        def report(stage: str, share_done: float) -> None:
            if stage not in stages:
                stages[stage] = progress.add_task(stage, total=1)
            progress.update(stages[stage], completed=share_done)

        if args.source.is_dir():
            model = _train(args, report)
        else:
            base = OpenIntentModel.load(args.model or SHIPPED)
            model = adapt(base, args.source, seed=args.seed, report=report)
    model.save(args.out)
    print(f"Wrote the model. Try it: rasa-topid extract --model {args.out}")
    return 0


def _check(args: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail, or be ignored, after the training."""
    nearest = next(folder for folder in (args.out, *args.out.absolute().parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise TopidError(f"{nearest} is not a folder that you can write to. Give another --out.")
    if args.seed < 0 or (args.epochs is not None and args.epochs < 1):
        raise TopidError("--seed must be 0 or more, and --epochs 1 or more.")
    if args.source.is_dir() and args.model:
        raise TopidError("--model is for adapting. Give a file of examples, or leave it out.")
    if args.source.is_dir() and not (args.source / "train.jsonl").is_file():
        raise TopidError(f"{args.source} has no train.jsonl. To adapt the model, give a file of examples.")
    if args.source.is_file() and (args.epochs or args.bfloat16):
        raise TopidError("--epochs and --bfloat16 are for training on a folder. Leave them out to adapt.")


def _train(args: argparse.Namespace, report: Callable[[str, float], None]) -> OpenIntentModel:
    from rasa_topid.open_intents.training.fitting import use_bfloat16
    from rasa_topid.open_intents.training.recipe import Course

    if not (args.source / "parsed.jsonl").is_file():
        print(f"No pre-training: {args.source} has no parsed.jsonl. The model card says how to make one.")
    if args.bfloat16:
        use_bfloat16()
    course = Course(args.source, seed=args.seed, report=report)
    return OpenIntentModel(course.run(epochs=args.epochs or _EPOCHS))
