"""Rasa's Slack connector, made to serve each message once, follow threads, and treat text as text."""

import json
from collections.abc import Awaitable, Callable
from typing import Any
from xml.sax.saxutils import escape

from rasa.core.channels import slack
from rasa.core.channels.channel import OutputChannel, UserMessage
from rasa.shared.core.trackers import DialogueStateTracker
from sanic import Blueprint
from sanic.request import Request
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler

from rasa_topid.channels.slack_text import plain_text
from rasa_topid.dialogue.history import asks_something

Handler = Callable[[UserMessage], Awaitable[Any]]
_AS_TEXT = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}


class SlackOutput(slack.SlackBot):
    """Posts text that Slack shows as written. A `custom` response goes out as it is, formatting and all."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # A refused post would end the turn, and none of it would be saved.
        self.client.retry_handlers.append(AsyncRateLimitErrorRetryHandler(max_retry_count=2))

    async def _post_message(self, channel: str, **post: Any) -> None:
        # Blocks need no escaping: Rasa's are plain_text.
        text = {"text": escape(post["text"])} if post.get("text") else {}
        await super()._post_message(channel, **(post | text | _AS_TEXT))

    async def send_custom_json(self, recipient_id: str, json_message: dict[str, Any], **kwargs: Any) -> None:
        await super()._post_message(**{"channel": self.slack_channel or recipient_id, **json_message})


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

    async def process_message(
        self,
        request: Request,
        on_new_message: Handler,
        text: str,
        sender_id: str | None,
        metadata: dict[str, Any] | None,
    ) -> Any:
        if not (event := _event(request)):  # a click, which Slack sends once
            return await super().process_message(request, on_new_message, text, sender_id, metadata)
        agent = request.app.ctx.agent
        is_addressed = slack.SlackInput._is_supported_channel(self, request.json, metadata or {})
        is_mention = any(f"<@{bot}>" in event["text"] for bot in (metadata or {})["users"])
        # Only an edit can come again in a later session.
        store = agent.tracker_store
        retrieve = store.retrieve_full_tracker if "edited" in event else store.retrieve

        async def serve_once(message: UserMessage) -> None:
            # A mention in a channel comes twice. Its `app_mention` is the one that is served.
            if not is_addressed and (is_mention or "thread_ts" not in event):
                return
            message.message_id = f"{event['channel']}-{event['ts']}"
            async with agent.lock_store.lock(f"slack:{sender_id}"):
                tracker = await retrieve(sender_id)
                if (is_addressed or _awaits_answer(tracker)) and not _has_served(tracker, message):
                    await on_new_message(message)

        return await super().process_message(request, serve_once, plain_text(text), sender_id, metadata)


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
