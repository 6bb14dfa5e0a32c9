import argparse
from difflib import unified_diff
from os.path import relpath

from rasa_topid.running.files import write_together
from rasa_topid.running.project import Project
from rasa_topid.wiring.action_package import check_action_package
from rasa_topid.wiring.checks import check_project
from rasa_topid.wiring.plan import current_text, plan

_NEXT_STEPS = """\
Next, train the bot and talk to it with `rasa-topid chat`, or train it and restart its action server as usual.
If the action server has its own environment, install rasa-topid there too, with `pip install --no-deps`.
To name the requests that the bot cannot serve, put action_name_unmet_request in its nlu_fallback rule."""


def configure(parser: argparse.ArgumentParser) -> None:
    Project.add_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the changes and write nothing")
    parser.add_argument(
        "--semantic-classifier",
        action="store_true",
        help="also replace the bot's classifier, and DIET's entity extraction, with ours",
    )
    parser.add_argument(
        "--observe-only", action="store_true", help="record what the bot would ask, and change no answer"
    )


def run(args: argparse.Namespace) -> int:
    project = Project.from_arguments(args)
    changes = plan(project, semantic=args.semantic_classifier, observe_only=args.observe_only)
    check_project(project)
    if not args.actions:
        check_action_package(project)
    if not changes:
        print("The bot is already wired. Nothing changed.")
        return 0
    names = {path: relpath(path, project.folder) for path in changes}
    diff = [
        line
        for path, name in names.items()
        for line in unified_diff(
            current_text(path).splitlines(), changes[path].splitlines(), name, name, n=2, lineterm=""
        )
    ]
    if not args.dry_run:
        write_together({path: text.encode() for path, text in changes.items()})
    print(*diff, sep="\n", end="\n\n")
    listed = ", ".join(names.values())
    print(
        f"Would write {listed}. Nothing was written." if args.dry_run else f"Wrote {listed}.\n{_NEXT_STEPS}"
    )
    return 0
