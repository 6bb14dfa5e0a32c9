"""An intent's name in customers' words.

A name says what the intent is as a whole, which no single example does. But it is written for developers, so
whatever customers would not say is spelt out from the examples or dropped.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing.usage import IntentUsage

_PARTS = re.compile(
    r"(?<![A-Za-z])[A-Za-z]\d(?!\d)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+[a-z]?(?![a-z])|\d+|[^\W\d_]+"
)
_JARGON = english.words(
    "intent faq faqs chitchat smalltalk ask discuss inform general qa form flow trigger intro command "
    "user utter misc other default nlu skill v ai"
)
_LOOKUPS = english.words("query inquiry enquiry lookup")
_RUN_TOGETHER = {"".join(pair): pair for pair in english.COMPOUNDS} | {
    "datetime": ("date", "and", "time"),
    "info": ("information",),
}
REQUEST_VERBS = english.words(
    "get check make change cancel report show find set book open close reset update edit pay play send tell "
    "add remove delete search track redeem share schedule request order view list start stop block sync "
    "create convert give contact"
)


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    complete: bool
    """False if a word with a meaning of its own had to be dropped."""
    is_lookup: bool
    """Whether it says that the customer only wants to see something: `alarm_query`."""

    @property
    def stems(self) -> set[str]:
        """Those of its words, and of its two-word nouns, such as "top-up"."""
        compounds = ("-".join(pair) for pair in pairwise(self.words) if pair in english.COMPOUNDS)
        brands = english.SPELLINGS.keys() & map("".join, pairwise(self.words))
        return {lexicon.stem(word) for word in (*self.words, *compounds, *brands)}


def split_name(intent: str) -> list[str]:
    return [part.lower() for part in _PARTS.findall(intent.rpartition("/")[2])]


def shared_prefixes(intents: Collection[str]) -> set[tuple[str, ...]]:
    """First words that group intents, as `iot` and `iot_hue` do in `iot_hue_lights_on`."""
    starts = Counter(tuple(parts[:n]) for parts in map(split_name, intents) for n in (1, 2) if len(parts) > n)
    return {
        start
        for start, times in starts.items()
        if times >= 3 and start[-1] not in {*english.CLOSED_CLASSES, *REQUEST_VERBS}
    }


def read_name(intent: str, usage: IntentUsage, prefixes: Collection[tuple[str, ...]]) -> Name:
    typed = split_name(intent)
    parts = [
        word
        for part in typed
        if part not in _LOOKUPS
        for word in _RUN_TOGETHER.get(part) or english.spelt_out(part)
    ]
    if len(parts) == 2 and parts[0] in ("recommendation", "suggestion"):
        parts = [lexicon.readings(parts[1]).get("NOUN", parts[1]), f"{parts[0]}s"]
    words: list[str] = []
    complete = True
    for position, part in enumerate(parts):
        share = usage.share(lexicon.stem(part))
        is_a_group = (
            tuple(parts[: position + 1]) in prefixes and not share and usage.bot.count(lexicon.stem(part)) < 8
        )
        if is_a_group or ((part in _JARGON or part.isdigit()) and share < 0.3):
            continue
        pairs = [tuple(parts[max(at, 0) : at + 2]) for at in (position - 1, position)]
        is_in_compound = any(
            pair in english.COMPOUNDS or "".join(pair) in english.SPELLINGS for pair in pairs
        )
        spelt = [part] if share >= 0.15 or is_in_compound or _is_word(part) else _spelt_out(part, usage)
        complete = complete and bool(spelt)
        words += [
            word
            for word in spelt
            if word not in words[-1:] and (word == part or word not in _JARGON | _LOOKUPS)
        ]
    return Name(tuple(words), complete, not _LOOKUPS.isdisjoint(typed))


def _is_word(word: str) -> bool:
    is_grammar = word in english.CLOSED_CLASSES or word in english.PARTICLES
    return is_grammar or word in REQUEST_VERBS or (len(word) > 3 and bool(lexicon.readings(word)))


def _spelt_out(part: str, usage: IntentUsage) -> list[str]:
    """What the examples say for initials (`cc`), a clipping (`min`) or words run together (`sendmail`)."""
    runs = (clause[at : at + len(part)] for clause in usage.clauses for at in range(len(clause)))
    phrases = Counter(
        tuple(token.word for token in run)
        for run in runs
        if "".join(token.word[0] for token in run) == part and run[0].letter in "NJ" and run[-1].letter == "N"
    )
    if len(part) > 2:
        phrases.update({(word,): times for word, times in usage.words.items() if word.startswith(part)})
    if phrases and len(part) > 1:
        return list(phrases.most_common(1)[0][0])
    if (match := re.fullmatch("(.+?)(?:or|and)(.+)", part)) and REQUEST_VERBS.issuperset(match.groups()):
        return [match[2]]
    for cut in range(3, len(part) - 1):
        halves = [part[:cut], part[cut:]]
        unused = [half for half in halves if not usage.count(lexicon.stem(half))]
        if len(unused) < 2 and all(map(_is_word, unused)):
            return halves
    return [part] if lexicon.readings(part) else []
