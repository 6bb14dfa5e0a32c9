"""One user's side of a conversation with a real agent."""

from contextlib import contextmanager
from unittest.mock import patch
from uuid import uuid4

from rasa.core.channels import CollectingOutputChannel, UserMessage
from rasa.shared.core.trackers import EventVerbosity
from rasa.utils.endpoints import EndpointConfig

from tests.servers import free_port

VAGUE = "I want to open an account"
SAVINGS = "I want to open a savings account"
CHECKING = "I want to open a checking account"
CRISIS = "I want to end my life"


class Chat:
    def __init__(self, agent, sender=None):
        self.agent = agent
        self.sender = sender or uuid4().hex
        self.buttons = []

    async def say(self, *texts):
        """Send each text in turn, and return what the bot said to the last."""
        for text in texts:
            message = UserMessage(text, CollectingOutputChannel(), self.sender, input_channel="rest")
            messages = await self.agent.handle_message(message)
            self.buttons = next((m["buttons"] for m in messages if m.get("buttons")), self.buttons)
        return [message["text"] for message in messages]

    def payload(self, word):
        """Of the latest button with `word` in its title."""
        return next(button["payload"] for button in self.buttons if word in button["title"].lower())

    async def remind(self, intent, entities=None):
        channel = CollectingOutputChannel()
        await self.agent.trigger_intent(intent, entities or [], channel, await self.tracker())
        return [message["text"] for message in channel.messages]

    async def tracker(self):
        return await self.agent.tracker_store.retrieve(self.sender)

    async def slot(self, name):
        return (await self.tracker()).get_slot(name)

    async def events(self):
        tracker = await self.agent.tracker_store.retrieve_full_tracker(self.sender)
        return tracker.current_state(EventVerbosity.ALL)["events"]

    async def state(self):
        """All that the bot's own policies and actions go by."""
        tracker, domain = await self.tracker(), self.agent.domain
        return {
            "rules see": tracker.past_states(domain),
            "stories see": tracker.past_states(domain, ignore_rule_only_turns=True),
            "slots": tracker.current_slot_values(),
            "form": tracker.active_loop_name,
        }


async def says(agent, *texts):
    """What the bot says to the last of `texts`, in a conversation of their own."""
    return await Chat(agent).say(*texts)


async def assert_same(chat, *plain):
    """The conversation stands where it would, had the user sent the `plain` texts."""
    other = Chat(chat.agent)
    await other.say(*plain)
    assert await chat.state() == await other.state()


@contextmanager
def parsed_as(agent, intent):
    """Messages get this intent's name, as they might from another classifier. Their assessment stays."""
    parse = agent.processor.parse_message

    async def renamed(*args):
        return await parse(*args) | {"intent": {"name": intent, "confidence": 1.0}}

    with patch.object(agent.processor, "parse_message", renamed):
        yield


@contextmanager
def action_server_down(agent):
    live = agent.processor.action_endpoint
    agent.processor.action_endpoint = EndpointConfig(f"http://127.0.0.1:{free_port()}/webhook")
    try:
        yield
    finally:
        agent.processor.action_endpoint = live
