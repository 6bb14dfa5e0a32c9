"""The names under which NLU, the policy and the actions talk. The actions import this: keep it bare."""

import re
from collections.abc import Mapping
from typing import Any

ASK = "action_clarify_ask"
RESOLVE = "action_clarify_resolve"
STALE = "action_clarify_stale"
NEXT = "action_clarify_next"
NAME_UNMET = "action_name_unmet_request"
ACTION_NAMES = (ASK, RESOLVE, STALE, NEXT, NAME_UNMET)

UNAVAILABLE = "utter_clarify_unavailable"
"""A domain response: only those can be spoken while the action server is down."""
DEFAULT_RESPONSE = "utter_default"
FALLBACK_INTENT = "nlu_fallback"
LISTEN = "action_listen"

KEY = "clarification"
"""Where our data stands, in parse data and in an action's metadata."""
PLAN = "clarification_plan"
"""Where the policy leaves an action its orders, in the metadata of an empty entities event."""
VERSION = 1
"""The format of all that we leave in a conversation."""

MAX_MESSAGE = 10_000
"""Characters. Rasa parses on its event loop, so a longer message would keep other users waiting."""

HANDOFF = "handoff"
"""The `source` of the question that offers a person."""

EXIT = "none"
_PAYLOAD = re.compile(r"\s*\(?clarify:(?P<question>[^\s:]*):(?P<option>[^\s)]*)\)?\s*")


def payload(question_id: str, option: int | str) -> str:
    """A button's payload: short enough for Telegram, and free of the parentheses that `rasa shell` reads."""
    return f"clarify:{question_id}:{option}"


def read_click(text: str) -> tuple[str, str] | None:
    """The question's id and the option, if the text is one of our payloads."""
    match = _PAYLOAD.fullmatch(text)
    return (match["question"], match["option"]) if match else None


def ours(data: Mapping[str, Any] | None) -> dict[str, Any]:
    """What we left in a message's parse data or an action's metadata."""
    found: dict[str, Any] = (data or {}).get(KEY) or {}
    return found
