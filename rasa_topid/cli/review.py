"""`rasa-topid review`: from a log to a better bot, on a local web page."""

import argparse
import json
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from rasa_topid.archive import open_bot
from rasa_topid.cli import reports
from rasa_topid.cli.compare import bot_folder
from rasa_topid.discovery.review import settings
from rasa_topid.discovery.review.server import listen, serving
from rasa_topid.discovery.review.sitting import Sitting
from rasa_topid.discovery.review.worker import Worker
from rasa_topid.errors import TopidError
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import progress
from rasa_topid.wiring.yaml_file import YamlFile

_FOR_THE_WORKER = ("bot", "config", "domain", "data", "endpoints", "actions", "action_url")


def configure(parser: argparse.ArgumentParser) -> None:
    reports.add_source(parser, "endpoints.yml or its folder, or a SQLite, text, CSV, Excel or JSON file")
    parser.add_argument("--column", metavar="NAME", help="the CSV column or JSON field with the messages")
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    parser.add_argument("--no-mask", action="store_true", help="show and write private details as typed")
    parser.add_argument("--action-url", metavar="URL", help="chat through an action server that is running")
    Project.add_places(parser)


def run(args: argparse.Namespace) -> int:
    args.bot = bot_folder(args)
    project = Project.from_arguments(args)
    settings.check_wired(YamlFile(project.config))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` tidies up as Ctrl-C does.
    places = json.dumps({name: getattr(args, name) for name in _FOR_THE_WORKER}, default=str)
    worker = Worker([sys.executable, "-m", "rasa_topid.cli.review_worker", places])
    with listen(args.port) as listener, worker:
        log = reports.read_log(args)
        model = _model(project, worker)
        sitting = Sitting(
            project, model, log, worker, source=reports.source_name(args), masks=not args.no_mask
        )
        with serving(sitting, listener) as (server, address), suppress(KeyboardInterrupt):
            print(f"The review is at {address}\nPress Ctrl-C to end it.", flush=True)
            if not args.no_browser:
                # Some browsers return only when they end.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.serve_forever()
    return 0


def _model(project: Project, worker: Worker) -> Path:
    """The one that Rasa would run, as that is what users met. A bot with none of ours is trained first."""
    newest = max(project.models.glob("*.tar.gz"), key=lambda path: path.stat().st_mtime_ns, default=None)
    with suppress(TopidError):
        if newest and open_bot(newest):
            progress(f"Using the model {newest}.")
            return newest
    return Path(worker.call("train", {}))
