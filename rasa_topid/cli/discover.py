"""`rasa-topid discover`: group the requests that a bot cannot serve."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rasa_topid.archive import TrainedBot
from rasa_topid.cli import reports
from rasa_topid.discovery.discover import conversation, discover
from rasa_topid.discovery.export import training_data, write_new
from rasa_topid.discovery.findings import Findings, Group
from rasa_topid.discovery.log import Message
from rasa_topid.discovery.naming import intent_name
from rasa_topid.discovery.pages import discovery_page, write_page
from rasa_topid.discovery.reader import Reader
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import base_intent
from rasa_topid.options import suggestion
from rasa_topid.running.rasa_process import progress

_PAGE = Path("results/discover.html")
_EXPORTED_A_GROUP = 50
_RASAS_INTENTS = ("restart", "back", "session_start", "nlu_fallback", "out_of_scope")
_HOW_TO_USE = "# Review these and move them into data/. Give each intent a domain entry and a rule.\n"


def configure(parser: argparse.ArgumentParser) -> None:
    reports.add_source(parser, "endpoints.yml or its folder, or a SQLite, text, CSV or JSON file")
    parser.add_argument("--column", metavar="NAME", help="the CSV column or JSON field with the messages")
    parser.add_argument("--no-bot", action="store_true", help="group all messages, served or not")
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--intent", metavar="NAME", help="group what the bot takes for this intent")
    view.add_argument("--action-items", metavar="ID", help="only list this conversation's requests")
    output = reports.add_outputs(parser, json="one group a line", export="groups as NLU data", page=_PAGE)
    output.add_argument(
        "--group",
        action="append",
        metavar="NAME",
        help=f"export this group, by name or number; repeatable (default: the top {reports.SUMMARY_ROWS})",
    )


def run(args: argparse.Namespace) -> int:
    if args.group and not args.export:
        raise TopidError("--group chooses what to export. Add --export FILE.")
    if args.action_items and (args.export or args.html):
        raise TopidError("--action-items only prints a list. Leave out --export and --html.")
    if args.bot and args.no_bot:
        raise TopidError("Give --bot or --no-bot, not both.")
    if args.action_items:
        return _print_action_items(reports.read_log(args).messages, args)
    page = reports.check_outputs(args, _PAGE)
    messages = reports.read_log(args).messages
    bot = None if args.no_bot else reports.bot_of(args)
    if args.intent:
        _check_intent(args.intent, bot)
    reader = reports.reader_of(bot, args)
    found = discover(messages, reader, bot.clarifier.judge if bot else None, intent=args.intent)
    exported = _training_data(found, args.group, bot, reader) if args.export else ""
    if page:
        write_page(page, discovery_page(found, reader, reports.source_name(args)))
    if args.export:
        write_new(args.export, _HOW_TO_USE + exported)
    if args.json:
        reports.print_json(_record(group, found, reader) for group in found.groups)
    else:
        _summarize(found, reader)
    if page:
        progress(f"The page is {page}.")
    if args.export:
        progress(f"The examples are in {args.export}.")
    return 0


def _print_action_items(messages: Sequence[Message], args: argparse.Namespace) -> int:
    found = conversation(args.action_items, messages, reports.reader_of(None, args))
    if not found.texts:
        raise TopidError(
            f"{reports.source_name(args)} has no conversation {found.id!r}. Give a sender id from a tracker "
            "store, or a value from a file's conversation_id column."
        )
    if args.json:
        reports.print_json([{"conversation": found.id, "action_items": found.items}])
    else:
        print("\n".join(found.items) or "The conversation has no action items.")
    return 0


def _check_intent(intent: str, bot: TrainedBot | None) -> None:
    if not bot:
        raise TopidError("--intent needs the bot that has the intent. Add --bot DIR.")
    intents = bot.clarifier.judge.model.intents
    known = sorted({*intents, *map(base_intent, intents)})
    if intent not in known:
        raise TopidError(f"The bot has no intent '{intent}' with examples. {suggestion(intent, known)}")


def _training_data(found: Findings, wanted: list[str] | None, bot: TrainedBot | None, reader: Reader) -> str:
    by_name = {group.name.lower(): group for group in found.groups}
    choices = by_name | {str(number): group for number, group in enumerate(found.groups, 1)}
    for name in wanted or ():
        if name.lower() not in choices:
            hint = suggestion(name.lower(), list(by_name)[: reports.SUMMARY_ROWS])
            raise TopidError(f"There is no group '{name}' among the {len(by_name):,} found. {hint}".strip())
    groups = [choices[name.lower()] for name in wanted] if wanted else found.groups[: reports.SUMMARY_ROWS]
    if not groups:
        raise TopidError("There are no groups, so nothing was exported. Give a source with more messages.")
    taken = {*_RASAS_INTENTS, *map(base_intent, bot.clarifier.judge.model.intents if bot else ())}
    examples = {}
    for group in {group.name: group for group in groups}.values():
        spread = group.wordings[:: (len(group.wordings) - 1) // _EXPORTED_A_GROUP + 1]
        examples[intent_name(group.name, taken)] = map(reader.shown, spread)
    return training_data(examples)


def _record(group: Group, found: Findings, reader: Reader) -> dict[str, Any]:
    return {
        "name": group.name,
        "size": group.size,
        "share": round(found.share(group.size), 4),
        "nearest_intent": group.nearest_intent,
        "answered_neither": group.refused,
        "requests": [{"request": request, "count": count} for request, count in group.requests],
        "examples": [reader.shown(text) for text in group.examples],
        "texts": group.texts,
    }


def _summarize(found: Findings, reader: Reader) -> None:
    counts = [f"Messages: {found.messages:,}"]
    counts += [f"skipped: {found.skipped:,}"] * bool(found.skipped)
    counts += [f"{found.kept}: {found.grouped:,}"] * found.has_bot
    print(", ".join([*counts, f"groups: {len(found.groups):,}"]))
    has_nearest = found.has_bot and not found.intent
    rows = [
        (number, group.name, group.size, f"{found.share(group.size):.1%}")
        + ((str(group.nearest_intent),) if has_nearest else (reader.shown(group.examples[0])[:80],))
        for number, group in enumerate(found.groups, 1)
    ]
    last = "Nearest intent" if has_nearest else "Example"
    reports.print_table(("#", "Request", "Messages", "Share", last), rows)
