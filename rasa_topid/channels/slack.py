"""Rasa's Slack connector, made to serve each message once, follow threads, and treat text as text."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from rasa.core.channels import slack
from rasa.core.channels.channel import OutputChannel, UserMessage
from rasa.shared.core.trackers import DialogueStateTracker
from sanic import Blueprint, response
from sanic.request import Request

from rasa_topid import slack_text
from rasa_topid._dialogue.history import asks_something
from rasa_topid.channels.slack_output import SlackOutput

Handler = Callable[[UserMessage], Awaitable[Any]]


class SlackInput(slack.SlackInput):
    """A user's direct messages are one conversation, and so is each of their threads in a channel."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.use_threads = True
        # Why Slack retries does not say whether the first try was served. The conversation does.
        self.errors_ignore_retry = ()

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        routes = super().blueprint(on_new_message)
        routes.on_request(_drop_charset)
        return routes

    def get_output_channel(self, channel: str | None = None, thread_id: str | None = None) -> OutputChannel:
        return SlackOutput(self.slack_token, channel or self.slack_channel, thread_id, self.proxy)

    def get_metadata(self, request: Request) -> dict[str, Any]:
        metadata = super().get_metadata(request)
        if _is_direct(metadata["out_channel"]):
            message = _event(request) or json.loads(request.form["payload"][0]).get("message", {})
            metadata["thread_id"] = message.get("thread_ts")
        return metadata

    def _get_conversation_id(
        self, sender_id: str | None, channel_id: str | None, thread_id: str | None
    ) -> str | None:
        return sender_id if _is_direct(channel_id) else f"{sender_id}_{channel_id}_{thread_id}"

    def _is_supported_channel(self, slack_event: dict[str, Any], metadata: dict[str, Any]) -> bool:
        return True  # `process_message` decides, as it can see the conversation

    @staticmethod
    def _sanitize_user_message(text: str, uids_to_remove: list[str] | None) -> str:
        # Rasa's own deletes all between a bare link and the next labelled one.
        return slack_text.plain_text(slack_text.without_mentions(text, uids_to_remove or []))

    async def process_message(
        self,
        request: Request,
        on_new_message: Handler,
        text: str,
        sender_id: str | None,
        metadata: dict[str, Any] | None,
    ) -> Any:
        agent, event, bots = request.app.ctx.agent, _event(request), (metadata or {})["users"]
        # Only an edit can come again in a later session.
        store = agent.tracker_store
        retrieve = store.retrieve_full_tracker if "edited" in event else store.retrieve

        async def serve(message: UserMessage) -> None:
            async with agent.lock_store.lock(f"slack:{sender_id}"):
                if event:  # and not a click, which Slack sends once
                    message.message_id = f"{event['channel']}-{event['ts']}"
                    tracker = await retrieve(sender_id)
                    if _has_served(tracker, message) or not self._is_for_us(event, bots, tracker):
                        return
                await on_new_message(message)
                # The turn is saved by now. The next one waits, so that its posts come after these.
                await message.output_channel.flush()

        if event and not self._may_be_for_us(event, bots):
            return response.text("")
        return await super().process_message(request, serve, text, sender_id, metadata)

    def _may_be_for_us(self, event: dict[str, Any], bots: list[str]) -> bool:
        """Whether the message is worth a look at its conversation."""
        if event["type"] == "app_mention" or _is_direct(event["channel"]):
            return True
        # A mention in a channel comes twice. Its `app_mention` is the one that is served.
        is_in_thread = "thread_ts" in event and not slack_text.mentions(event["text"], bots)
        return is_in_thread or event["channel"] == self.slack_channel

    def _is_for_us(
        self, event: dict[str, Any], bots: list[str], tracker: DialogueStateTracker | None
    ) -> bool:
        if _is_direct(event["channel"]):
            return True
        words = slack_text.own_words(event["text"])
        # A bare "@Sam" answers a form's "Who?".
        is_a_name = bool(tracker and tracker.active_loop) and slack_text.is_only_mentions(words)
        if not words or (slack_text.is_for_a_colleague(words, bots) and not is_a_name):
            return False
        is_called = slack_text.mentions(words, bots) or event["channel"] == self.slack_channel
        return is_called or _awaits_answer(tracker)


def _drop_charset(request: Request) -> None:
    """Rasa ignores a request whose content type has one, as a proxy may add."""
    request.headers["content-type"] = request.content_type.partition(";")[0].strip()


def _event(request: Request) -> dict[str, Any]:
    """Empty for a click."""
    return dict(request.json.get("event", {})) if request.content_type == "application/json" else {}


def _is_direct(channel: str | None) -> bool:
    return str(channel).startswith("D")


def _awaits_answer(tracker: DialogueStateTracker | None) -> bool:
    return tracker is not None and bool(tracker.active_loop or asks_something(tracker.latest_bot_utterance))


def _has_served(tracker: DialogueStateTracker | None, message: UserMessage) -> bool:
    events = tracker.events if tracker else ()
    return any(event.type_name == "user" and event.message_id == message.message_id for event in events)
