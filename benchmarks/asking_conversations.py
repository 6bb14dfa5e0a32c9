"""What becomes of a message in a real conversation with a bot that has one rule an intent."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ruamel.yaml import YAML

from benchmarks.diet import write_nlu
from rasa_topid import protocol
from rasa_topid.clarify.records import exchanges
from rasa_topid.intents.examples import Example
from rasa_topid.running.agent import running_agent

if TYPE_CHECKING:
    from rasa.core.agent import Agent

_FLOW = "Running "
_COMPONENTS = ("SemanticClassifier", "OpenIntentDetector", "OpenIntentExtractor", "AmbiguityDetector")


@dataclass(frozen=True)
class Outcome:
    ran: tuple[str, ...] = ()
    """The intents whose flows ran unasked."""
    offered: tuple[str, ...] = ()
    clicked: tuple[str, ...] = ()
    """The flows that ran after a click on the true intent's button."""


def converse(examples: Sequence[Example], messages: Sequence[Example]) -> list[Outcome]:
    """Train a bot with default settings, and open a new conversation with each message."""

    async def play(agent: "Agent") -> list[Outcome]:
        return [await _talk(agent, str(number), message) for number, message in enumerate(messages)]

    with TemporaryDirectory() as folder:
        _write_bot(Path(folder), examples)
        with running_agent(Path(folder)) as agent:
            return asyncio.run(play(agent))


async def _talk(agent: "Agent", sender: str, message: Example) -> Outcome:
    replies = await agent.handle_text(message.text, sender_id=sender)
    if not replies:
        raise RuntimeError(f"The bot did not answer {message.text!r}.")
    buttons = replies[-1].get("buttons")
    if not buttons:
        return Outcome(_flows(replies))
    tracker = await agent.tracker_store.retrieve(sender)
    question = exchanges(event.as_dict() for event in tracker.events)[-1].question
    offered = tuple(option.intent for option in question.options)
    if message.intent not in offered:
        return Outcome(_flows(replies), offered)
    after = await agent.handle_text(buttons[offered.index(message.intent)]["payload"], sender_id=sender)
    return Outcome(_flows(replies), offered, _flows(after))


def _flows(replies: list[dict]) -> tuple[str, ...]:
    return tuple(r["text"].removeprefix(_FLOW) for r in replies if r["text"].startswith(_FLOW))


def _write_bot(folder: Path, examples: Sequence[Example]) -> None:
    flows = {intent: f"utter_flow_{n}" for n, intent in enumerate(sorted({e.intent for e in examples}))}
    steps = {**flows, protocol.FALLBACK_INTENT: protocol.NAME_UNMET}
    pipeline = ["WhitespaceTokenizer", *(f"rasa_topid.nlu.{name}" for name in _COMPONENTS)]
    files = {
        "config.yml": {
            "recipe": "default.v1",
            "assistant_id": "benchmark",
            "language": "en",
            "pipeline": [{"name": name} for name in pipeline],
            "policies": [
                {"name": "RulePolicy", "check_for_contradictions": False},
                {"name": "rasa_topid.policy.ClarificationPolicy"},
            ],
        },
        "domain.yml": {
            "version": "3.1",
            "intents": list(flows),
            "actions": list(protocol.ACTION_NAMES),
            "responses": {name: [{"text": _FLOW + intent}] for intent, name in flows.items()}
            | {protocol.UNAVAILABLE: [{"text": "Sorry."}]},
        },
        "data/rules.yml": {
            "version": "3.1",
            "rules": [{"rule": i, "steps": [{"intent": i}, {"action": a}]} for i, a in steps.items()],
        },
    }
    for name in ("data", "actions"):
        (folder / name).mkdir()
    for name, content in files.items():
        YAML().dump(content, folder / name)
    write_nlu(examples, folder / "data" / "nlu.json")
    (folder / "actions" / "__init__.py").write_text("from rasa_topid.actions import *\n")
