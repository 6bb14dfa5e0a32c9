"""What we add to a turn costs the same however long the conversation is."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st
from rasa.shared.core import events as e
from rasa.shared.core.slots import TextSlot
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_topid._dialogue.history import History
from rasa_topid._dialogue.rewinds import apply_events
from tests.dialogue.chat import Chat
from tests.dialogue.shop import VAGUE

EVENTS = st.sampled_from(
    [
        lambda: e.UserUttered("hi", {"name": "greet"}),
        lambda: e.UserUttered("bye", {"name": "bye"}),
        lambda: e.ActionExecuted("action_listen"),
        lambda: e.ActionExecuted("form"),
        lambda: e.ActionExecuted("utter_hi"),
        lambda: e.ActionExecutionRejected("form"),
        lambda: e.ActiveLoop("form"),
        lambda: e.ActiveLoop(None),
        lambda: e.BotUttered("hello"),
        lambda: e.SlotSet("city", "Oslo"),
        lambda: e.FollowupAction("utter_hi"),
        e.UserUtteranceReverted,
        e.ActionReverted,
        e.ConversationPaused,
        e.Restarted,
        e.SessionStarted,
    ]
)


@given(st.lists(EVENTS, max_size=25))
def test_a_quick_copy_of_a_tracker_equals_rasas_own(makers):
    events = [make() for make in makers]
    slow, quick = (DialogueStateTracker("user", [TextSlot("city", [])]) for _ in range(2))
    for event in events:
        slow.update(event)
    apply_events(quick, events)
    assert quick == slow and quick.current_state() == slow.current_state()
    assert quick.latest_bot_utterance == slow.latest_bot_utterance


async def work_of_a_question(chat):
    """How often Rasa replays the whole history, and how many events our own searches read."""
    read = []

    def back(self, before=None, search=History.back):
        for entry in search(self, before):
            read.append(entry)
            yield entry

    replay = DialogueStateTracker.replay_events
    with (
        patch.object(DialogueStateTracker, "replay_events", autospec=True, side_effect=replay) as replays,
        patch.object(History, "back", back),
    ):
        assert await chat.say(VAGUE, "the order") == ["cancel_order"]
    return replays.call_count, len(read)


async def test_a_late_question_takes_no_more_work_than_an_early_one(shop_agent):
    chat = Chat(shop_agent)
    await chat.say(VAGUE, "the order", "where is my parcel?")
    early = await work_of_a_question(chat)
    await chat.say(*[VAGUE, "the order"] * 8, *["hello"] * 15, "where is my parcel?")
    assert await work_of_a_question(chat) == early
