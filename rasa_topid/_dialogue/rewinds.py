"""Keeps the rewinds that we leave in a conversation from slowing it down.

Rasa copies a tracker for every action by applying each event again, and a rewind replays all events before
it. So a copy costs the number of events times the number of rewinds. But a rewind also resets the tracker,
so only the last one has any effect, and the events before it need only be listed.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rasa.shared.core.events import ActionReverted, Event, UserUtteranceReverted
from rasa.shared.core.trackers import DialogueStateTracker


def apply_events(tracker: DialogueStateTracker, events: Iterable[Event]) -> DialogueStateTracker:
    """Does to a new tracker what `update` with each event would."""
    events = list(events)
    reverts = (
        i
        for i in reversed(range(len(events)))
        if isinstance(events[i], ActionReverted | UserUtteranceReverted)
    )
    last = next(reverts, 0)
    tracker.events.extend(events[:last])
    for event in events[last:]:
        tracker.update(event)
    return tracker


@cache
def speed_up_trackers() -> None:
    """Rasa has no setting for the tracker's class, so this replaces two of its methods, once a process."""
    from_events = DialogueStateTracker.from_events.__func__

    def quick_copy(self: DialogueStateTracker) -> DialogueStateTracker:
        return apply_events(self.init_copy(), self.events)

    def quick_from_events(cls: type, sender_id: str, evts: list[Event], *args: Any, **kwargs: Any) -> Any:
        # A subclass for training keeps a cache of its own in `update`.
        if cls is not DialogueStateTracker:
            return from_events(cls, sender_id, evts, *args, **kwargs)
        return apply_events(from_events(cls, sender_id, [], *args, **kwargs), evts)

    DialogueStateTracker.copy = quick_copy
    DialogueStateTracker.from_events = classmethod(quick_from_events)
