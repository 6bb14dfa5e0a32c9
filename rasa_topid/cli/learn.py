"""`rasa-topid learn`: how each question fares, and the examples that users' answers give."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace

from rasa_topid.cli import reports
from rasa_topid.discovery.export import check_new, training_data, write_new
from rasa_topid.discovery.learning import Lessons, QuestionUse, lessons, question_uses
from rasa_topid.errors import TopidError
from rasa_topid.running.rasa_process import progress

_HOW_TO_USE = "# Users chose these intents. Review the examples, move the file into data/, and train again.\n"


def configure(parser: argparse.ArgumentParser) -> None:
    reports.add_source(parser, "endpoints.yml or its folder, a SQLite store, or JSON trackers or events")
    parser.set_defaults(column=None)
    reports.add_outputs(parser, json="the report as one JSON object", export="the examples", page=None)


def run(args: argparse.Namespace) -> int:
    if args.export:
        check_new(args.export)
    log = reports.read_log(args)
    if not log.exchanges:
        raise TopidError(
            f"No clarifying question was asked in {reports.source_name(args)}. Give the tracker store, or "
            "exported trackers or events, of a bot that has run with ClarificationPolicy."
        )
    if not (bot := reports.bot_of(args)):
        raise TopidError("The answers are checked against the bot that asked. Name it with --bot DIR.")
    reader = reports.reader_of(bot, args)
    uses = [replace(use, text=reader.shown(use.text)) for use in question_uses(log.exchanges)]
    learnt = lessons(log.exchanges, bot.clarifier, reader)
    examples = defaultdict(list)
    for example in learnt.examples:
        examples[example.intent].append(reader.shown(example.text))
    if args.export and examples:
        write_new(args.export, _HOW_TO_USE + training_data(examples))
    if args.json:
        questions = list(map(asdict, uses))
        reports.print_json([{"questions": questions, "examples": examples, "left_out": learnt.left_out}])
    else:
        _summarize(uses, learnt)
    if args.export:
        progress(f"The examples are in {args.export}." if examples else "There is no example to export.")
    elif examples and not args.json:
        progress("To save the examples for review, add --export FILE.")
    return 0


def _summarize(uses: Sequence[QuestionUse], learnt: Lessons) -> None:
    asked, answered = sum(use.asked for use in uses), sum(use.answered for use in uses)
    print(f"Questions asked: {asked:,}, answered: {answered:,} ({answered / asked:.0%})")
    rows = [(use.asked, use.answered, use.neither, use.abandoned, use.text) for use in uses]
    reports.print_table(("Asked", "Answered", "Neither", "Abandoned", "Question"), rows)
    print(f"New examples: {len(learnt.examples):,}")
    for reason, count in learnt.left_out.items():
        print(f"Left out as {reason}: {count:,}")
