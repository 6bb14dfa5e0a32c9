import argparse
import shlex
from pathlib import Path

from rasa_topid.running.example import write_example


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")


def run(args: argparse.Namespace) -> int:
    write_example(args.folder)
    print(f"Wrote a bank help desk. To talk to it: rasa-topid chat {shlex.quote(str(args.folder))}")
    return 0
