"""The policy's next move: the conversation's step, put as Rasa's actions and events."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

from rasa_topid import protocol
from rasa_topid._dialogue import replays
from rasa_topid._dialogue.domain import RequestedSlot
from rasa_topid._dialogue.flows import Flows
from rasa_topid._dialogue.history import (
    Asked,
    History,
    asks_something,
    is_external,
    is_replay,
    note_of,
    request_of,
)
from rasa_topid._dialogue.waiting import waiting_note, waiting_state
from rasa_topid.clarifier import Clarifier
from rasa_topid.conversation import State, Step, take_next
from rasa_topid.request import Request

_CONTROL_INTENTS = ("restart", "back", "session_start")
_RESTARTS = ("action_restart", "action_session_start")
_DEFAULT_FALLBACK = "action_default_fallback"
_REWIND, _UNDO = {"event": "rewind"}, {"event": "undo"}
_NO_FOLLOWUP = {"event": "followup", "name": ""}
"""Without this before it, Rasa asks no policy after a fallback has rewound a session's first message."""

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
class Prediction:
    """What the bot's other policies would do."""

    action: str
    hidden: bool
    is_rule: bool
    is_end_to_end: bool
    """It goes by the text itself, which the builder has put in a story or a rule."""


@dataclass(frozen=True)
class Form:
    name: str
    slot: RequestedSlot
    has_rejected: bool
    prompt: str
    """The action that asks for the slot."""


@dataclass(frozen=True)
class Situation:
    history: History
    loop: str | None
    form: Form | None
    """The loop, unless that is two-stage fallback."""
    others: Callable[[], Prediction]
    responses: Collection[str]
    custom_actions: Collection[str]
    forms: Collection[str]

    @property
    def in_two_stage_fallback(self) -> bool:
        return self.loop is not None and self.form is None

    @property
    def position(self) -> int:
        """Of the latest message."""
        assert self.history.message is not None
        return self.history.message

    @property
    def message(self) -> Any:
        return self.history.events[self.position]


class Planner:
    def __init__(self, clarifier: Clarifier, flows: Flows) -> None:
        self._responder, self._judge, self._flows = clarifier.responder, clarifier.judge, flows
        self._phrases = clarifier.wording.phrases

    def move(self, now: Situation) -> Move | None:
        """None leaves the turn to the other policies."""
        history = now.history
        if history.message is None:
            return None
        if history.message_is_waiting:
            return self._on_message(now)
        assert history.action is not None
        action = history.events[history.action]
        name, note = action.action_name, note_of(action)
        # Our actions and forms always leave an event, unless they fail.
        if history.action_left_nothing and (name in protocol.ACTION_NAMES or name in now.forms):
            return _apologise(now, name, note)
        if "then" in note:
            return Move(**note["then"])
        return self._next_request(now, name) or _check_server(now, name)

    def _on_message(self, now: Situation) -> Move | None:
        history, message = now.history, now.message
        if message.intent_name in _CONTROL_INTENTS or is_external(message):
            return None
        request = request_of(message)
        asked = None if is_replay(message) else history.open_question()
        state = replace(waiting_state(history), failures=history.failures(now.forms))
        if asked and (step := self._as_reply(now, request, state, asked)):
            return self._resolve(now, step, asked)

        step = self._responder.respond(request, state)
        if step.kind == "crisis":
            return self._speak(now, protocol.NAME_UNMET, step)
        if request.kind == "click":
            return self._speak(now, protocol.STALE, step)
        follows_crisis = history.follows_crisis() and not is_replay(message)
        is_consent = request.intent == "affirm" or (now.form and now.form.slot.awaits(request.intent))
        if follows_crisis and is_consent and not request.entities and (earlier := history.earlier_question()):
            # An "ok" to the crisis line is no yes to what the bot asked before it.
            again = Step("hold", state, earlier.text, tuple(earlier.data.get("buttons") or ()))
            return self._speak(now, protocol.NEXT, again)
        if now.form and not now.form.has_rejected and "picked" not in request.assessment:
            # The form has the first look, but the user's distress is no slot's value.
            is_distress = follows_crisis or (request.reason == "crisis" and not is_replay(message))
            if is_distress and not self._gives_value(now.form, request):
                return self._replay(now, protocol.NEXT, self._responder.drop_question(request, state))
            return None
        if step.kind == "run" or now.others().is_end_to_end:
            return None
        if step.kind == "ask":
            return None if step.declined and now.in_two_stage_fallback else _ask(step)
        if step.kind == "next":
            return self._speak(now, protocol.NEXT, step)
        return self._decline(now, request, step)

    def _as_reply(self, now: Situation, request: Request, state: State, asked: Asked) -> Step | None:
        """None if the message has nothing to do with the open question."""
        state = replace(state, question=asked.question)
        step = self._responder.respond(request, state)
        if not step.reply:
            return None
        kind = step.reply.kind
        if request.kind == "click" or step.kind == "crisis":
            return step
        # "Yes" belongs to the latest question, and only a choice can still mean ours.
        is_choice = kind == "chosen" and len(asked.question.question.options) > 1
        if (asked.was_overtaken and not is_choice) or (asked.was_interrupted and kind == "new"):
            return None
        if kind in ("unclear", "wait") and now.form and now.form.slot.has_value_in(request.entities):
            return self._responder.drop_question(request, state)
        return step

    def _resolve(self, now: Situation, step: Step, asked: Asked) -> Move:
        assert step.reply is not None
        kind = step.reply.kind
        note = {"outcome": kind, "chosen": list(step.reply.intents), "retry": kind != "new"}
        # The turn of a reminder has to stand, and with it the question's, which stories do not see.
        first = now.position if asked.was_interrupted or step.kind == "hold" else asked.message
        return self._speak(now, protocol.RESOLVE, step, first, note)

    def _decline(self, now: Situation, request: Request, step: Step) -> Move | None:
        """Leave a lost message to the bot's own fallback, unless it has none or we have more to say."""
        if request.kind == "lost" and now.message.intent_name != protocol.FALLBACK_INTENT:
            return None
        fallback = self._own_fallback(now)
        # After our question, the form has to ask its own again.
        interrupts_form = now.form is not None and "refused" in request.assessment
        if not fallback or interrupts_form or step.kind == "hold" or request.kind == "too_long":
            return self._speak(now, protocol.NAME_UNMET, step)
        # Custom code, stories and two-stage fallback have their own way with a second failure.
        only_speaks = fallback in (protocol.NAME_UNMET, *now.responses) and now.others().is_rule
        is_default = fallback == _DEFAULT_FALLBACK and fallback not in now.custom_actions
        if step.kind == "give_up" and (only_speaks or is_default) and not now.in_two_stage_fallback:
            return self._speak(now, protocol.NAME_UNMET, step)
        return None if fallback == now.others().action else Move(fallback)

    def _own_fallback(self, now: Situation) -> str | None:
        """The action with which the bot itself would answer a lost message, if it has one that speaks."""
        others = now.others()
        is_meant = others.is_rule or self._flows.handles_fallback
        if is_meant and others.action not in (protocol.LISTEN, _DEFAULT_FALLBACK):
            return others.action
        has_default = protocol.DEFAULT_RESPONSE in now.responses or _DEFAULT_FALLBACK in now.custom_actions
        return _DEFAULT_FALLBACK if has_default else None

    def _speak(
        self,
        now: Situation,
        action: str,
        step: Step,
        first: int | None = None,
        note: dict[str, Any] | None = None,
    ) -> Move:
        """Say the step's words and take back the user's turns from `first` on. Then go on with what waits."""
        first = now.position if first is None else first
        note = (note or {}) | {"failures": step.state.failures}
        if step.kind == "crisis":
            note |= waiting_note(step.state) | {"crisis": True}
        if step.kind == "hold":
            return Move(action, _say(step), note | {"keeps_question": True, "then": _forget(now, first)})
        if step.state.waiting and _may_start(now, step):
            return self._replay(now, action, step, first, note)
        return Move(action, _say(step), note | {"then": _forget(now, first, resume=step.kind != "crisis")})

    def _replay(
        self,
        now: Situation,
        action: str,
        step: Step,
        first: int | None = None,
        note: dict[str, Any] | None = None,
    ) -> Move:
        first = now.position if first is None else first
        return self._start_next(
            now, action, step, _rewinds(now, first), now.history.listen_was_hidden(first), note
        )

    def _start_next(
        self, now: Situation, action: str, step: Step, undo: Events, hidden: bool, note: dict[str, Any] | None
    ) -> Move:
        request, state = take_next(step.state)
        note = (note or {}) | waiting_note(state)
        listen: dict[str, Any] = {"event": "action", "name": protocol.LISTEN, "hide_rule_turn": hidden}
        plan = _say(step) | {"replay": replays.order(request, now.history.sent_at(request.source))}
        if now.form and not self._answers(now.form, request, step):
            # As rejected, so that the form cannot take it. Rasa then leaves our action and its note unlogged.
            plan["after"] = [{"event": "action_execution_rejected", "name": now.form.name}]
            listen["metadata"] = {protocol.KEY: {"version": protocol.VERSION, **note}}
        plan["events"] = [*undo, *[_NO_FOLLOWUP] * bool(state.waiting or state.has_lapsed), listen]
        # `then` comes into play only in story tests, where no action runs.
        return Move(action, plan, note | {"then": {"action": protocol.LISTEN}})

    def _answers(self, form: Form, request: Request, step: Step) -> bool:
        """Whether a message that we have held back was meant for the form's question."""
        # Once we have spoken in between, a "yes" is no longer the form's.
        came_after_us = step.reply is not None and step.reply.kind == "new"
        is_awaited = form.slot.awaits(request.intent) and not came_after_us
        return is_awaited or "picked" in request.assessment or self._gives_value(form, request)

    def _gives_value(self, form: Form, request: Request) -> bool:
        """As "$20" does, and "open an account with $20" does not."""
        meant = [candidate["intent"] for candidate in request.assessment.get("candidates", ())[:1]]
        is_other = request.kind == "several" or (
            request.kind != "lost"
            and any(self._judge.can_offer(i) and not form.slot.awaits(i) for i in meant)
        )
        return form.slot.has_value_in(request.entities) and not is_other

    def _next_request(self, now: Situation, action: str) -> Move | None:
        history = now.history
        if (state := waiting_state(history)) == State():
            return None
        following, hidden = now.others().action, now.others().hidden
        if history.events[-1].type_name == "rewind":
            # A fallback has taken the message back. If it was one of several, the others still count.
            if not is_replay(now.message):
                return None
            following, hidden = protocol.LISTEN, history.listen_was_hidden(now.position)
        if following not in (protocol.LISTEN, *_RESTARTS):
            return None
        if following == protocol.LISTEN and (now.loop or self._is_mid_flow(now, action)):
            return None
        if not state.waiting or following in _RESTARTS:
            plan = {"say": {"text": self._phrases.request_again.format()}}
            then = {"action": following, "hidden": hidden, "events": [_UNDO]}
            return Move(protocol.NEXT, plan, waiting_note(State()) | {"from_queue": True, "then": then})
        return self._start_next(
            now, protocol.NEXT, Step("next", state), [_UNDO], hidden, {"from_queue": True}
        )

    def _is_mid_flow(self, now: Situation, action: str) -> bool:
        message = now.message
        # Neither a reminder nor a message that the bot failed to understand has moved the flow on.
        if is_external(message) or (
            message.intent_name == protocol.FALLBACK_INTENT and not is_replay(message)
        ):
            return True
        said = now.history.since_message("bot")
        return self._flows.awaits_answer(action, asked=bool(said) and asks_something(said[-1]))


def _may_start(now: Situation, step: Step) -> bool:
    """Whether it is the turn of the request that stands first after this step."""
    if step.state.waiting[0] not in waiting_state(now.history).waiting:
        return True
    # It has waited for another request, which is now given up. A form, or a flow that a new message has
    # failed to move on, is still ahead of it.
    return not now.form and (step.reply is not None or is_replay(now.message))


def _ask(step: Step) -> Move:
    asked = step.state.question
    assert asked is not None
    note = {"id": asked.id, "question": asked.question.to_dict(), "failures": step.state.failures}
    return Move(protocol.ASK, _say(step), note | {"then": {"action": protocol.LISTEN}})


def _say(step: Step) -> dict[str, Any]:
    buttons = {"buttons": list(step.buttons)} if step.buttons else {}
    return {"say": {"text": step.say, **buttons}} if step.say else {}


def _rewinds(now: Situation, first: int) -> Events:
    """Events that take back the latest message, and the one at `first` if that is another."""
    kept = [{**event.as_dict(), "timestamp": None} for event in now.history.outside_changes(first)]
    return [*[_REWIND] * len({first, now.position}), *kept]


def _forget(now: Situation, first: int, *, resume: bool = False) -> dict[str, Any]:
    """A move that goes on as if those turns had not been. With `resume`, an open form asks again."""
    listen = {"action": protocol.LISTEN, "hidden": now.history.listen_was_hidden(first)}
    if not (resume and now.form):
        return listen | {"events": _rewinds(now, first)}
    # Not the form itself: its validation would read an older message, which is now the latest, once more.
    then = listen | {"events": [_UNDO] * (now.form.prompt != now.form.name)}
    return {"action": now.form.prompt, "events": _rewinds(now, first), "note": {"then": then}}


def _check_server(now: Situation, action: str) -> Move | None:
    """A turn that ends in silence may be the builder's wish, so see whether an action of ours can run."""
    history = now.history
    is_silent = history.action_left_nothing and not history.since_message("bot")
    if not (is_silent and action in now.custom_actions and now.others().action == protocol.LISTEN):
        return None
    then = {"action": protocol.LISTEN, "hidden": now.others().hidden}
    return Move(protocol.NEXT, {"events": [_UNDO]}, {"then": then})


def _apologise(now: Situation, action: str, note: dict[str, Any]) -> Move:
    """The action server is down: say so, and take the turn back so that the user can try again."""
    if note.get("from_queue"):
        then: dict[str, Any] = {"action": protocol.LISTEN}
    elif action == now.loop:
        # Rasa has already merged this turn into the form's, so a rewind would take back the whole form.
        unchecked = [
            {"event": "slot", "name": e.key, "value": None} for e in now.history.since_message("slot")
        ]
        then = {"action": protocol.LISTEN, "events": [_UNDO, *unchecked]}
    elif note.get("outcome") == "new" and (asked := now.history.open_question()):
        then = _forget(now, asked.message)
    else:
        then = _forget(now, now.position)
    response = protocol.UNAVAILABLE if protocol.UNAVAILABLE in now.responses else protocol.DEFAULT_RESPONSE
    return Move(response, note={"failed": action, "then": then})
