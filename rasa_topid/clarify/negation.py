"""Notices a message that rules a request out, which a sentence encoder takes for the request itself."""

import re
from collections.abc import Iterable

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
            |care|worry|forget|let\sme\sforget|get|got|had|made|seem|you|i|we|they|\w+[^e]ed)\b)
    )
    \s (?:(?:you|to|in|for|ever)\s){0,3} (?P<word>\w+)
    """,
    re.VERBOSE,
)
# "I don't want this card any more" asks for something to end.
_ENDING = re.compile(r"\bany\s?(?:more|longer)\b")
_NOUN_OPENERS = frozenset("a an the this that these those my our your it them any another".split())  # noqa: SIM905


def rules_out(text: str) -> bool:
    """Whether the text opens by ruling a request out: "don't block my card", but not "I don't see it"."""
    return _ruled_out_word(text) is not None


def ruled_out_words(text: str) -> list[str]:
    """The first word of what each clause rules out: "block" for "I found it, so don't block it"."""
    clauses = (
        re.split(r"[.,;:!?\n]|\b(?:so|but|and)\b", text) if re.search("n'?t|no|never", text, re.I) else []
    )
    return [word for clause in clauses if (word := _ruled_out_word(clause))]


def refusable_words(examples: Iterable[str]) -> list[str] | None:
    """The words by which a message can still refuse an intent, or None if no example is worded as a refusal.

    "I don't want these emails" may be an example of `unsubscribe`, but "don't unsubscribe me" is not.
    """
    texts = list(examples)
    refused = {word for text in texts if (word := _ruled_out_word(text))}
    if not refused:
        return None
    plain = {word for text in texts if not rules_out(text) for word in re.findall(r"\w+", text.lower())}
    return sorted(plain - refused - _NOUN_OPENERS)


def refuses(text: str, refusable: list[str] | None) -> bool:
    """Whether the text rules out an intent that has these `refusable_words`."""
    word = _ruled_out_word(text)
    return word is not None and (refusable is None or word in refusable)


def _ruled_out_word(text: str) -> str | None:
    opening = " ".join(tidy(text[:300]).lower().split())
    match = _OPENING.match(opening)
    if not match or (match["word"] in _NOUN_OPENERS and _ENDING.search(opening)):
        return None
    return match["word"]
