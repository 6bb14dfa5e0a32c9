"""`rasa-topid compare`: the same messages through two models."""

import argparse
import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import Progress

from rasa_topid import protocol
from rasa_topid.archive import open_bot
from rasa_topid.cli import reports
from rasa_topid.discovery.compare import (
    Case,
    Comparison,
    Level,
    Outcome,
    Run,
    compare,
    distinct_cases,
    observed,
)
from rasa_topid.discovery.pages import render, write_page
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.review.examples import read_places
from rasa_topid.discovery.sources import is_endpoints
from rasa_topid.errors import TopidError
from rasa_topid.message import Analyser
from rasa_topid.running.agent import load_agent
from rasa_topid.running.files import yaml_files
from rasa_topid.running.rasa_process import inside, prepare_command, progress
from rasa_topid.wiring.yaml_file import YamlFile

if TYPE_CHECKING:
    from rasa.core.agent import Agent

_PAGE = Path("results/compare.html")
_FAILING = {"risky": [Level.RISKY], "unserved": [Level.RISKY, Level.UNSERVED], "any": list(Level)}
_REPORT_EVERY = 20
"""Messages."""
_WIDEST_MESSAGE = 100
"""Characters, in the terminal. The page and the JSON have all."""


def configure(parser: argparse.ArgumentParser) -> None:
    reports.add_source(parser, "a log as for discover, or labelled examples as Rasa NLU data")
    parser.add_argument("--column", metavar="NAME", help="the CSV column or JSON field with the messages")
    parser.add_argument(
        "--labelled", action="store_true", help="the source's intent or label column holds the right intents"
    )
    parser.add_argument("--old", type=Path, metavar="FILE", help="a model (default: the one before the new)")
    parser.add_argument("--new", type=Path, metavar="FILE", help="a model (default: the bot's newest)")
    parser.add_argument("--limit", type=int, metavar="N", help="send at most N distinct messages")
    gate = parser.add_argument_group("for CI")
    gate.add_argument("--fail-on", choices=_FAILING, help="exit with 1 on a change of this level or a graver")
    gate.add_argument("--allow", type=int, metavar="N", help="let this many such messages pass (default: 0)")
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one JSON object, in place of the summary")
    output.add_argument("--html", type=Path, metavar="FILE", help=f"the page (default: {_PAGE})")
    output.add_argument("--no-mask", action="store_true", help="show private details as they were typed")
    parser.set_defaults(export=None)


def run(args: argparse.Namespace) -> int:
    if args.allow is not None and not (args.fail_on and args.allow >= 0):
        raise TopidError("--allow takes a number of messages, 0 or more, and goes with --fail-on.")
    if args.limit is not None and args.limit < 1:
        raise TopidError("--limit must be 1 or more.")
    page, folder = reports.check_outputs(args, _PAGE), bot_folder(args)
    cases, recorded = _read(args)
    models = _models(folder, args.old, args.new)
    if not models and (args.old or args.new or not recorded):
        raise TopidError(
            f"It takes two models to compare, and {folder / 'models'} does not have them. "
            "Train the bot again, or name the two with --old and --new."
        )
    compared = _compare(cases, *models, folder) if models else None
    reader = Reader(Analyser.default(), masks=not args.no_mask)
    if page:
        source = reports.source_name(args)
        write_page(page, render("compare.html", reader, compared=compared, recorded=recorded, source=source))
    if args.json:
        reports.print_json([{"models": _record(compared, reader), "observed": _record(recorded, reader)}])
    else:
        for comparison in filter(None, (compared, recorded)):
            _summarize(comparison, reader)
    if page:
        progress(f"The page is {page}.")
    return _gate(next(filter(None, (compared, recorded))), args.fail_on, args.allow or 0)


def bot_folder(args: argparse.Namespace) -> Path:
    folder = args.bot or reports.bot_beside(args.source) or Path()
    if not folder.is_dir():
        raise TopidError(f"{folder} is no folder. Give the bot's folder with --bot.")
    return folder


def run_model(model: Path, folder: Path, texts: Sequence[str], report: Callable[[float], None]) -> Run:
    """Each text is read as the first message of a conversation, and no action runs."""

    async def parse_all(agent: "Agent") -> Run:
        # A model with only NLU has no domain, so its intents show only in its rankings.
        outcomes, intents = [], set(agent.domain.intents)
        entry: dict[str, Any] = {}
        for done, text in enumerate(texts):
            if done % _REPORT_EVERY == 0:
                report(done / len(texts))
            parsed = await agent.parse_message(text)
            outcomes.append(Outcome.of_parse(parsed))
            intents.update(ranked["name"] for ranked in parsed.get("intent_ranking") or ())
            entry = protocol.ours(parsed) or entry
        return Run(model.name, sorted(intents), outcomes, bool(entry), bool(entry.get("observed")))

    with inside(folder), closing(asyncio.new_event_loop()) as loop:
        agent = load_agent(model, action_url="")
        if not agent.processor.model_metadata.nlu_target:
            raise TopidError(f"{model} has no NLU, so it reads no messages. Give another model.")
        return loop.run_until_complete(parse_all(agent))


def _read(args: argparse.Namespace) -> tuple[list[Case], Comparison | None]:
    """The messages to send, and what `observe_only` recorded of them."""
    is_yaml = is_endpoints(args.source) and not any(args.source.glob("endpoints.y*ml"))
    files = map(YamlFile, yaml_files(args.source) if is_yaml else ())
    if examples := [Case(place.text, label=place.intent) for file in files for place in read_places(file)]:
        return distinct_cases(examples, args.limit), None
    messages = reports.read_log(args).messages
    if args.labelled and not any(message.label for message in messages):
        raise TopidError(f"{args.source} has no column named intent or label. Add one, or drop --labelled.")
    # Without --labelled, a label is only what some model once took the message for.
    cases = distinct_cases((Case(m.text, label=m.label * args.labelled) for m in messages), args.limit)
    if not cases:
        raise TopidError(f"{reports.source_name(args)} has no message to compare on. Give another source.")
    return cases, observed(messages)


def _models(folder: Path, old: Path | None, new: Path | None) -> tuple[Path, Path] | None:
    for path in (path for path in (old, new) if path and not path.is_file()):
        raise TopidError(f"There is no model file {path}. Give a .tar.gz archive that Rasa trained.")
    newest_first = sorted(folder.resolve().glob("models/*.tar.gz"), key=lambda path: -path.stat().st_mtime_ns)
    old, new = (path.resolve() if path else None for path in (old, new))
    new = new or next((path for path in newest_first if path != old), None)
    earlier = newest_first[newest_first.index(new) + 1 :] if new in newest_first else newest_first
    old = old or next(iter(earlier), None)
    return (old, new) if old and new else None


def _compare(cases: Sequence[Case], old: Path, new: Path, folder: Path) -> Comparison:
    prepare_command()

    def run(model: Path) -> Run:
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task, texts = bar.add_task(model.name, total=1), [case.text for case in cases]
            found = run_model(model, folder.resolve(), texts, lambda done: bar.update(task, completed=done))
        return replace(found, model=str(model)) if old.name == new.name else found

    before, after = run(old), run(new)
    return compare(cases, before, after, open_bot(new).clarifier if after.clarifies else None)


def _record(comparison: Comparison | None, reader: Reader) -> dict[str, Any] | None:
    if not comparison:
        return None
    changes = [
        {
            "text": reader.shown(change.case.text),
            "count": change.case.count,
            "label": change.case.label or None,
            "level": change.kind.level.name.lower(),
            "kind": change.kind.name.lower(),
            "before": asdict(change.before),
            "after": asdict(change.after),
            "nearest_example": change.nearest and reader.shown(change.nearest),
        }
        for change in comparison.changes
    ]
    return {"old": asdict(comparison.old), "new": asdict(comparison.new), "changes": changes}


def _summarize(comparison: Comparison, reader: Reader) -> None:
    sides = (comparison.old, comparison.new)
    rows: list[tuple[str | int, ...]] = [
        (side.model + " (as without observe_only)" * side.only_observes, *side.counts.values())
        for side in sides
    ]
    reports.print_table(("", *map(str.capitalize, comparison.old.counts)), rows)
    print(f"\n{comparison.verdict}\n")
    changes = [
        (c.kind.level.name.lower(), c.case.count, text[:_WIDEST_MESSAGE], str(c.before), str(c.after))
        for c in comparison.changes
        if (text := reader.shown(c.case.text))
    ]
    reports.print_table(("Change", "Times", "Message", "Before", "Now"), changes)


def _gate(comparison: Comparison, fail_on: str | None, allowed: int) -> int:
    if fail_on and (count := comparison.count(*_FAILING[fail_on])) > allowed:
        progress(f"Failed: --fail-on {fail_on} allows {allowed:,} changed outcomes, and there are {count:,}.")
        return 1
    return 0
