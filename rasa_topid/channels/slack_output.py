"""Posts to Slack in such a way that no failure of a post costs the turn.

Rasa saves a conversation only after its posts. If one raised, the flow would have run and left no trace,
and the user's next message would run it again.
"""

import asyncio
import logging
from http import HTTPStatus
from typing import Any
from xml.sax.saxutils import escape

import aiohttp
from rasa.core.channels import slack
from slack_sdk.errors import SlackApiError

logger = logging.getLogger(__name__)

RETRY_SECONDS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
"""The pause before each further try, unless Slack names its own."""
_PATIENCE_SECONDS = 1.0
"""A turn waits this long for a post, then goes on without it, so that it is saved before its lock expires."""
_TRANSIENT_ERRORS = (
    "fatal_error",
    "internal_error",
    "rate_limited",
    "ratelimited",
    "request_timeout",
    "service_unavailable",
)
_AS_TEXT = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
# The event loop keeps only weak references to tasks.
_unfinished: set[asyncio.Task[None]] = set()


class SlackOutput(slack.SlackBot):
    """Posts text that Slack shows as written. A `custom` response goes out as it is, formatting and all."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._latest: asyncio.Task[None] | None = None

    async def send_response(self, recipient_id: str, message: dict[str, Any]) -> None:
        earlier = self._latest
        self._latest = asyncio.create_task(self._send_after(earlier, recipient_id, message))
        _unfinished.add(self._latest)
        self._latest.add_done_callback(_unfinished.discard)
        if earlier is None or earlier.done():
            await asyncio.wait([self._latest], timeout=_PATIENCE_SECONDS)

    async def flush(self) -> None:
        """Wait until each response has been posted or given up."""
        if self._latest:
            await self._latest

    async def send_custom_json(self, recipient_id: str, json_message: dict[str, Any], **kwargs: Any) -> None:
        await self._post({"channel": self.slack_channel or recipient_id, **json_message})

    async def _post_message(self, channel: str, **post: Any) -> None:
        # Blocks need no escaping: Rasa's are plain_text.
        text = {"text": escape(post["text"])} if post.get("text") else {}
        await self._post({"channel": channel} | post | text | _AS_TEXT)

    async def _send_after(
        self, earlier: asyncio.Task[None] | None, recipient_id: str, message: dict[str, Any]
    ) -> None:
        if earlier:
            await earlier
        try:
            await super().send_response(recipient_id, message)
        except Exception:
            logger.exception("A response to %s could not be posted to Slack. Its turn stands.", recipient_id)

    async def _post(self, post: dict[str, Any]) -> None:
        for pause in RETRY_SECONDS:
            try:
                await super()._post_message(**post)
                return
            except SlackApiError as error:
                if not _is_transient(error.response):
                    raise
                await asyncio.sleep(float(error.response.headers.get("Retry-After", pause)))
            except (aiohttp.ClientError, asyncio.TimeoutError):
                await asyncio.sleep(pause)
        await super()._post_message(**post)


def _is_transient(response: Any) -> bool:
    # For a body that is not JSON, as a gateway's error page is, the SDK hands over aiohttp's own response.
    if isinstance(response, aiohttp.ClientResponse):
        return True
    is_busy = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
    is_down = response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR
    return is_busy or is_down or response.get("error") in _TRANSIENT_ERRORS
