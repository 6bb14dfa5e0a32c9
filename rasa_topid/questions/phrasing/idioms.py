"""What people say where a developer piles up nouns: `transfer_timing` is "how long a transfer takes"."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing.description import Description, spaced
from rasa_topid.questions.phrasing.noun_phrases import determined, in_general
from rasa_topid.questions.phrasing.usage import IntentUsage

Literal = Callable[[Sequence[str]], list[Description]]
"""The word-for-word descriptions of part of a name."""


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: value for value, members in table.items() for word in members.split()}


# The verb that goes without saying. With these it changes nothing in the meaning.
_HARMLESS_VERBS = _by_word(
    {
        "get": "suggestion recommendation definition recipe direction quote advice tip idea information "
        "translation estimate",
        "hear": "joke fact story news",
        "see": "menu review offer transaction photo",
        "check": "status balance weather traffic forecast time date rate score limit pressure price schedule "
        "calendar history result list usage availability allowance",
    }
)
# These would turn a question about an order into an order, so the examples must bear them out.
_DEEDS = _by_word(
    {
        "make": "reservation booking call complaint payment donation",
        "send": "text email message",
        "book": "taxi cab ride appointment visit table",
        "place": "order",
    }
)
# The last word of the name, the words that a third of the examples must have one of, and what to say.
_QUESTIONS = (
    ("duration timing", "", "how long {a} take{s}"),
    ("time estimate eta", "long", "how long {a} take{s}"),
    ("last", "long", "how long {a} last{s}"),
    ("balance", "left", "how {much} {plural} you have left"),
    ("arrival", "", "when {your} will arrive"),
    ("end", "when", "when {your} end{s}"),
    ("due", "", "when {your} {be} due"),
    ("cost price pricing", "much cost", "how much {a} cost{s}"),
    ("support", "which what", "which {plural} are supported"),
    ("accepted", "which what you", "which {plural} {are} accepted"),
    ("type", "need use take", "what type of {bare} you need"),
    ("used", "much many", "how {much} {plural} you have used"),
    ("left remaining", "much many", "how {much} {plural} you have left"),
)
_KEPT_BY_CUSTOMERS = english.words("email message contact order account booking appointment bill")
_UNABLE = re.compile(r"(?:unable to|not able to|can not|failed to) (.+)")
_FEE = re.compile(r"(.+) (fee|charge|cost|limit)s?")
_QUESTION_SHARE = 0.3


def idioms(words: Sequence[str], usage: IntentUsage, literal: Literal) -> Iterator[Description]:
    """Descriptions to be used in place of the name's word-for-word ones."""
    text = " ".join(words)

    def actions(part: str) -> list[Description]:
        return [one for one in literal(part.split()) if one.kind == "action"]

    def topics(part: Sequence[str]) -> list[Description]:
        return [one for one in literal(part) if one.kind == "topic" and one.head and not one.tail]

    if match := _UNABLE.fullmatch(text):
        for action in actions(f"to {match[1]}"):
            yield Description("topic", head="trouble", tail=_as_gerund(action))
    elif (match := _FEE.fullmatch(text)) and not english.PREPOSITIONS.isdisjoint(words):
        for action in actions(match[1]):
            yield Description("topic", determiner="the", head=match[2], tail=f"for {_as_gerund(action)}")
    elif len(words) > 1 and words[0] in ("accept", "allow", "offer") and usage.requests(words[0]) < 2:
        for thing in topics(words[1:]):
            verb = spaced("are" if thing.plural else "is", lexicon.inflect(words[0], "VBN"))
            yield Description("clause", tail=spaced("whether", thing.modifier, thing.head, verb))
    elif len(words) == 2 and words[0] in ("what", "which") and usage.share("this") >= _QUESTION_SHARE:
        yield Description("clause", tail=f"{text} this is")
    elif len(words) == 2 and words[0] in ("no", "type", "types"):
        opening = "having no" if words[0] == "no" else "types of"
        yield Description("topic", tail=spaced(opening, usage.bot.spelling(words[1])))
    elif len(words) > 1:
        things = topics(words[:-1])
        if words[-1] == "down" and usage.share("be") >= _QUESTION_SHARE and not usage.count("turn"):
            yield from (replace(thing, tail="being down") for thing in things)
        else:
            yield from (clause for thing in things for clause in _questions(thing, words[-1], usage))


def stands_alone(topic: Description) -> bool:
    """Whether a lone noun, such as "directions", says as much as any sentence about it."""
    return _HARMLESS_VERBS.get(lexicon.singular(topic.head)) in ("get", "hear")


def with_usual_verb(topic: Description, usage: IntentUsage, *, is_lookup: bool) -> Description:
    """ "A reservation" is made and "a joke" is heard. `is_lookup`: the name says that it is a query."""
    if topic.kind != "topic" or not topic.head or topic.is_problem:
        return topic
    noun = lexicon.singular(topic.head.lower())
    if is_lookup and noun not in _HARMLESS_VERBS:
        is_theirs = (usage.share("my") >= 0.2 or noun in _KEPT_BY_CUSTOMERS) and not topic.tail
        return (
            replace(determined(in_general(topic), "your"), usual_verb="check")
            if is_theirs
            else in_general(topic)
        )
    verb = _DEEDS.get(noun)
    if verb and not topic.tail and not topic.plural and noun in usage.named:
        asked = sum(map(usage.requests, {verb, lexicon.stem(noun), "book", "reserve", "get", "call"}))
        asked += sum(
            clause[0].word == noun and clause[0].letter == "N" for clause in usage.clauses if clause[1:]
        )
        if asked >= 0.3 * len(usage.examples):
            return replace(determined(topic, "a"), kind="action", verb=verb)
    usual_verb = _HARMLESS_VERBS.get(noun, "")
    comes_singly = usual_verb in ("get", "hear") and not noun.endswith(("suggestion", "recommendation"))
    return replace(topic if comes_singly else in_general(topic), usual_verb=usual_verb)


def _as_gerund(action: Description) -> str:
    return spaced(lexicon.inflect(action.verb, "VBG"), action.thing, action.tail)


def _questions(thing: Description, aspect: str, usage: IntentUsage) -> Iterator[Description]:
    is_uncounted = english.is_mass(thing.head) or thing.head.endswith(("ing", "ery")) or thing.head.isupper()
    is_verb = not thing.modifier and usage.requests(thing.head) > usage.times_as(thing.head, "N")
    plural = thing.head if thing.plural or english.is_mass(thing.head) else lexicon.plural(thing.head)
    if thing.head.isupper() and aspect != "support":
        plural = thing.head
    is_many = plural != thing.head or thing.plural
    forms = {
        "a": determined(thing, "" if thing.plural or is_uncounted else "a").thing,
        "your": determined(thing, "your").thing,
        "bare": determined(thing, "").thing,
        "plural": spaced(thing.modifier, plural),
        "much": "many" if is_many else "much",
        "are": "are" if is_many else "is",
        "be": "are" if thing.plural else "is",
        "s": "" if thing.plural else "s",
    }
    for aspects, signs, template in _QUESTIONS:
        share = sum(usage.share(lexicon.stem(sign)) for sign in signs.split()) if signs else 1
        if aspect not in aspects.split() or share < _QUESTION_SHARE:
            continue
        if is_verb and template.startswith("how long"):
            yield Description("clause", tail=f"how long to {thing.head} something")
        elif is_many or aspect != "support":
            yield Description("clause", tail=template.format(**forms))
