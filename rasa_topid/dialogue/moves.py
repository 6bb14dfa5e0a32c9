"""What the policy does next: ask, read an answer, serve the next request, or stand aside."""

import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_topid import protocol
from rasa_topid.archive import TrainedBot
from rasa_topid.clarify.question import Question
from rasa_topid.clarify.replies import Reply, ReplyReader
from rasa_topid.dialogue import replays
from rasa_topid.dialogue.history import History, OpenQuestion, asks_something, is_external, note_of
from rasa_topid.dialogue.replays import Replay
from rasa_topid.dialogue.waiting import Waiting

_CONTROL_INTENTS = ("restart", "back", "session_start")
_RESTARTS = ("action_restart", "action_session_start")
_DEFAULT_FALLBACK = "action_default_fallback"
_REWIND = {"event": "rewind"}

Events = list[dict[str, Any]]


@dataclass(frozen=True)
class Move:
    action: str
    plan: dict[str, Any] = field(default_factory=dict)
    """For the action: what to `say`, the `events` to return, and the message to `replay` after them."""
    note: dict[str, Any] = field(default_factory=dict)
    """For later turns: it is stored with the action. Its `then` is the move that follows at once."""
    events: Events = field(default_factory=list)
    """Applied before the action, with no action server."""
    hidden: bool = True
    """Whether story-based policies skip this step, as they skip a rule's."""


@dataclass(frozen=True)
class Rival:
    """What the bot's other policies would do."""

    action: str
    hidden: bool
    is_rule: bool
    is_end_to_end: bool
    """It goes by the text itself, which the builder has put in a story or a rule."""


@dataclass(frozen=True)
class Situation:
    history: History
    loop: str | None
    form: str | None
    """The loop, unless that is two-stage fallback."""
    form_has_rejected: bool
    rival: Callable[[], Rival]
    spoken: Collection[str]
    """The domain's responses and custom actions."""


class Mover:
    def __init__(self, bot: TrainedBot) -> None:
        clarifier = bot.clarifier
        self._wording, self._phrases, self._flows = bot.wording, bot.wording.phrases, bot.flows
        self._intents = set(clarifier.judge.model.intents)
        self._reader = ReplyReader(clarifier.judge, clarifier.encoder, clarifier.open_intents, bot.wording)

    def move(self, now: Situation) -> Move | None:
        """None leaves the turn to the other policies."""
        history = now.history
        if history.message is None:
            return None
        if history.message_is_waiting:
            return self._on_message(now, history.message)
        assert history.action is not None
        action = history.events[history.action]
        note = note_of(action)
        if history.action_failed:
            return _apologise(now, history.message, action.action_name, note)
        if "then" in note:
            return Move(**note["then"])
        return self._next_request(now, action.action_name)

    def _on_message(self, now: Situation, position: int) -> Move | None:
        message = now.history.events[position]
        if message.intent_name in _CONTROL_INTENTS or is_external(message):
            return None
        assessment = _assessment(message)
        click = protocol.read_click(message.text or "")
        if (asked := now.history.open_question()) and not assessment.get("replay"):
            reply = _read_click(click, asked) if click else self._read_reply(now, asked, message)
            if reply and not (reply.kind == "new" and asked.was_interrupted):
                return self._resolve(now, asked, position, reply)
        if click:
            note = {"keeps_question": True, "then": _forget(now, position)}
            return Move(protocol.STALE, {"say": {"text": self._phrases.closed.format()}}, note)
        if (now.form and not now.form_has_rejected) or assessment.get("kind", "sure") == "sure":
            return None
        if now.rival().is_end_to_end:
            return None
        if "question" in assessment:
            return self._ask(Question.from_dict(assessment["question"]))
        if "parts" in assessment:
            return self._split(now, position, assessment["parts"])
        if assessment.get("kind") == "too_long":
            return Move(protocol.NAME_UNMET, note={"then": _forget(now, position, resume=True)})
        if message.intent_name == protocol.FALLBACK_INTENT:
            return self._fall_back(now, position)
        return None

    def _ask(self, question: Question) -> Move:
        question_id = secrets.token_hex(4)
        note = {"id": question_id, "question": question.to_dict(), "then": {"action": protocol.LISTEN}}
        say = {"text": question.text, "buttons": self._buttons(question_id, question)}
        return Move(protocol.ASK, {"say": say}, note)

    def _buttons(self, question_id: str, question: Question) -> list[dict[str, str]]:
        titles = [option.label for option in question.options]
        if len(titles) == 1:
            titles, way_out = [self._phrases.yes.format()], self._phrases.no
        else:
            way_out = self._phrases.exit if len(titles) == 2 else self._phrases.exit_many
        options: list[tuple[int | str, str]] = [*enumerate(titles, 1), (protocol.EXIT, way_out.format())]
        return [{"title": title, "payload": protocol.payload(question_id, key)} for key, title in options]

    def _read_reply(self, now: Situation, asked: OpenQuestion, message: Any) -> Reply:
        assessment = _assessment(message)
        # With no assessment it is an /intent: the user has said exactly what they want.
        if not assessment or assessment["kind"] == "too_long":
            return Reply("new")
        reply = self._reader.read(message.text, asked.question, now.history.events[asked.message].text)
        if asked.was_overtaken and not (reply.kind == "chosen" and len(asked.question.options) > 1):
            return Reply("new")
        offered = {option.intent for option in asked.question.options}
        again = {option["intent"] for option in assessment.get("question", {}).get("options", ())}
        if reply.kind == "new" and again == offered:
            reply = Reply("unclear")
        return Reply("neither") if reply.kind == "unclear" and asked.was_repeated else reply

    def _resolve(self, now: Situation, asked: OpenQuestion, position: int, reply: Reply) -> Move:
        events = now.history.events
        message, answer = events[asked.message], events[position]
        # The turn of a reminder has to stand, and with it the question's, which stories do not see.
        first = position if asked.was_interrupted else asked.message
        note = {"outcome": reply.kind, "chosen": list(reply.intents), "retry": reply.kind != "new"}
        queue = Waiting.of(now.history).queue
        say = None
        if reply.kind == "unclear":
            text = self._phrases.ask_again.format(question=asked.question.text)
            plan = {"say": {"text": text, "buttons": self._buttons(asked.id, asked.question)}}
            return Move(
                protocol.RESOLVE, plan, note | {"keeps_question": True, "then": _forget(now, position)}
            )
        # In a form, a replay as `nlu_fallback` would slip past `not_intent` into the slot.
        is_unserved = reply.kind != "new" and not self._intents.intersection(reply.intents)
        if reply.kind == "cancel" or (now.form and is_unserved):
            say = (self._phrases.cancelled if reply.kind == "cancel" else self._phrases.rephrase).format()
            if now.form or not queue:
                then = _forget(now, first, turns=1 + (first != position), resume=True)
                return Move(protocol.RESOLVE, {"say": {"text": say}}, note | {"then": then})
        elif reply.kind == "new":
            queue.insert(0, replays.as_itself(answer))
        else:
            queue[:0] = self._answered(message, answer, asked.question, reply.intents)
        rewinds = _rewinds(now, first, turns=1 + (first != position))
        return _replay(protocol.RESOLVE, rewinds, now.history.listen_was_hidden(first), queue, say, note)

    def _answered(self, message: Any, answer: Any, question: Question, chosen: Sequence[str]) -> list[Replay]:
        if not chosen:
            refused = [option.intent for option in question.options]
            return [replays.as_fallback(message, refused=refused, unmet=self._phrases.rephrase.format())]
        entities = replays.reply_entities(answer, question, chosen, self._wording.reply_words)
        return [
            replays.as_intent(message, intent, entities)
            if intent in self._intents  # a redeploy may have removed it
            else replays.as_fallback(message, refused=chosen, unmet=self._phrases.unmet_unnamed.format())
            for intent in chosen
        ]

    def _split(self, now: Situation, position: int, parts: list[dict[str, Any]]) -> Move:
        message = now.history.events[position]
        known = [part for part in parts if part["kind"] != "lost"]
        queue = [
            replays.as_part(message, part, keep_name=bool(now.form) and part is known[0]) for part in known
        ]
        say = " ".join(dict.fromkeys(part["unmet"] for part in parts if part["kind"] == "lost"))
        hidden = now.history.listen_was_hidden(position)
        queue += Waiting.of(now.history).queue
        return _replay(protocol.NEXT, _rewinds(now, position), hidden, queue, say, {})

    def _next_request(self, now: Situation, action: str) -> Move | None:
        history = now.history
        assert history.message is not None
        following = now.rival().action
        if following not in (protocol.LISTEN, *_RESTARTS) or (waiting := Waiting.of(history)) == Waiting():
            return None
        if following == protocol.LISTEN and (now.loop or self._is_mid_flow(history, history.message, action)):
            return None
        if waiting.has_lapsed or following in _RESTARTS:
            plan = {"say": {"text": self._phrases.request_again.format()}}
            then = {"action": following, "hidden": now.rival().hidden}
            return Move(protocol.NEXT, plan, {"queue": [], "then": then})
        undo = [{"event": "undo"}]
        return _replay(protocol.NEXT, undo, now.rival().hidden, waiting.queue, None, {"from_queue": True})

    def _is_mid_flow(self, history: History, position: int, action: str) -> bool:
        message = history.events[position]
        assessment = _assessment(message)
        # Neither a reminder nor a message that the bot failed to understand has moved the flow on.
        if is_external(message) or (
            message.intent_name == protocol.FALLBACK_INTENT and not assessment.get("replay")
        ):
            return True
        said = history.latest("bot")
        asked = said is not None and said > position and asks_something(history.events[said])
        return self._flows.awaits_answer(action, asked=asked)

    def _fall_back(self, now: Situation, position: int) -> Move | None:
        """Leave a lost message to the bot's own fallback, unless it has none that speaks."""
        rival = now.rival()
        has_default = protocol.DEFAULT_RESPONSE in now.spoken or _DEFAULT_FALLBACK in now.spoken
        is_silent = rival.action == protocol.LISTEN or (rival.action == _DEFAULT_FALLBACK and not has_default)
        if (rival.is_rule or self._flows.handles_fallback) and not is_silent:
            return None
        if has_default:
            return Move(_DEFAULT_FALLBACK)
        return Move(protocol.NAME_UNMET, note={"then": _forget(now, position, resume=True)})


def _assessment(message: Any) -> dict[str, Any]:
    # Story tests keep only the response selector's part of the parse data.
    return protocol.ours(message.parse_data) or protocol.ours(message.parse_data.get("response_selector"))


def _read_click(click: tuple[str, str], asked: OpenQuestion) -> Reply | None:
    replies = {str(n): Reply("chosen", (o.intent,)) for n, o in enumerate(asked.question.options, 1)}
    question_id, option = click
    return (replies | {protocol.EXIT: Reply("neither")}).get(option) if question_id == asked.id else None


def _rewinds(now: Situation, first: int, turns: int = 1) -> Events:
    """Events that take back the user's last `turns`, from the message at `first` on."""
    kept = [{**event.as_dict(), "timestamp": None} for event in now.history.outside_changes(first)]
    return [*[_REWIND] * turns, *kept]


def _forget(now: Situation, first: int, *, turns: int = 1, resume: bool = False) -> dict[str, Any]:
    """A move that goes on as if those turns had not been. With `resume`, an open form asks again."""
    action = now.form if resume and now.form else protocol.LISTEN
    hidden = now.history.listen_was_hidden(first)
    return {"action": action, "events": _rewinds(now, first, turns), "hidden": hidden}


def _replay(
    action: str, undo: Events, hidden: bool, queue: list[Replay], say: str | None, note: dict[str, Any]
) -> Move:
    listen = {"event": "action", "name": protocol.LISTEN, "hide_rule_turn": hidden}
    plan = {"events": [*undo, listen], "replay": queue[0]} | ({"say": {"text": say}} if say else {})
    # `then` comes into play only in story tests, where no action runs.
    return Move(action, plan, note | {"queue": queue[1:], "then": {"action": protocol.LISTEN}})


def _apologise(now: Situation, position: int, action: str, note: dict[str, Any]) -> Move:
    """The action server is down: say so, and take the turn back so that the user can try again."""
    if note.get("from_queue"):
        then: dict[str, Any] = {"action": protocol.LISTEN}
    elif note.get("outcome") == "new" and (asked := now.history.open_question()):
        then = _forget(now, asked.message, turns=2)
    else:
        then = _forget(now, position)
    response = protocol.UNAVAILABLE if protocol.UNAVAILABLE in now.spoken else protocol.DEFAULT_RESPONSE
    return Move(response, note={"failed": action, "then": then})
