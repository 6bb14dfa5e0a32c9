"""Tells the customer which of their requests the bot cannot serve."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rasa_topid import english
from rasa_topid.questions.wording import Wording

if TYPE_CHECKING:
    from rasa_topid.judge import Verdict
    from rasa_topid.message import Message
    from rasa_topid.open_intents.model import OpenIntent
    from rasa_topid.questions.question import Question

_MOST_NAMED = 3
_LEAST_CONFIDENCE = 0.3
"""To name no request is better than to name one that was not made."""
# Plain words only: no mention, link, markup or long number is ever echoed.
_WORD = r"(?:[^\W\d_]|\d(?!\d{3}))(?:[^\W\d_]|\d(?!\d{3})|['-](?=[^\W_])){0,29}"
_PLAIN = re.compile(rf"{_WORD}(?: {_WORD}){{0,5}}")
_BEFORE = re.compile(r"\b(a|an|another|the|my|our|your|some|this|that|these|those) ((?:[a-z-]+ ){0,2})$")
_ADDRESS_GOES_ON = re.compile(r"[@|>]|[:.][\w/]")
_PRIVATE = re.compile(r"^(?:\w+sel(?:f|ves)|me|you|him|her|us|them)$|[a-z]{3}\d|\bpass(?:word|code) \w")
_TURNED = {"my": "your", "our": "your", "your": "my", "me": "you", "us": "you"}
_VERB_PREPOSITIONS = english.PARTICLES | english.words("for to with from about into")
_WISHES = english.words("want wants wanted need needs needed like")
_FOR_THE_CUSTOMER = {"tell": "with", "give": "get", "show": "see", "send": "get"}


def refusal(verdict: "Verdict", wording: Wording, *, is_part: bool = False) -> str:
    if verdict.reason in ("crisis", "crime", "no_request", "ruled_out"):
        return str(getattr(wording.phrases, verdict.reason).format())
    return name_unmet(verdict.unmet, wording, text=verdict.clause.message.text, part=is_part)


def after_neither(message: "Message", question: "Question", wording: Wording) -> str:
    return wording.phrases.rephrase.format()


def name_unmet(
    intents: Sequence["OpenIntent"], wording: Wording, *, text: str = "", part: bool = False
) -> str:
    """ "I can't help you reserve a seat or request a special meal yet."

    `text` is the message that the intents were found in, which supplies their articles. `part` is for a
    message of which the rest will be served.
    """
    phrases = wording.phrases
    named, unnamed = ("unmet_part", "unmet_part_unnamed") if part else ("unmet", "unmet_unnamed")
    likely = (intent for intent in intents if intent.confidence >= _LEAST_CONFIDENCE)
    requests = list(dict.fromkeys(filter(None, (_request(intent, text) for intent in likely))))
    # A builder who translated the plain phrase alone must not get an English one.
    is_unwanted = unnamed in phrases.__fields_set__ and named not in phrases.__fields_set__
    if not requests or is_unwanted:
        return str(getattr(phrases, unnamed).format())
    return str(getattr(phrases, named).format(requests=phrases.one_of(requests[:_MOST_NAMED])))


def _request(intent: "OpenIntent", text: str) -> str | None:
    action, thing = (
        " ".join(words.replace("’", "'").split()) for words in (intent.action.lower(), intent.object)
    )
    if not (_PLAIN.fullmatch(action) and _PLAIN.fullmatch(thing)) or _is_in_an_address(intent, text):
        return None
    if text.isupper():
        thing = thing.lower()
    between = text[intent.action_span[1] : intent.object_span[0]].lower().split()
    # "Sign me up for yoga" and "remind me to call" do not survive being cut down to two words.
    is_indirect = between[:1] in (["me"], ["us"]) and not {"to", "up", "that", "about"}.isdisjoint(between)
    if is_indirect or _PRIVATE.search(thing.lower()):
        return None
    verb, *particles = action.split()
    if between[:1] in (["me"], ["us"]):
        verb = _FOR_THE_CUSTOMER.get(verb, verb)
    elif between and between[0] in _VERB_PREPOSITIONS and len(between) <= 3:
        particles.append(between[0])
    lead = text[max(intent.action_span[0] - 30, 0) : intent.action_span[0]].lower().split()
    if verb in _WISHES:
        verb = "get"
    elif not (lead and lead[-1] in ("to", "please")):
        verb = _base_form(verb)
    words = [verb, *particles, *_determiner(thing, text[: intent.object_span[0]].lower()), *thing.split()]
    return " ".join(_TURNED.get(word.lower(), word) for word in words)


def _is_in_an_address(intent: "OpenIntent", text: str) -> bool:
    start, end = intent.object_span
    return text[:start].endswith(tuple("<@/|")) or bool(_ADDRESS_GOES_ON.match(text, end))


def _base_form(verb: str) -> str:
    if not verb.endswith(("ing", "ed", "s")):
        return verb
    # Slow to load, and few requests need it.
    from rasa_topid.lexicon import readings

    return readings(verb).get("VERB", verb)


def _determiner(thing: str, before: str) -> list[str]:
    first, head = thing.split()[0].lower(), thing.split()[-1].lower()
    if first in english.CLOSED_CLASSES or first[0].isdigit():
        return []
    match = _BEFORE.search(before[-80:])
    if match and not any(word in english.CLOSED_CLASSES for word in match[2].split()):
        return [english.indefinite_article(thing) if match[1] in ("a", "an") else match[1]]
    is_plural = head.endswith("s") and not head.endswith(("ss", "us"))
    is_name = thing[0].isupper()
    return [] if is_plural or is_name or english.is_mass(head) else [english.indefinite_article(thing)]
