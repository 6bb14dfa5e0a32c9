"""Reads a typed pick of one of the bot's own buttons: its title, or "the second one"."""

from collections.abc import Sequence
from typing import Any

from rasa_topid import protocol
from rasa_topid.exact_replies import is_same_text
from rasa_topid.message import Message
from rasa_topid.questions.wording import Wording
from rasa_topid.replies import read_position


def picked_payload(message: Message, buttons: Sequence[dict[str, Any]], wording: Wording) -> str | None:
    titles = [str(button.get("title") or "") for button in buttons]
    payloads = [str(button.get("payload") or "") for button in buttons]
    # A reply to our own question is the policy's to read.
    if not buttons or any(map(protocol.read_click, payloads)):
        return None
    named = [place for place, title in enumerate(titles) if is_same_text(message.text, title)]
    if len(named) == 1:
        return payloads[named[0]] or None
    # Under buttons for "1 night" and "3 nights", a bare "2" is a number of nights.
    if len(message.text.split()) == 1 and any(map(str.isdigit, "".join(titles))):
        return None
    place = read_position(message, len(buttons), wording)
    return None if place is None else payloads[place] or None


def sent_intents(buttons: Sequence[dict[str, Any]]) -> list[str]:
    payloads = (str(button.get("payload")) for button in buttons)
    return [payload[1:].partition("{")[0].strip() for payload in payloads if payload.startswith("/")]
