"""An intent's name, read as one more example: `card_not_working` is "card is not working".

A name says what the intent is as a whole, which no single example does. But it is written for developers, so
whatever customers would not say is spelt out from the examples or dropped.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rasa_topid.clarify.phrasing import english, lexicon, rules
from rasa_topid.clarify.phrasing.description import Description
from rasa_topid.clarify.phrasing.sentence import CONTENT, Clause, Token, letters, settle
from rasa_topid.clarify.phrasing.usage import IntentUsage

_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+[a-z]?(?![a-z])|\d+|[^\W\d_]+")
_JARGON = english.words(
    "intent faq faqs chitchat smalltalk ask inform query inquiry enquiry general qa form flow trigger user "
    "utter misc other default nlu skill v"
)
_REQUEST_VERBS = english.words(
    "get check make change cancel report show find set book open close reset update edit pay play send tell "
    "add remove delete search track redeem share schedule request order view list start stop block sync"
)
_ASPECTS = english.words(
    "status fee charge cost price limit time timing history type option info information detail rate policy "
    "number date balance list issue problem error support method setting duration"
)
# Rasa's customary names for small talk, which have no object for a rule to find.
_SMALL_TALK = {
    name: word
    for word, names in {
        "hello": "greet greeting greetings hello",
        "goodbye": "goodbye bye",
        "thank you": "thank thanks thankyou",
        "yes": "affirm yes",
        "no": "deny no negate",
    }.items()
    for name in names.split()
}


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    complete: bool
    """False if a word with a meaning of its own had to be dropped."""


def split_name(intent: str) -> list[str]:
    return [part.lower() for part in _PARTS.findall(intent.rpartition("/")[2])]


def shared_prefixes(intents: Collection[str]) -> set[str]:
    """First words that group intents, as `iot` does in `iot_lights_on`."""
    firsts = Counter(parts[0] for parts in map(split_name, intents) if len(parts) > 1)
    return {word for word, times in firsts.items() if times >= 3 and word not in english.CLOSED_CLASSES}


def read_name(intent: str, usage: IntentUsage, prefixes: Collection[str]) -> Name:
    words: list[str] = []
    complete = True
    for position, part in enumerate(split_name(intent)):
        is_used = usage.count(lexicon.stem(part)) > 0
        is_prefix = position == 0 and part in prefixes and part not in _REQUEST_VERBS
        if (part in _JARGON and usage.share(lexicon.stem(part)) < 0.3) or (is_prefix and not is_used):
            continue
        if part.isdigit() and usage.share(part) < 0.3:
            continue
        spelt = [part] if is_used or _is_word(part) else _spelt_out(part, usage)
        complete = complete and bool(spelt)
        words += spelt
    return Name(tuple(words), complete)


def compounds(name: Name) -> set[str]:
    """The stems of the name's two-word nouns, such as "top-up"."""
    return {lexicon.stem("-".join(pair)) for pair in pairwise(name.words) if pair in english.COMPOUNDS}


def name_descriptions(name: Name, usage: IntentUsage) -> Iterator[Description]:
    """The descriptions that keep all of the name."""
    if word := _SMALL_TALK.get("".join(name.words)):
        yield Description("action", verb="say", gerund="saying", tail=word)
        return
    for clause in _readings(name.words, usage) if name.words else ():
        found = list(rules.descriptions(clause, usage))
        needed = {token.stem for token in clause[clause[0].letter == "V" :] if token.letter in CONTENT}
        for description in found:
            said = {lexicon.stem(word) for word in re.split("[ /]", description.text.lower())}
            kinds = {"V": "action", "W": "clause", "B": "clause", "X": "clause"}
            is_topic_question = clause[0].word == "what" and description.kind == "topic"
            if needed <= said and (
                description.kind == kinds.get(clause[0].letter, "topic") or is_topic_question
            ):
                yield description


def _is_word(word: str) -> bool:
    return (
        word in english.CLOSED_CLASSES
        or word in english.PARTICLES
        or (len(word) > 3 and bool(lexicon.readings(word)))
    )


def _spelt_out(part: str, usage: IntentUsage) -> list[str]:
    """What the examples say for initials (`cc`), a clipping (`min`) or words run together (`sendmail`)."""
    phrases = Counter(
        tuple(token.word for token in run)
        for clause in usage.clauses
        for run in (clause[start : start + len(part)] for start in range(len(clause)))
        if len(part) > 1 and "".join(token.word[0] for token in run) == part and run[-1].letter == "N"
    )
    phrases.update(
        {(word,): times for word, times in usage.words.items() if word.startswith(part) and len(part) > 2}
    )
    if phrases:
        return list(phrases.most_common(1)[0][0])
    for cut in range(3, len(part) - 1):
        halves = [part[:cut], part[cut:]]
        is_used = [usage.count(lexicon.stem(half)) > 0 for half in halves]
        if any(is_used) and all(
            used or _is_word(half) or half in _REQUEST_VERBS
            for half, used in zip(halves, is_used, strict=True)
        ):
            return halves
    return [part] if lexicon.readings(part) else []


def _readings(words: Sequence[str], usage: IntentUsage) -> Iterator[Clause]:
    """The name in the shapes of an example."""
    tokens = settle([Token(word, _letter(word, usage)) for word in words])
    first, last = tokens[0], tokens[-1]
    if last.letter == "W" and len(tokens) > 1:
        first, tokens = last, (last, *tokens[:-1])
    if first.letter in "WBX":
        yield from _question_readings(tokens, usage)
    elif action := _as_action(tokens, usage):
        yield action
    elif match := re.fullmatch(r"([JEGN]*N(?:IN+)?)((?:n|(?=E)|(?=G.)|(?=ITV)).+)", letters(tokens)):
        yield _as_problem(tokens, match.end(1))
    elif match := re.fullmatch(r"(N+)(JN+)", letters(tokens)):
        yield (*tokens[match.end(1) :], Token("for", "I"), *tokens[: match.end(1)])
    else:
        yield (*tokens[:-1], replace(last, letter="N" if last.letter in "GVZ#" else last.letter))


def _letter(word: str, usage: IntentUsage) -> str:
    known = lexicon.readings(word)
    if word in english.CLOSED_CLASSES:
        return english.CLOSED_CLASSES[word]
    if "VERB" in known and lexicon.verb_form(word) in "EG" and (word.endswith("ed") or "NOUN" not in known):
        return lexicon.verb_form(word)
    stem = lexicon.stem(word)
    if "ADJ" in known and (
        "NOUN" not in known or usage.bot.times_as(stem, "J") > usage.bot.times_as(stem, "N")
    ):
        return "J"
    if "NOUN" in known or not known:
        return "N"
    return "V" if "VERB" in known else "R"


def _as_action(tokens: Clause, usage: IntentUsage) -> Clause | None:
    """The name with its verb first, if it has one at either end."""
    first, *rest = tokens
    if first.letter == "V" and letters(rest[:1]) == "U":
        return tokens
    if _is_verb(first, rest, usage):
        return settle([Token(lexicon.inflect(first.word, "VB"), "V"), *map(_as_noun, rest)])
    *others, last = tokens
    if (
        others
        and "n" not in letters(others)
        and last.letter in "VNJ"
        and _is_verb(last, others, usage, is_last=True)
    ):
        return (Token(last.word, "V"), *map(_as_noun, others))
    if others and last.letter == "U" and usage.count("turn"):
        return (Token("turn", "V"), last, *map(_as_noun, others))
    return None


def _as_noun(token: Token) -> Token:
    return replace(token, letter="N") if token.letter in "VZ" else token


def _is_verb(word: Token, others: Sequence[Token], usage: IntentUsage, *, is_last: bool = False) -> bool:
    known = lexicon.readings(word.word)
    is_used = usage.times_as(word.stem, "V") > 0
    form = lexicon.verb_form(word.word)
    if ("VERB" not in known and not is_used) or form in "EZ" or word.letter not in CONTENT:
        return False
    if letters(others[:1]) in ("P", "D", "T"):
        return True
    nouns = [token for token in others if token.letter == "N"]
    if form == "G":
        return (
            word.word not in ("pending", "missing") and "NOUN" not in known and _governs(word, others, usage)
        )
    if "NOUN" not in known and "ADJ" not in known and known:
        return True
    if re.search("[nE]$|n|E[IR]", letters(others)) or (word.stem in _ASPECTS and is_last):
        return False
    if not nouns:
        return False
    if word.word in _REQUEST_VERBS and (word.word != "order" or nouns[-1].stem not in _ASPECTS):
        return usage.times_as(word.stem, "N") <= 2 * usage.times_as(word.stem, "VGE") or (is_used and is_last)
    if nouns[-1].stem in _ASPECTS:
        return False
    return (_governs(word, others, usage) and not is_last) or usage.times_as(word.stem, "V") > usage.times_as(
        word.stem, "N"
    )


def _governs(verb: Token, others: Sequence[Token], usage: IntentUsage) -> bool:
    """Whether the examples use the word as a verb shortly before another word of the name."""
    stems = {token.stem for token in others if token.letter in CONTENT + "U"}
    return verb.stem in _REQUEST_VERBS or any(
        token.stem == verb.stem
        and token.letter in "VG"
        and stems & {after.stem for after in clause[at + 1 : at + 5]}
        for clause in usage.clauses
        for at, token in enumerate(clause)
    )


def _as_problem(tokens: Clause, subject_end: int) -> Clause:
    state = [replace(token, letter="J") if token.word == "about" else token for token in tokens[subject_end:]]
    for at, token in enumerate(state):
        if (
            at
            and state[at - 1].letter == "n"
            and token.letter == "N"
            and "VERB" in lexicon.readings(token.word)
        ):
            state[at] = replace(token, letter=lexicon.verb_form(token.word))
    return (*tokens[:subject_end], Token("is", "B"), *state)


def _question_readings(tokens: Clause, usage: IntentUsage) -> Iterator[Clause]:
    asked, *rest = tokens
    yield tuple(
        replace(token, letter="V")
        if before.letter in "iyT" and "VERB" in lexicon.readings(token.word)
        else token
        for before, token in zip((asked, *tokens), tokens, strict=False)
    )
    if asked.letter == "W" and rest and (action := _as_action(tuple(rest), usage)):
        need = (Token("i", "i"), Token("need", "V")) if asked.word == "why" else ()
        yield (asked, *need, Token("to", "T"), *action)
