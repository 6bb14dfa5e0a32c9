"""Playing a conversation test against an agent."""

import logging
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from typing import Any

from rasa.core.agent import Agent
from rasa.shared.core.trackers import EventVerbosity

from rasa_topid.conversation_tests.outcome import Outcome
from rasa_topid.conversation_tests.report import Result, difference
from rasa_topid.conversation_tests.script import Conversation, Turn


async def play(conversation: Conversation, agent: Agent) -> Result:
    """Play up to the first turn that goes wrong."""
    started = time.perf_counter()
    chat = _Chat(agent)
    for turn in conversation.turns:
        try:
            await _check(turn, chat)
        except _TurnError as error:
            failure = "\n".join([*chat.transcript, "", f"{conversation.file}, line {turn.line}: {error}"])
            return Result(conversation, time.perf_counter() - started, failure)
    return Result(conversation, time.perf_counter() - started)


class _TurnError(Exception):
    pass


async def _check(turn: Turn, chat: "_Chat") -> None:
    before = chat.before_request()
    outcome = await chat.take(turn)
    expected = dict(turn.expected)
    plain = expected.pop("same_as", None)
    _compare(expected, outcome, "the bot did something else.")
    if plain is not None:
        twin = _Chat(chat.agent)
        for earlier in before:
            await twin.take(earlier)
        effects = (await twin.take(Turn(turn.line, "user", plain))).effects()
        _compare(effects, outcome, f'this is not what "{plain}" gets.')


def _compare(expected: Mapping[str, Any], outcome: Outcome, summary: str) -> None:
    if (seen := outcome.seen(expected)) != expected:
        raise _TurnError(f"{summary}\n{difference(expected, seen)}")


@dataclass(frozen=True)
class _Played:
    turn: Turn
    outcome: Outcome


class _Chat:
    """One user's conversation."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.transcript: list[str] = []
        self._sender = uuid.uuid4().hex
        self._played: list[_Played] = []

    async def take(self, turn: Turn) -> Outcome:
        self.transcript.append(f"> {turn.text}" if turn.move == "user" else f"> [{turn.text}]")
        text = turn.text if turn.move == "user" else self._payload(turn.text)
        sent_at = time.time()
        with _action_errors() as errors:
            await self.agent.handle_text(text, sender_id=self._sender)
        tracker = await self.agent.tracker_store.retrieve_full_tracker(self._sender)
        outcome = Outcome.of(tracker.current_state(EventVerbosity.ALL), since=sent_at)
        self._played.append(_Played(turn, outcome))
        self.transcript += outcome.texts
        if outcome.buttons:
            self.transcript.append(" ".join(f"[{button['title']}]" for button in outcome.buttons))
        if errors:
            raise _TurnError(errors[0].getMessage().partition("Bot will continue")[0])
        return outcome

    def before_request(self) -> list[Turn]:
        """The turns before the request that is now being cleared up, or all if there is none."""
        played = list(self._played)
        while played and played[-1].outcome.question:
            played.pop()
        return [step.turn for step in played]

    def _payload(self, choice: str) -> str:
        """The payload of one of the latest buttons, named by its position, its title or its intent."""
        outcome = next((step.outcome for step in reversed(self._played) if step.outcome.buttons), None)
        if not outcome:
            raise _TurnError("the bot has shown no button to click.")
        buttons = outcome.buttons
        intents = (
            {option.label: option.intent for option in outcome.question.options} if outcome.question else {}
        )
        for position, button in enumerate(buttons, start=1):
            if choice in (str(position), button["title"], intents.get(button["title"])):
                return str(button.get("payload") or button["title"])
        raise _TurnError(f"there is no button '{choice}'. Give a position from 1, a title or an intent.")


@contextmanager
def _action_errors() -> Iterator[Sequence[logging.LogRecord]]:
    """Rasa logs a failed action and records it as run, so only the log tells that it failed."""
    logger, handler = logging.getLogger("rasa.core.processor"), BufferingHandler(capacity=1000)
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    propagate, logger.propagate = logger.propagate, False
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
        logger.propagate = propagate
