"""The descriptions that one example gives. It stands in for the paper's SynQG, and never inflects a word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Literal

from rasa_topid import english, lexicon
from rasa_topid.intents.examples import name_as_text
from rasa_topid.questions.description import Description
from rasa_topid.questions.sentence import BARE_TAIL, BARE_THING, TAIL, THING, Sentence, Token
from rasa_topid.questions.vocabulary import IntentWords, keys_of

_WISH = r"(?:i |we )?(?:want|need|wish|(?:would|should) (?:like|love)) "
_INFORMATION = r"(?:(?:some|more|the|any) )?(?:information|info|details) (?:about|on|regarding|of) "
_TO_THE_BOT = re.compile(r"(?:can|could|would|will) you ")
_WANTS_TO = re.compile(rf"{_WISH}to |help (?:me|us) (?:to )?|let (?:me|us) (?!know )")
_QUESTION = re.compile(r"(?:^|,)(?:[BM](?![VE])|W(?!T)|[XH][iyo]|X.+V|[IT]W)")
_DOES = re.compile(r"(?:does|did|has) ")
_HOW_TO = re.compile(r"how (?:to|(?:do|can|may|should) (?:i|we)) ")
_ASKS_ABOUT = re.compile(
    rf"(?:{_WISH}(?:to (?:get|know|have) )?|(?:give|show|tell|provide|send) (?:me |us )?)?{_INFORMATION}"
    rf"|(?:{_WISH}to (?:know|ask|learn|enquire|inquire)|(?:tell|show|explain|describe)(?: me| us)?"
    r"|(?:give|provide) (?:me|us)|display|let me know|(?:may|can) i know|do you know) "
    r"(?:(?:more |something )?about |(?!a |an |some |any |me |us |something ))"
    r"|what (?:is|are) (?=the |my )"
)
# Said to the bot, these are the bot's to do: "show my bill" is not "Would you like to show your bill?"
THE_BOTS_VERBS = english.words(
    "show tell give list display explain describe define provide share recommend suggest help let remind "
    "name say teach guide resend mention state"
)
_DONE_FOR_ME = english.words("send email text mail call refund")
"""With "my", these are the bot's too."""
_NO_ACTIONS = english.words("be know want need like wish ask understand")
_EMPTY_NOUNS = english.words(
    "name type kind value entity thing query keyword text term number option amount quantity count time "
    "day date"
)


@dataclass(frozen=True)
class Draft:
    """A description, with the words that it was made of."""

    description: Description
    sentence: Sentence
    cut: Literal["", "detail", "value", "phrase", "most"] = ""
    """What was cut: a detail; a value, whose kind stands in its place; all but a noun phrase that has the
    words of the intent's name; or all but any other noun phrase."""


def drafts(example: Sentence, words: IntentWords) -> Iterator[Draft]:
    yield from (Draft(*found) for found in _descriptions(example, words))
    for general in _without_details(example, words):
        yield from (Draft(*found, "detail") for found in _descriptions(general, words))
        if about_any := _with_kind_of_value(general):
            yield from (Draft(*found, "value") for found in _descriptions(about_any, words))
    for phrase in _noun_phrases(example):
        is_named = len(words.named) >= min(len(words.name), 2) > 0 and keys_of(phrase.text) >= words.named
        is_sure = is_named and not is_keywords(phrase, words)
        yield Draft(*_topic(phrase, is_sure=is_sure), "phrase" if is_named else "most")


def as_written(sentence: Sentence) -> str:
    """With a capital, and with a question mark if it is a question."""
    is_question = _QUESTION.search(sentence.shape) or sentence.after(_DOES)
    return _capital(sentence.text) + "?" * bool(is_question)


def is_keywords(sentence: Sentence, words: IntentWords) -> bool:
    """Whether it may be nouns strung together for a search box: "prices tickets"."""
    nouns = [token.text for token in takewhile(lambda token: token.tag in "NLK", sentence.tokens)]
    are_compounds = all(words.bot.is_compound(*pair) for pair in pairwise(nouns))
    return sentence.has_shape(BARE_THING + BARE_TAIL) and not are_compounds


def is_action(sentence: Sentence) -> bool:
    """Whether the words can surely follow "Would you like to"."""
    return (
        sentence.has_shape(f"VU?(?:{THING}[UI]??)?{TAIL}")
        and sentence.tokens[0].lower not in _NO_ACTIONS
        and (sentence.shape[-1] != "I" or sentence.tokens[-1].lower in english.PARTICLES)
    )


def _descriptions(sentence: Sentence, words: IntentWords) -> Iterator[tuple[Description, Sentence]]:
    request = sentence.after(_TO_THE_BOT) or sentence
    if subject := request.after(_ASKS_ABOUT):
        if subject.has_shape(BARE_THING + BARE_TAIL):
            yield _topic(subject, is_sure=True)
        elif subject.has_shape(f"E{THING}{TAIL}") and subject.tokens[0].lower.endswith("ing"):
            yield Description(_capital(subject.text), "topic", tail=subject.turned), subject
        request = subject if subject.after(_HOW_TO) else request
    if (wish := request.after(_WANTS_TO)) and wish.shape[0] == "V" and not subject:
        if is_action(wish):
            yield _action(wish, "action")
        elif wish.has_shape(f"VU?{BARE_THING}{BARE_TAIL}") and wish.tokens[0].lower not in _NO_ACTIONS:
            yield Description(as_written(wish)), wish
            return
    elif (task := request.after(_HOW_TO)) and is_action(task):
        yield replace(_action(task, "clause")[0], label=as_written(request)), request
    elif _is_command(request, words, is_addressed=request is not sentence):
        yield _action(request, "action")
    elif sentence.has_shape(BARE_THING + BARE_TAIL) and not subject:
        yield _topic(sentence, is_sure=not is_keywords(sentence, words))
    if sentence.tokens:
        yield Description(as_written(sentence)), sentence


def _is_command(sentence: Sentence, words: IntentWords, *, is_addressed: bool) -> bool:
    if not is_action(sentence) or len(sentence) < 2:
        return False
    verb, following = sentence.tokens[0].lower, sentence.shape[1]
    if verb in THE_BOTS_VERBS or (verb in _DONE_FOR_ME and following == "P"):
        return False
    # "Transfer fees" and "search for flights" may be things.
    is_verb = "NOUN" not in lexicon.readings(verb) or words.bot.is_task(verb, sentence.tokens[1].text)
    return is_addressed or is_verb or following in "DPU"


def _action(sentence: Sentence, kind: Literal["action", "clause"]) -> tuple[Description, Sentence]:
    size = 1 + sentence.shape.startswith("VU")
    parts = _parts(sentence[size:], as_written(sentence))
    return replace(parts, kind=kind, verb=sentence[:size].text), sentence


def _topic(sentence: Sentence, *, is_sure: bool) -> tuple[Description, Sentence]:
    label = _capital(sentence[sentence.tokens[0].lower == "the" :].text)
    if is_sure and sentence.has_shape(THING + TAIL):
        return replace(_parts(sentence, label), kind="topic"), sentence
    return Description(label), sentence


def _parts(sentence: Sentence, label: str) -> Description:
    """A noun phrase and its tail, either of which may be missing."""
    match = re.match("([DP]*)([ACNLK]*)[NLK]", sentence.shape)
    if not match:
        return Description(label, tail=sentence.turned)
    head = sentence.tokens[match.end() - 1]
    return Description(
        label,
        determiner=sentence[: match.end(1)].turned,
        modifier=sentence[slice(*match.span(2))].text,
        head=head.text,
        tail=sentence[match.end() :].turned,
        is_plural=lexicon.is_plural(head.lower),
    )


def _noun_phrases(sentence: Sentence) -> Iterator[Sentence]:
    """Each noun phrase that is not the start of a longer one, with its tail and without."""
    for match in re.finditer(f"(?<![ANLK9EYCW])({BARE_THING})(?![ANLK9EC])(?=({BARE_TAIL}))", sentence.shape):
        ends = {match.end(2)} if sentence.shape[match.end(2) :][:1] not in tuple("ANLK9EC") else set()
        if sentence[match.end() :].text.split()[:1] != ["of"]:
            ends.add(match.end())
        for end in sorted(ends):
            phrase = sentence[match.start() : end]
            points_back = phrase.shape[0] == "D" and phrase.tokens[0].lower not in english.ARTICLES
            # Other prepositions may belong to the verb: "regard the handbook" "as a rule".
            is_one_thing = all(
                one.lower in ("of", "for", "about") for one in phrase.tokens if one.tag in "ITb"
            )
            if is_one_thing and not (points_back or phrase.after(_ASKS_ABOUT)):
                yield phrase


def _without_details(sentence: Sentence, words: IntentWords) -> Iterator[Sentence]:
    """The example as it would be for any value: "book a table" for "book a table for two"."""
    if not any(token.is_detail for token in sentence.tokens):
        return
    tokens = list(sentence.tokens)
    # A value that only narrows a noun: "my [debit] card".
    for match in reversed(list(re.finditer(r"(?<=[DP])\*+(?=[ANL])|(?<![^mI])\*+(?=L$)", _marked(tokens)))):
        if words.bot.is_noun(noun := tokens[match.end()].lower) or lexicon.is_plural(noun):
            del tokens[slice(*match.span())]
    marked = _marked(tokens)
    yield _with_articles(tokens)
    ending = re.search(r"(?<=[NL])(?:[ITb][DP]?\*+)+$", marked)
    if ending and not any(token.lower in english.NEED_MORE_THAN_AN_OBJECT for token in tokens):
        yield _with_articles(tokens[: ending.start()])
    if tokens and tokens[-1].lower in english.DATES and marked[-2:-1] in tuple("NLVE"):
        yield _with_articles(tokens[:-1])


def _with_kind_of_value(sentence: Sentence) -> Sentence | None:
    """With its entity's name for a value that is a whole noun phrase: "tell me about a device"."""
    tokens = sentence.tokens
    value = re.search(r"(?<=[ITVU])D?\*+(?=$|[ITb])", _marked(tokens))
    if value and (kind := _kind_of(tokens[value.end() - 1].entity)):
        return _with_articles([*tokens[: value.start()], *kind, *tokens[value.end() :]])
    return None


def _marked(tokens: Sequence[Token]) -> str:
    """The shape, with a star for each detail."""
    return "".join("*" if token.is_detail else token.tag for token in tokens)


def _kind_of(entity: str) -> list[Token]:
    """ "A device" for `device_name`. Nothing, unless the name is made of plain nouns."""
    nouns = name_as_text(entity).removesuffix(" name").split()
    if not nouns or nouns[-1] in _EMPTY_NOUNS or len(nouns) > 2:
        return []
    if any(lexicon.readings(noun).keys() & {"NOUN", "ADJ"} != {"NOUN"} for noun in nouns):
        return []
    if lexicon.is_plural(nouns[-1]) or english.is_mass(nouns[-1]):
        return []
    return [Token("a", "D"), *(Token(english.SPELLINGS.get(noun, noun), "N") for noun in nouns)]


def _with_articles(tokens: list[Token]) -> Sentence:
    """The words, with "a" and "an" fitted to what now follows them."""
    for place, token in enumerate(tokens[:-1]):
        if token.lower in ("a", "an"):
            tokens[place] = replace(token, text=english.indefinite_article(tokens[place + 1].text))
    return Sentence(tuple(tokens))


def _capital(text: str) -> str:
    """ "iPhone" stays as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
