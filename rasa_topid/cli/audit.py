"""`rasa-topid audit`: which intents collide, and what the bot would ask."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rasa_topid.cli import reports
from rasa_topid.discovery.audit import Audit, Suspect, audit
from rasa_topid.discovery.export import write_new
from rasa_topid.discovery.overrides import overrides
from rasa_topid.discovery.pages import audit_page, write_page
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.examples import ExampleFiles
from rasa_topid.discovery.stories import read_stories
from rasa_topid.errors import TopidError
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import progress

_PAGE = Path("results/audit.html")
_NAMES = ("intent", "likelier", "file", "place", "remedy")


def configure(parser: argparse.ArgumentParser) -> None:
    Project.add_arguments(parser)
    parser.add_argument("--model", type=Path, metavar="FILE", help="audit this archive, and train nothing")
    parser.add_argument("--stories", type=Path, metavar="PATH", help="the test stories (default: DIR/tests)")
    reports.add_outputs(
        parser, json="the audit as one JSON object", export="the labels and questions", page=_PAGE
    )


def run(args: argparse.Namespace) -> int:
    page = reports.check_outputs(args, args.bot / _PAGE)
    if args.stories and not args.stories.exists():
        raise TopidError(f"There is no {args.stories}. Give a file of test stories, or their folder.")
    stories = read_stories(args.stories or args.bot / "tests")
    bot = reports.current_bot(args.model) if args.model else reports.trained_bot(Project.from_arguments(args))
    reader = reports.reader_of(bot, args)
    found = audit(bot, stories)
    if found.suspects and not args.model:
        found = replace(found, suspects=_placed(found.suspects, Project.from_arguments(args)))
    if page:
        write_page(page, audit_page(found, reader))
    if args.export:
        write_new(args.export, overrides(found, bot.clarifier.wording, reader))
    if args.json:
        reports.print_json([_masked(asdict(found), reader)])
    else:
        _summarize(found, reader)
    if page:
        progress(f"The page is {page}.")
    if args.export:
        progress(f"The labels and questions are in {args.export}.")
    return 0


def _placed(suspects: list[Suspect], project: Project) -> list[Suspect]:
    changes = Changes(project.folder)
    places = {(place.intent, place.text): place for place in ExampleFiles(project, changes).all()}
    found = (places.get((suspect.intent, suspect.text)) for suspect in suspects)
    return [
        replace(suspect, place=f"{changes.name(place.file)}, line {place.line}") if place else suspect
        for suspect, place in zip(suspects, found, strict=True)
    ]


def _masked(value: Any, reader: Reader) -> Any:
    """The JSON with its texts masked. Names of intents and files stay, whatever they look like."""
    if isinstance(value, dict):
        return {
            key: inner if key in _NAMES and isinstance(inner, str) else _masked(inner, reader)
            for key, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [_masked(inner, reader) for inner in value]
    return reader.masked(value) if isinstance(value, str) else value


def _summarize(found: Audit, reader: Reader) -> None:
    print(
        f"{found.examples:,} examples of {found.intents:,} intents. On messages like them, the bot asks "
        f"about {found.expected.asked:.1%} and runs the wrong flow unasked on {found.expected.wrong:.1%}."
    )
    rows = [
        (" / ".join(pair.examples), pair.size, reader.shown(pair.question.text) if pair.question else "")
        for pair in found.collisions
    ]
    reports.print_table(("Intents that collide", "Examples", "Question"), rows)
    for pair in found.collisions[:3]:
        print(f"{' / '.join(pair.examples)}: {pair.remedy}")
    print(f"Weak labels: {sum(bool(label.weakness) for label in found.labels):,}")
    changed = {(step.file, step.story) for step in found.changed_steps}
    print(f"Examples that may be mislabelled: {len(found.suspects):,}")
    print(f"Test stories that clarification changes: {len(changed):,} of {found.stories:,}")
