"""The requests that wait for the current flow to end, read from the latest action that noted them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rasa_topid import protocol
from rasa_topid._dialogue import replays
from rasa_topid._dialogue.history import Event, History, is_replay, note_of, request_of
from rasa_topid.conversation import State
from rasa_topid.request import Request

NONE_WAITING = "none_waiting"
"""Marks the assessment of a message that came while no request waited. The search for them can end there."""
_LEAVE_FORM = "action_deactivate_loop"


def waiting_state(history: History) -> State:
    """A state with only `waiting` and `has_lapsed` filled in."""
    failed = False
    for position, event in history.back():
        if note := note_of(event):
            # A request that could not be started is not tried again: the user was asked to repeat it.
            if "queue" in note and (not failed or note.get("from_queue")):
                return _after(note, position, history)
            failed = "failed" in note
        elif (
            event.type_name == "user"
            and NONE_WAITING in protocol.ours(event.parse_data)
            and not is_replay(event)
        ):
            break
    return State()


def waiting_note(state: State) -> dict[str, Any]:
    return {"queue": [replays.stored(request) for request in state.waiting], "lapsed": state.has_lapsed}


def _after(note: dict[str, Any], position: int, history: History) -> State:
    has_lapsed = bool(note.get("lapsed"))
    if not note["queue"]:
        return State(has_lapsed=has_lapsed)
    events = history.events[position:]
    in_hand = {_intent(event) for event in events if event.type_name == "user" and is_replay(event)}
    repeated = _bare_intents(events) - in_hand - {protocol.FALLBACK_INTENT, None}
    found = [replays.restored(replay, history) for replay in note["queue"]]
    left = tuple(request for request in found if request and request.intent not in repeated)
    # Once their moment has passed, to serve them would take the user by surprise.
    if any(map(_cuts_off, events)):
        return State(has_lapsed=has_lapsed or bool(left))
    # A user who leaves one transfer's form may not want the second transfer either.
    if any(event.type_name == "action" and event.action_name == _LEAVE_FORM for event in events):
        left = tuple(_in_doubt(request) if request.intent in in_hand else request for request in left)
    return State(waiting=left, has_lapsed=has_lapsed or None in found)


def _cuts_off(event: Event) -> bool:
    """After a handoff or a forced listen, Rasa asks no policy whether something is still to be done."""
    return event.type_name == "pause" or (
        event.type_name == "followup" and event.action_name == protocol.LISTEN
    )


def _bare_intents(events: Sequence[Event]) -> set[str | None]:
    """What the user has since asked for. A message with a value in it may be an answer instead."""
    return {
        _intent(event)
        for event, following in pairwise(events)
        if event.type_name == "user" and not event.entities and following.type_name != "slot"
    }


def _intent(message: Event) -> str | None:
    return request_of(message).intent or message.intent_name


def _in_doubt(request: Request) -> Request:
    return replace(request, assessment=request.assessment | {"in_doubt": True})
