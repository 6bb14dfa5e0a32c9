"""`rasa-topid discover`: group the requests that a bot cannot serve."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rasa_topid.archive import TrainedBot
from rasa_topid.cli import reports
from rasa_topid.discovery.discover import conversation, discover
from rasa_topid.discovery.export import training_data, write_new
from rasa_topid.discovery.findings import Findings, Group
from rasa_topid.discovery.log import Utterance
from rasa_topid.discovery.naming import intent_name
from rasa_topid.discovery.pages import discovery_page, earlier_groups, write_page
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.scaffold import RASAS_INTENTS, Scaffold
from rasa_topid.discovery.wordings import spread
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import base_intent
from rasa_topid.options import suggestion
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import progress

_PAGE = Path("results/discover.html")
_EXPORTED_A_GROUP = 50
_HOW_TO_USE = "# Review these and move them into data/. Give each intent a domain entry and a rule.\n"


def configure(parser: argparse.ArgumentParser) -> None:
    reports.add_source(parser, "endpoints.yml or its folder, or a SQLite, text, CSV, Excel or JSON file")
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
        help=f"export this group, by its name; repeatable (default: the top {reports.SUMMARY_ROWS})",
    )
    output.add_argument(
        "--reply",
        action="append",
        metavar="TEXT",
        help="what the bot answers, one for each --group. With a bot's folder as --export, each group is "
        "added to the bot: examples, domain entry, response, rule and test",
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
    project = _project_to_teach(args)
    page = reports.check_outputs(args, _PAGE, is_export_new=not project)
    messages = reports.read_log(args).messages
    bot = None if args.no_bot else reports.bot_of(args)
    if args.intent:
        _check_intent(args.intent, bot)
    reader = reports.reader_of(bot, args)
    judge = bot.clarifier.judge if bot else None
    found = discover(messages, reader, judge, intent=args.intent, earlier=earlier_groups(page or _PAGE))
    chosen = _chosen(found, args.group) if args.export else []
    changes = _scaffold(chosen, args.reply, project, bot, reader) if project else None
    if page:
        write_page(page, discovery_page(found, reader, reports.source_name(args)))
    if changes:
        changes.apply()
    elif args.export:
        examples = _examples(chosen, judge.model.intents if judge else (), reader)
        write_new(args.export, _HOW_TO_USE + training_data(examples))
    if found.skipped:
        progress(f"{found.skipped:,} more were gibberish or button clicks, and are in no group.")
    if args.json:
        reports.print_json(_records(found, reader))
    else:
        _summarize(found, reader)
    if page:
        progress(f"The page is {page}.")
    exported = ", ".join(f"'{group.name}'" for group in chosen)
    if changes:
        progress(f"{changes.diff()}\nAdded {exported} to the bot. Train and check it with `rasa-topid test`.")
    elif args.export:
        progress(f"The examples of {exported} are in {args.export}.")
    return 0


def _project_to_teach(args: argparse.Namespace) -> Project | None:
    if not (args.export and args.export.is_dir()):
        if args.reply:
            raise TopidError("--reply is for adding a group to a bot. Give the bot's folder to --export.")
        return None
    if not args.group:
        raise TopidError(
            f"Name each group to add to the bot in {args.export} with --group, or export to a file."
        )
    if args.reply and len(args.reply) != len(args.group):
        raise TopidError("Give one --reply for each --group, in the same order.")
    return Project.find(args.export)


def _print_action_items(messages: Sequence[Utterance], args: argparse.Namespace) -> int:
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


def _chosen(found: Findings, wanted: list[str] | None) -> list[Group]:
    """A number is a rank, so 1 is whichever group is now the largest."""
    if not found.groups:
        raise TopidError("There are no groups, so nothing was exported. Give a source with more messages.")
    by_name = {group.name.lower(): group for group in found.groups}
    choices = {str(rank): group for rank, group in enumerate(found.groups, 1)} | by_name
    for name in wanted or ():
        if name.lower() not in choices:
            hint = suggestion(name.lower(), list(by_name)[: reports.SUMMARY_ROWS])
            raise TopidError(f"There is no group '{name}' among the {len(by_name):,} found. {hint}".strip())
    groups = [choices[name.lower()] for name in wanted] if wanted else found.groups[: reports.SUMMARY_ROWS]
    return list({group.name: group for group in groups}.values())


def _examples(groups: Sequence[Group], intents: Sequence[str], reader: Reader) -> dict[str, list[str]]:
    """Each group's examples, from typical to unusual, under an intent name that is free."""
    taken = {*RASAS_INTENTS, *map(base_intent, intents)}
    return {
        intent_name(group.name, taken): list(map(reader.shown, spread(group.wordings, _EXPORTED_A_GROUP)))
        for group in groups
    }


def _scaffold(
    groups: Sequence[Group],
    replies: list[str] | None,
    project: Project,
    bot: TrainedBot | None,
    reader: Reader,
) -> Changes:
    if replies and len(replies) != len(groups):
        raise TopidError("--group names one group twice. Name each once, with one --reply.")
    changes = Changes(project.folder)
    scaffold = Scaffold(project, changes)
    for position, (name, texts) in enumerate(_examples(groups, scaffold.intents(), reader).items()):
        scaffold.new_intent(
            name, scaffold.examples_from(texts, name, bot), replies[position] if replies else None
        )
    return changes


def _records(found: Findings, reader: Reader) -> Iterator[dict[str, Any]]:
    """A line for each group, and a last one for the crisis messages, so that none is lost to a program."""
    crisis = Group("crisis messages", found.crisis, [], [], [], [], None)
    for group in [*found.groups, *[crisis] * bool(found.crisis)]:
        masked = {text: reader.masked(text) for text in set(group.texts)}
        yield {
            "name": group.name,
            "size": group.size,
            "share": round(found.share(group.size), 4),
            "conversations": group.conversations,
            "crisis": group is crisis,
            "nearest_intent": group.nearest_intent,
            "answered_neither": group.refused,
            "requests": [{"request": request, "count": count} for request, count in group.requests],
            "examples": [reader.shown(text) for text in group.examples],
            "texts": [masked[text] for text in group.texts],
        }


def _summarize(found: Findings, reader: Reader) -> None:
    counts = [f"Messages: {found.messages:,}"]
    counts += [f"skipped: {found.skipped:,}"] * bool(found.skipped)
    counts += [f"crisis: {len(found.crisis):,}"] * bool(found.crisis)
    counts += [f"{found.kept}: {found.grouped:,}"] * found.has_bot
    print(", ".join([*counts, f"groups: {len(found.groups):,}"]))
    has_nearest = found.has_bot and not found.intent
    rows = [
        (group.name, group.size, f"{found.share(group.size):.1%}")
        + ((str(group.nearest_intent),) if has_nearest else (reader.shown(group.examples[0])[:80],))
        for group in found.groups
    ]
    reports.print_table(
        ("Request", "Messages", "Share", "Nearest intent" if has_nearest else "Example"), rows
    )
