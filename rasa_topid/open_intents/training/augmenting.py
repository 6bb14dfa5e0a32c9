"""More lessons from those we have: typed less carefully, or put together into new requests."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase

import numpy as np

from rasa_topid.open_intents.decoding import ACTION, NONE, OBJECT
from rasa_topid.open_intents.training.lessons import Lesson

_SHORT = 140
_LONG_WORD = re.compile(r"[A-Za-z]{4,}")
_FILLER = re.compile(r"\b(?:my|the|an?|is|are) ", re.IGNORECASE)
_APOSTROPHE = re.compile(r"(?<=[a-z])['’](?=[tms]\b)", re.IGNORECASE)
_BEFORE_PLAIN_VERB = re.compile(r"(?:^|\b(?:to|please|(?:can|could|do) (?:you|i)) )$", re.IGNORECASE)
_NOT_A_COMMAND = re.compile(r"(?:need|want|like|have|know|forget|\w+(?:ing|ed))\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.?!,]+(?: |$)| (?:and|but|please|because|so|i)\b|$", re.IGNORECASE)

_LEADS = (
    "",
    "",
    "",
    "please ",
    "I want to ",
    "I'd like to ",
    "can you ",
    "I need to ",
    "how do I ",
    "can I ",
)
_JOINS = (" and ", " and ", " and ", ", and ", " and then ", ", then ", " and also ", ". Also ", ", ", " or ")
_REFUSALS = (
    *("don't ", "Don't ", "do not ", "please don't ", "Please do not ", "never ", "I don't want to "),
    *("I do not need to ", "no need to ", "I'd rather not ", "I don't want you to ", "I'm not going to "),
    *("I didn't ", "you must not ", "I no longer want to ", "I never asked you to "),
)
_INSTEAD = (", just ", ", I want to ", ". Please ", ", only ", ". I'd like to ", " but ")
_TROUBLES = (" is wrong", " has a problem", " came today", " is old", " looks odd", " is the issue")


def retyped(lesson: Lesson, random: Random) -> Lesson:
    """The lesson as it is, or with typos, other capitals, or less punctuation and fewer small words."""
    if random.random() < 0.15:
        lesson = _with_typo(lesson, random)
    if random.random() < 0.2:
        lesson = _without(_APOSTROPHE, lesson)
    if len(lesson.text) < _SHORT and random.random() < 0.08:
        lesson = _without(_FILLER, lesson)
    if random.random() < 0.25 and (bare := lesson.text.rstrip(".?! ")):
        lesson = lesson.part(0, len(bare))
    cases: list[Callable[[str], str]] = [str, str.lower, _capitalised, str.title, str.upper]
    text = random.choices(cases, [65, 22, 10, 1.5, 1.5])[0](lesson.text)
    # A few letters, such as ß, change their length with their case.
    return replace(lesson, text=text) if len(text) == len(lesson.text) else lesson


def composed(labelled: Sequence[Lesson], count: int, random: Random) -> list[Lesson]:
    """Fragments, double requests, refusals and pronoun objects, made of the labelled texts' commands."""
    commands = list(filter(None, map(_command, labelled)))
    if not commands:
        return []

    def pick(phrases: Sequence[str]) -> Lesson:
        return Lesson.plain(random.choice(phrases))

    def command() -> Lesson:
        return random.choice(commands)

    def refused() -> Lesson:
        return pick(_REFUSALS) + command().without_intents()

    makers: dict[Callable[[], Lesson], int] = {
        command: 4,
        lambda: _object_of(command()): 1,
        lambda: pick(_LEADS) + command() + pick(_JOINS) + command(): 4,
        refused: 3,
        lambda: refused() + pick(_INSTEAD) + command(): 1,
        lambda: pick(_LEADS) + command() + pick([", but ", ". ", " and "]) + refused(): 1,
        lambda: _with_pronoun(command(), pick(_TROUBLES) + pick([", ", ". "]) + pick(_LEADS)): 1,
    }

    return [make() for make in random.choices(list(makers), list(makers.values()), k=count)]


def _command(lesson: Lesson) -> Lesson | None:
    """The bare command of a text with one plain request: "book a flight" from "Can I book a flight?"."""
    if len(lesson.pairs) != 1 or len(lesson.text) > _SHORT:
        return None
    action, thing = lesson.pairs[0]
    end = _CLAUSE_END.search(lesson.text, action)
    is_plain = _BEFORE_PLAIN_VERB.search(lesson.text[:action]) and not _NOT_A_COMMAND.match(
        lesson.text, action
    )
    if not (end and is_plain and action < thing < end.start()):
        return None
    command = lesson.part(action, end.start())
    return (
        replace(command, text=command.text[0].lower() + command.text[1:]) if command.text.isascii() else None
    )


def _phrase(command: Lesson, tag: int) -> Lesson:
    places = np.flatnonzero(command.tags == tag)
    return command.part(places[0], places[-1] + 1)


def _object_of(command: Lesson) -> Lesson:
    return _phrase(command, OBJECT).without_intents()


def _with_pronoun(command: Lesson, between: Lesson) -> Lesson:
    topic = Lesson.plain("the ") + _phrase(command, OBJECT)
    request = topic + between + _phrase(command, ACTION) + Lesson.plain(" it")
    pair = (len(topic.text) + len(between.text), len(topic.text) - 1)
    return replace(request, pairs=(pair,))


def _with_typo(lesson: Lesson, random: Random) -> Lesson:
    words = list(_LONG_WORD.finditer(lesson.text))
    if not words:
        return lesson
    word = random.choice(words)
    # The first letter carries the word's labels, and stays.
    place = random.randrange(word.start() + 1, word.end() - 1)
    first, second = lesson.text[place], lesson.text[place + 1]
    typed = random.choice(
        [second, second + first, first * 2 + second, random.choice(ascii_lowercase) + second]
    )
    origins = [*range(place), *[place] * len(typed), *range(place + 2, len(lesson.text))]
    origins[place + len(typed) - 1] = place + 1
    return lesson.rewritten(lesson.text[:place] + typed + lesson.text[place + 2 :], origins)


def _without(pattern: re.Pattern[str], lesson: Lesson) -> Lesson:
    dropped = {
        place
        for match in pattern.finditer(lesson.text)
        if lesson.tags[match.start()] == NONE
        for place in range(*match.span())
    }
    kept = [place for place in range(len(lesson.text)) if place not in dropped]
    return (
        lesson.rewritten("".join(lesson.text[place] for place in kept), kept) if dropped and kept else lesson
    )


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
