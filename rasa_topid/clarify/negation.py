"""Notices a message that rules a request out, which a sentence encoder takes for the request itself."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from rasa_topid.encoder import tidy

_OPENING = re.compile(
    r"""
    \W{0,9} (?:(?:please|pls|actually|no|oh|wait|sorry|hi|hello|hey|ok|okay|well|but|and|just)\W{1,4}){0,4}
    (?:
        (?:i|we) \s (?:(?:really|definitely|certainly|just)\s)? (?:do\s?n[o']?t|did\s?n[o']?t)
            \s (?:(?:really|actually)\s)? (?:want|wanna|need|wish|intend|mean|ask)
      | (?:i'?m|i\sam|we're|we\sare) \s not \s (?:trying|looking|asking|going|planning|interested)
      | (?:i|we) (?:'d|\swould) \s (?:rather|prefer) (?:\syou)? \s (?:not|didn'?t)
      | (?:can|could|would|will) \s you (?:\splease)? \s not
      | (?:there(?:'s|\sis)\s)? no \s need
      | do\s?n[o']?t \s (?:want|wanna|need)
      # A report with its "I" left out is no command.
      | (?:do\s?n[o']?t|never) (?!\s(?:know|understand|see|have|think|like|remember|recall|recogni[sz]e|mind
            |care|worry|forget|let\sme\sforget|get\s(?:it|why|what|how|the|any)|got
            |had|made|seem|you|i|we|they|\w+[^e]ed)\b)
    )
    \s (?:(?:you|to|in|for|ever)\s){0,3} (?P<word>\w+)
    """,
    re.VERBOSE,
)
# "I don't want this card any more" asks for something to end.
_ENDING = re.compile(r"\bany\s?(?:more|longer)\b")
_NOUN_OPENERS = frozenset("a an the this that these those my our your it them any another".split())  # noqa: SIM905
_ANYWHERE = re.compile(
    r"""
    \b(?:do\s?n[o']?t | (?:must|should)\s?n[o']?t | not\sto | never | no\slonger
      | (?:i|we)\s(?:won't|will\snot))
    (?!\s(?:know|understand|see|seem|have|think|remember|recall|recogni[sz]e|mind|forget|let|get|got)\b)
    (?=((?:[\s,]{1,3}[\w']{1,30}){1,6}))
    """,
    re.VERBOSE,
)
_ASKED_FOR = re.compile(r"(?:^|\b(?:to|please|you|do i|can i) )(?=(\w{3,}))")
_NO_ACTIONS = frozenset("can could how what where when why who the please you want need get have".split())  # noqa: SIM905


class Refusals(TypedDict):
    """How a message can refuse an intent. "I don't want these emails" may be an example of `unsubscribe`."""

    openings: list[str] | None
    """The words that an opening refusal must name, or None if no example opens with one, so that any does."""
    actions: list[str]
    """Stems of the verbs by which the examples ask for it."""
    can_end: bool
    """Whether an example says "any more"."""


def rules_out(text: str) -> bool:
    """Whether the text opens by ruling a request out: "don't block my card", but not "I don't see it"."""
    return _ruled_out_word(_plain(text), can_end=True) is not None


def learn_refusals(examples: Sequence[str]) -> Refusals:
    texts = [_plain(text) for text in examples]
    refused = {word for text in texts if (word := _ruled_out_word(text, can_end=True))}
    plain = {word for text in texts if not rules_out(text) for word in re.findall(r"\w+", text)}
    verbs = Counter(verb for text in texts for verb in set(_ASKED_FOR.findall(text)) - _NO_ACTIONS)
    stems = [verb.removesuffix("e") for verb, count in verbs.items() if count >= len(texts) / 6]
    return Refusals(
        openings=sorted(plain - refused - _NOUN_OPENERS) if refused else None,
        actions=sorted(stem for stem in stems if not any(_negates(text, [stem]) for text in texts)),
        can_end=any(map(_ENDING.search, texts)),
    )


def refuses(text: str, refusals: Refusals) -> bool:
    """Whether the text opens by ruling the intent out, or anywhere rules out one of its actions."""
    text = _plain(text)
    word = _ruled_out_word(text, can_end=refusals["can_end"])
    is_opening = word is not None and (refusals["openings"] is None or word in refusals["openings"])
    return is_opening or _negates(text, refusals["actions"])


def _plain(text: str) -> str:
    return " ".join(tidy(text).lower().split())


def _negates(text: str, stems: Sequence[str]) -> bool:
    words = (word for after in _ANYWHERE.findall(text) for word in re.findall(r"\w+", after))
    return any(word.startswith(tuple(stems)) for word in words)


def _ruled_out_word(text: str, *, can_end: bool) -> str | None:
    match = _OPENING.match(text)
    if not match or (can_end and match["word"] in _NOUN_OPENERS and _ENDING.search(text[:300])):
        return None
    return match["word"]
