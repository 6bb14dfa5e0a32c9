"""One sitting at the review page: all that the server holds between requests."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rasa_topid.discovery.compare import Case, Run, compare, distinct_cases
from rasa_topid.discovery.log import Log
from rasa_topid.discovery.review.analysis import Analysis
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.chat import Chat, explain
from rasa_topid.discovery.review.decisions import Decisions, deciding, read_decisions
from rasa_topid.discovery.review.examples import ExampleFiles
from rasa_topid.discovery.review.scaffold import Scaffold
from rasa_topid.discovery.review.training import TestResult, Training
from rasa_topid.discovery.review.worker import Worker
from rasa_topid.errors import TopidError
from rasa_topid.running.files import yaml_files
from rasa_topid.running.project import Project

MOST_COMPARED = 2000
"""Distinct messages. A bot with DIET reads that many in under a minute."""


@dataclass(frozen=True)
class Edit:
    """A change to the bot's files, from its preview until it is undone."""

    title: str
    changes: Changes
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class Sitting:
    def __init__(
        self, project: Project, model: Path, log: Log, worker: Worker, *, source: str, masks: bool = True
    ) -> None:
        self.project, self.log, self.source, self.worker = project, log, source, worker
        self.lock = threading.RLock()
        """Held to read or change the files, the decisions or the analysis."""
        self.analysis = Analysis(model, log, self.decisions(), masks=masks)
        self.applied: list[Edit] = []
        self.needs_training = False
        self.training: Training | None = None
        self.chat = Chat()
        self._first_model = model
        self._first_run: Run | None = None
        self._previews: dict[str, Edit] = {}
        self._files: tuple[object, ExampleFiles] | None = None

    def decisions(self) -> Decisions:
        return read_decisions(self.project.folder)

    @contextmanager
    def deciding_about(self, *names: str) -> Iterator[Decisions]:
        """The decisions, ready for one about the requests of these names."""
        with deciding(self.project.folder) as decisions:
            groups = self.analysis.unmet.groups
            decisions.remember({name: groups[name].anchors for name in names if name in groups})
            for name in (name for name in names if name not in decisions.groups):
                raise TopidError(f"There is no request '{name}' any more. Reload the page.")
            yield decisions

    def examples(self) -> ExampleFiles:
        """The files as they are now, to be read only. They are parsed again when one has changed."""
        stats = [(file, file.stat()) for data in self.project.data for file in yaml_files(data)]
        state = [(file, stat.st_mtime_ns, stat.st_size) for file, stat in stats]
        if not self._files or self._files[0] != state:
            self._files = state, ExampleFiles(self.project, Changes(self.project.folder))
        return self._files[1]

    def scaffold(self, changes: Changes) -> Scaffold:
        return Scaffold(self.project, changes, self.analysis.bot.intent_model.intents)

    def preview(self, title: str, changes: Changes) -> Edit:
        if not changes.diffs():
            raise TopidError("That changes nothing.")
        edit = Edit(title, changes)
        self._previews[edit.id] = edit
        return edit

    def apply(self, edit_id: str) -> None:
        self._check_not_training()
        if not (edit := self._previews.pop(edit_id, None)):
            raise TopidError("This preview is out of date. Close it, and make the change again.")
        edit.changes.apply()
        self._previews.clear()
        self.applied.append(edit)
        self.needs_training = True

    def undo(self, edit_id: str) -> None:
        self._check_not_training()
        if not self.applied or self.applied[-1].id != edit_id:
            raise TopidError("Only the latest change can be undone. Reload the page.")
        self.applied[-1].changes.undo()
        self.applied.pop()
        self.needs_training = bool(self.applied) or self.analysis.model != self._first_model

    @property
    def is_training(self) -> bool:
        return bool(self.training and self.training.is_running)

    def train(self) -> None:
        self._check_not_training()
        self.chat, self.training = Chat(), Training(self._train)

    def stop_training(self) -> None:
        if self.training and self.is_training:
            self.training.is_stopped = True
            self.worker.stop()

    def say(self, text: str, title: str) -> None:
        """Send `text` to the model under review. `title` stands for it in the chat, as a button's does."""
        self._check_not_training()
        if not text.strip():
            raise TopidError("Type a message first.")
        chat, analysis = self.chat, self.analysis
        events = self.worker.call("say", {"model": str(analysis.model), "sender": chat.sender, "text": text})
        with self.lock:
            chat.turns.append(explain(title or text, events, analysis.nearest))

    def _check_not_training(self) -> None:
        if self.is_training:
            raise TopidError("The bot is being trained. Wait until that ends, or stop it.")

    def _train(self, training: Training) -> None:
        # A new process, since the old one holds the bot's own components as they were.
        self.worker.stop()
        training.end_if_stopped()
        model = training.model = Path(self.worker.call("train", {}, training.report))
        training.next_stage()
        cases = distinct_cases((Case(message.text) for message in self.log.messages), MOST_COMPARED)

        def run(archive: Path) -> Run:
            order = {"model": str(archive), "texts": [case.text for case in cases]}
            return Run.from_dict(self.worker.call("run", order, training.report))

        runs = None
        try:
            old = self._first_run = self._first_run or run(self._first_model)
            runs = old, old if model == self._first_model else run(model)
        except TopidError as error:  # The old model may be gone, or need a component that has changed.
            training.not_compared = str(error)
        training.next_stage()
        try:
            results = self.worker.call("test", {"model": str(model)}, training.report)
        except TopidError as error:  # Broken tests or actions do not undo the training.
            results = [["The tests could not run", str(error)]]
        training.next_stage()
        analysis = Analysis(model, self.log, self.decisions(), masks=self.analysis.reader.masks)
        training.comparison = compare(cases, *runs, analysis.bot.clarifier) if runs else None
        training.tests = [TestResult(*result) for result in results]
        with self.lock:
            self.analysis, self.needs_training = analysis, False
