"""`rasa-topid extract`: the open intents of each line of a file or of standard input."""

import argparse
import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from rasa_topid.encoder import MAX_CHARACTERS, Encoder
from rasa_topid.errors import TopidError
from rasa_topid.open_intents.bulk import Extract, extract_all, on_cluster
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import SHIPPED, OpenIntentModel

_BLOCK_BYTES = 1 << 21
# What `surrogateescape` makes of a byte that is not UTF-8, and the zero bytes of UTF-16.
_NOT_UTF8 = re.compile("[\udc80-\udcff]|^\0?(?:[^\0]\0){3}")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="one text a line (default: standard input)")
    parser.add_argument("--json", action="store_true", help="print one {text, intents} object a line")
    parser.add_argument(
        "--model", type=Path, default=SHIPPED, metavar="DIR", help="a model that `train` wrote"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    show = json.dumps if args.json else _describe
    with ExitStack() as stack:
        source = stack.enter_context(
            io.FileIO(sys.stdin.fileno(), closefd=False) if args.file == "-" else io.FileIO(args.file)
        )
        model = OpenIntentModel.load(args.model)
        extract: Extract = partial(extract_all, model)
        if args.scheduler:
            extract = stack.enter_context(on_cluster(model, args.scheduler))
        else:
            # Loaded before the first line comes, so that a person who types it has the answer at once.
            Encoder.lower(model.weights.branch)
        for lines in ready_lines(source):
            for row in extract(lines):
                print(show(row))
            sys.stdout.flush()
    return 0


def ready_lines(source: io.RawIOBase) -> Iterator[list[str]]:
    """The lines that have arrived, again and again: many at a time from a file, one from a keyboard."""
    utf8 = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    unfinished, count, more = "", 0, True
    while more:
        block = source.read(_BLOCK_BYTES) or b""
        more = bool(block)
        *lines, unfinished = (unfinished + decoder.decode(block, final=not more)).split("\n")
        if unfinished and (not more or len(unfinished) > MAX_CHARACTERS):
            lines.append(unfinished)
        for place, line in enumerate(lines):
            if fault := _fault(line):
                yield lines[:place]
                raise TopidError(f"Line {count + place + 1} {fault}")
        count += len(lines)
        yield lines


def _fault(line: str) -> str | None:
    if len(line) > MAX_CHARACTERS:
        return f"is longer than {MAX_CHARACTERS:,} characters. Split it."
    return "is not UTF-8 text. Save the file as UTF-8." if _NOT_UTF8.search(line) else None


def _describe(row: Row) -> str:
    return "; ".join(f"{intent['action']} > {intent['object']}" for intent in row["intents"]) or "(none)"
