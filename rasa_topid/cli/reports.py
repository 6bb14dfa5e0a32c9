"""What `discover`, `audit` and `learn` have in common."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rasa_topid.archive import TrainedBot, open_bot
from rasa_topid.discovery.export import check_new
from rasa_topid.discovery.log import Log
from rasa_topid.discovery.pages import check_page
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.sources import STANDARD_INPUT, is_endpoints, read_source
from rasa_topid.errors import TopidError
from rasa_topid.message import Analyser
from rasa_topid.running.files import read_yaml
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import prepare_command, progress
from rasa_topid.running.training import ensure_model

SUMMARY_ROWS = 15


def add_source(parser: argparse.ArgumentParser, kinds: str) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help=f"{kinds}; - for standard input")
    parser.add_argument("--encoding", metavar="NAME", help="the file's encoding, if it is not Unicode")
    parser.add_argument(
        "--customer",
        action="append",
        metavar="WHO",
        help="read only this role or sender (or: all); repeatable",
    )
    parser.add_argument(
        "--staff", action="append", metavar="WHO", help="skip this role or sender; repeatable"
    )
    parser.add_argument(
        "--bot",
        type=Path,
        metavar="PATH",
        help="a bot's folder or model (default: that of an endpoints file)",
    )


def add_outputs(
    parser: argparse.ArgumentParser, *, json: str, export: str, page: Path | None
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help=f"print {json}, in place of the summary")
    if page:
        group.add_argument("--html", type=Path, metavar="FILE", help=f"the page (default: {page})")
    group.add_argument("--export", type=Path, metavar="FILE", help=f"write {export} to a new YAML file")
    group.add_argument("--no-mask", action="store_true", help="show secrets, addresses and numbers as typed")
    return group


def check_outputs(args: argparse.Namespace, usual_page: Path, *, is_export_new: bool = True) -> Path | None:
    """Refuse taken paths before the long work, and say where the page goes. `--json` alone writes none."""
    page: Path | None = args.html or (None if args.json else usual_page)
    if page:
        check_page(page)
    if args.export and is_export_new:
        check_new(args.export)
    if page and args.export and page.resolve() == args.export.resolve():
        raise TopidError(f"{page} cannot be both the page and the export. Give each its own name.")
    return page


def read_log(args: argparse.Namespace) -> Log:
    """Read the source, and say what was read of it and what was skipped."""
    log = read_source(
        args.source,
        column=args.column,
        encoding=args.encoding,
        customers=args.customer or (),
        staff=args.staff or (),
    )
    progress(log.summary())
    return log


def source_name(args: argparse.Namespace) -> str:
    return "standard input" if args.source == STANDARD_INPUT else str(args.source.resolve().name)


def bot_of(args: argparse.Namespace) -> TrainedBot | None:
    path = args.bot or bot_beside(args.source)
    return current_bot(path) if path else None


def bot_beside(source: Path) -> Path | None:
    """The bot that an endpoints file belongs to: the one in its folder, or else the one in this folder."""
    folders = [source if source.is_dir() else source.parent, Path()] if is_endpoints(source) else []
    return next((folder for folder in folders if any(folder.glob("config.y*ml"))), None)


def current_bot(bot: Path) -> TrainedBot:
    """A model archive, or the one that Rasa would run in a bot's folder. A new bot is trained first."""
    archives = [bot] if bot.is_file() else list(bot.glob("models/*.tar.gz"))
    if not archives:
        return trained_bot(Project.find(bot))
    newest = max(archives, key=lambda archive: archive.stat().st_mtime)
    progress(f"Using the model {newest}.")
    return open_bot(newest)


def trained_bot(project: Project) -> TrainedBot:
    """The bot as its files are now."""
    if "AmbiguityDetector" not in str(read_yaml(project.config)):
        raise TopidError(f"{project.config} has no AmbiguityDetector. Run `rasa-topid add` first.")
    prepare_command()
    return open_bot(ensure_model(project))


def reader_of(bot: TrainedBot | None, args: argparse.Namespace) -> Reader:
    return Reader(bot.clarifier.analyser if bot else Analyser.default(), masks=not args.no_mask)


def print_json(records: Iterable[dict[str, Any]]) -> None:
    for record in records:
        print(json.dumps(record))


def print_table(headers: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    """Print the first rows. Numbers go to the right, and no text is read as markup."""
    if not rows:
        return
    columns = (
        Column(
            header,
            justify="right" if isinstance(cell, int) or cell.endswith("%") else "left",
            overflow="fold",
        )
        for header, cell in zip(headers, rows[0], strict=True)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows[:SUMMARY_ROWS]:
        table.add_row(*(Text(f"{cell:,}" if isinstance(cell, int) else cell) for cell in row))
    console = Console()
    # Into a file or a pipe, each row stays on one line.
    console.width = console.width if console.is_terminal else 400
    console.print(table)
    if len(rows) > SUMMARY_ROWS:
        print(f"... and {len(rows) - SUMMARY_ROWS:,} more")
