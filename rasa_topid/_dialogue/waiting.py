"""The requests that wait for the current flow to end, read from the latest action that noted them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rasa_topid import protocol
from rasa_topid._dialogue import replays
from rasa_topid._dialogue.history import Event, History, is_replay, note_of, request_of
from rasa_topid.conversation import State

NONE_WAITING = "none_waiting"
"""Marks the assessment of a message that came while no request waited. The search for them can end there."""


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
    repeated = _repeated_intents(events)
    found = [replays.restored(replay, history) for replay in note["queue"]]
    left = tuple(request for request in found if request and request.intent not in repeated)
    # Once their moment has passed, to serve them would take the user by surprise.
    if any(map(_cuts_off, events)):
        return State(has_lapsed=has_lapsed or bool(left))
    return State(waiting=left, has_lapsed=has_lapsed or None in found)


def _cuts_off(event: Event) -> bool:
    """After a handoff or a forced listen, Rasa asks no policy whether something is still to be done."""
    return event.type_name == "pause" or (
        event.type_name == "followup" and event.action_name == protocol.LISTEN
    )


def _repeated_intents(events: Sequence[Event]) -> set[str | None]:
    """What the user has since asked for once more. A message with a value in it may be an answer instead."""
    bare, in_hand = set(), {protocol.FALLBACK_INTENT, None}
    for event, following in pairwise(events):
        if event.type_name != "user":
            continue
        intent = request_of(event).intent or event.intent_name
        if is_replay(event):
            in_hand.add(intent)
        elif not event.entities and following.type_name != "slot":
            bare.add(intent)
    return bare - in_hand
