import argparse
import asyncio
import textwrap
from pathlib import Path

from rasa_topid.conversation_tests.report import Result, junit
from rasa_topid.conversation_tests.script import Conversation, read_conversations
from rasa_topid.errors import TopidError
from rasa_topid.running.agent import add_agent_arguments, running_agent
from rasa_topid.running.files import write_together
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import prepare_command


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser)
    parser.add_argument(
        "--tests",
        type=Path,
        action="append",
        metavar="PATH",
        help="a file or folder of conversations; may be repeated (default: DIR/tests)",
    )
    parser.add_argument("-k", dest="words", default="", help="run only those with these words in their name")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")


def run(args: argparse.Namespace) -> int:
    if args.bot.is_file():
        args.tests, args.bot = [args.bot, *(args.tests or [])], Path()
    project = Project.from_arguments(args)
    conversations = _choose(args.tests or [args.bot / "tests"], args.words)
    prepare_command()
    from rasa_topid.conversation_tests.runner import play

    with running_agent(project, action_url=args.action_url) as agent:

        async def play_all() -> list[Result]:
            return [_shown(await play(conversation, agent)) for conversation in conversations]

        # In one loop, since Rasa's scheduler of reminders stays with the first.
        results = asyncio.run(play_all())
    failed = sum(result.failure is not None for result in results)
    print(f"\n{len(results) - failed} passed, {failed} failed")
    if args.junit:
        write_together({args.junit: junit(results)})
    return 1 if failed else 0


def _choose(paths: list[Path], words: str) -> list[Conversation]:
    chosen = []
    for path in paths:
        if not (found := read_conversations(path)):
            raise TopidError(f"There is no YAML file with 'conversations:' at {path}. Name one with --tests.")
        chosen += [conversation for conversation in found if words.lower() in conversation.name.lower()]
    if not chosen:
        raise TopidError(f"No conversation has '{words}' in its name.")
    return chosen


def _shown(result: Result) -> Result:
    print("FAIL" if result.failure else "ok  ", result.conversation.name, flush=True)
    if result.failure:
        print(f"\n{textwrap.indent(result.failure, '    ')}\n")
    return result
