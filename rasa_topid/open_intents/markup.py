"""Open intents in Rasa's entity markup: `[reserve](action) a [seat](object)`."""

import json
import re
from itertools import groupby
from typing import Any, NamedTuple

from rasa_topid.options import suggestion

Row = dict[str, Any]
"""`text` and `intents`, each with `action_span` and `object_span`; perhaps a `source`."""

_ROLES = ["action", "object"]
_MARK = re.compile(r"\[([^\[\]]*)\](?:\(([^()\[\]]*)\)|(\{[^{}\[\]]*\}))")
_BROKEN_MARK = re.compile(r"[(\[]\s*(action|object)\s*[)\]]|\]\s*\((action|object)|\]\s*\{", re.IGNORECASE)


class _Phrase(NamedTuple):
    role: str
    group: str
    span: list[int]


def parse_markup(line: str) -> Row:
    """The line's text and intents. Raises ValueError, with the fix, if the markup is wrong.

    Actions take the objects that follow them, or else those before. Where that would be wrong, the marks
    can name a group, as in Rasa: `[fix]{"entity": "action", "group": "1"}`.
    """
    text, phrases, position = "", [], 0
    for mark in _MARK.finditer(line):
        text += line[position : mark.start()]
        words = mark[1]
        if not words.strip():
            raise ValueError(f"{mark[0]} marks no word. Put the words between the square brackets.")
        span = [len(text) + len(words) - len(words.lstrip()), len(text) + len(words.rstrip())]
        phrases.append(_Phrase(*_label(mark), span))
        text += words
        position = mark.end()
    text += line[position:]
    if broken := _BROKEN_MARK.search(text):
        raise ValueError(
            f"The mark near '{broken[0]}' is incomplete. Write [words](action) or [words](object)."
        )
    groups = groupby(sorted(phrases, key=lambda phrase: phrase.group), key=lambda phrase: phrase.group)
    pairs = sorted(pair for _, group in groups for pair in _pair(list(group)))
    return {"text": text, "intents": [{"action_span": a, "object_span": o} for a, o in pairs]}


def _label(mark: re.Match[str]) -> tuple[str, str]:
    try:
        fields = json.loads(mark[3]) if mark[3] else {"entity": mark[2]}
    except ValueError:
        raise ValueError(f'{mark[3]} is not JSON. Write {{"entity": "action", "group": "1"}}.') from None
    role = str(fields.get("entity", "")).strip().lower()
    if role not in _ROLES:
        raise ValueError(f"'{role}' is no label of an open intent. {suggestion(role, _ROLES)}")
    return role, str(fields.get("group", ""))


def _pair(phrases: list[_Phrase]) -> list[tuple[list[int], list[int]]]:
    runs = [[phrase.span for phrase in run] for _, run in groupby(phrases, key=lambda phrase: phrase.role)]
    if len(runs) == 1:
        missing = "object" if phrases[0].role == "action" else "action"
        raise ValueError(f"An {phrases[0].role} has no {missing}. Mark both, or neither.")
    pairs = []
    if phrases[0].role == "object" and len(runs) > 2:
        # "My [tap] drips: [fix] it and [send] a [bill]": the first action looks back.
        first = runs[1].pop(0) if len(runs[1]) > 1 else runs[1][0]
        pairs = [(first, thing) for thing in runs.pop(0)]
    elif phrases[0].role == "object":
        runs.reverse()
    for place in range(0, len(runs), 2):
        objects = runs[place + 1] if place + 1 < len(runs) else runs[place - 1]
        pairs += [(action, thing) for action in runs[place] for thing in objects]
    return pairs
