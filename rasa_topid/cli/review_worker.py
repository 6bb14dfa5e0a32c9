"""The process that trains and runs the bot for `rasa-topid review`. `review.worker` is the other end."""

import argparse
import asyncio
import json
import logging
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from rasa_topid.cli.compare import run_model
from rasa_topid.conversation_tests.script import read_conversations
from rasa_topid.errors import TopidError
from rasa_topid.running.agent import running_agent
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import prepare_command
from rasa_topid.running.training import ensure_model

if TYPE_CHECKING:
    from rasa.core.agent import Agent

_COMPONENT = re.compile(r"Starting to train component '(?:.*\.)?(\w+)'")


class Orders:
    """Each public method is an order, and its result the answer."""

    def __init__(self, project: Project, action_url: str | None, send: Callable[..., None]) -> None:
        self._project, self._action_url, self._send = project, action_url, send
        self.running = ExitStack()
        self._component = ""
        self._live: tuple[str, Agent] | None = None
        # One loop for all, since Rasa's scheduler of reminders stays with the first.
        self._loop = asyncio.new_event_loop()

    def train(self) -> str:
        self._send(doing="Reading the bot's files", share=None)
        logger = logging.getLogger("rasa.engine.training.hooks")
        logger.setLevel(logging.INFO)
        logger.addFilter(self._tell_component)
        # DIET and TED take minutes, and Rasa tells of their epochs only to its own progress bar.
        with patch("rasa.utils.tensorflow.callback.RasaTrainingLogger.on_epoch_end", self._epoch_teller()):
            return str(ensure_model(self._project))

    def run(self, model: str, texts: list[str]) -> dict[str, Any]:
        name = Path(model).name
        self._send(doing=f"Loading {name}", share=None)
        folder = self._project.folder
        return asdict(
            run_model(Path(model), folder, texts, lambda share: self._send(doing=name, share=share))
        )

    def test(self, model: str) -> list[tuple[str, str | None]]:
        from rasa_topid.conversation_tests.runner import play

        conversations, results = read_conversations(self._project.folder / "tests"), []
        for done, conversation in enumerate(conversations):
            self._send(doing=conversation.name, share=done / len(conversations))
            result = self._loop.run_until_complete(play(conversation, self._agent(model)))
            results.append((conversation.name, result.failure))
        return results

    def say(self, model: str, sender: str, text: str) -> list[dict[str, Any]]:
        """The events of the turn."""
        agent, sent_at = self._agent(model), time.time()
        self._loop.run_until_complete(agent.handle_text(text, sender_id=sender))
        tracker = self._loop.run_until_complete(agent.tracker_store.retrieve_full_tracker(sender))
        return [event.as_dict() for event in tracker.events if event.timestamp >= sent_at]

    def _agent(self, model: str) -> "Agent":
        if not self._live or self._live[0] != model:
            self._live = None
            self.running.close()
            started = running_agent(self._project, action_url=self._action_url, model=Path(model))
            self._live = model, self.running.enter_context(started)
        return self._live[1]

    def _epoch_teller(self) -> Callable[..., None]:
        def on_epoch_end(callback: Any, epoch: int, logs: object = None) -> None:
            self._send(doing=self._component, share=(epoch + 1) / callback.params["epochs"])

        return on_epoch_end

    def _tell_component(self, record: logging.LogRecord) -> bool:
        if found := _COMPONENT.match(record.getMessage()):
            self._component = found[1]
            self._send(doing=self._component, share=None)
        return record.levelno > logging.INFO


def main(places: dict[str, Any]) -> None:
    # Whatever Rasa or the bot's own code prints goes to the terminal, and not among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(**message: Any) -> None:
        print(json.dumps(message, default=str), file=answers, flush=True)

    paths = {name: Path(places[name]) for name in ("bot", "config", "domain", "endpoints") if places[name]}
    paths |= {"data": list(map(Path, places["data"]))} if places["data"] else {}  # type: ignore[dict-item]
    orders = Orders(Project.from_arguments(argparse.Namespace(**places | paths)), places["action_url"], send)
    load_rasa = cache(prepare_command)  # Within an order, so that the page is told if Rasa is missing.
    with orders.running:
        for line in sys.stdin:  # It ends with the server, however that ends.
            order, arguments = json.loads(line)
            try:
                load_rasa()
                send(answer=getattr(orders, order)(**arguments))
            except (TopidError, OSError) as error:
                send(error=str(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        main(json.loads(sys.argv[1]))
