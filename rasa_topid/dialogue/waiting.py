"""The requests that wait for the current flow to end, read from the latest action that noted them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rasa_topid import protocol
from rasa_topid.dialogue.history import Event, History, note_of
from rasa_topid.dialogue.replays import Replay


@dataclass(frozen=True)
class Waiting:
    queue: list[Replay] = field(default_factory=list)
    has_lapsed: bool = False
    """There were requests, but their moment has passed: to serve them now would take the user by surprise."""

    @classmethod
    def of(cls, history: History) -> "Waiting":
        failed = False
        for position, event in history.back():
            if note := note_of(event):
                # A request that could not be started is not tried again: the user was asked to repeat it.
                if "queue" in note and (not failed or note.get("from_queue")):
                    return cls._after(note["queue"], history.events[position:]) if note["queue"] else cls()
                failed = "failed" in note
        return cls()

    @classmethod
    def _after(cls, queue: Sequence[Replay], events: Sequence[Event]) -> "Waiting":
        repeated = _repeated_intents(events)
        left = [
            replay for replay in queue if _full_name(replay["parse_data"].get("intent", {})) not in repeated
        ]
        return cls([], has_lapsed=bool(left)) if any(map(_cuts_off, events)) else cls(left)


def _cuts_off(event: Event) -> bool:
    """After a handoff or a forced listen, Rasa asks no policy whether something is still to be done."""
    return event.type_name == "pause" or (
        event.type_name == "followup" and event.action_name == protocol.LISTEN
    )


def _repeated_intents(events: Sequence[Event]) -> set[str | None]:
    """What the user has since asked for once more. A message with a value in it may be an answer instead."""
    bare, in_hand = set(), {protocol.FALLBACK_INTENT, None}
    for event, following in pairwise(events):
        if event.type_name == "user" and protocol.ours(event.parse_data).get("replay"):
            in_hand.add(_full_name(event.intent))
        elif event.type_name == "user" and not event.entities and following.type_name != "slot":
            bare.add(_full_name(event.intent))
    return bare - in_hand


def _full_name(intent: dict[str, str]) -> str | None:
    return intent.get("full_retrieval_intent_name") or intent.get("name")
