"""Questions, as they stand after "know": "how long does a transfer take" is "how long a transfer takes"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing.description import Description
from rasa_topid.questions.phrasing.noun_phrases import (
    HEAD_SHARE,
    NOUN_PHRASE,
    PERSONAL,
    PREPOSITIONAL,
    determined,
    noun_phrase,
)
from rasa_topid.questions.phrasing.sentence import CONTENT, Clause, Token, letters
from rasa_topid.questions.phrasing.usage import IntentUsage

_ASKED = r"(?P<asked>WJ?R?(?:N*N(?:IN+)?)?)"
_SUBJECT = rf"(?P<subject>[iyo]|{NOUN_PHRASE})"
_VERB_PHRASE = rf"[VEGZHX]U?(?:[my]|{NOUN_PHRASE})?(?:T[VH]U?(?:{NOUN_PHRASE})?)?[EU]?"
_ENDING = rf"(?P<tail>{PREPOSITIONAL}*)(?P<stranded>I$)?(?=R*$|S)"
_INVERTED = re.compile(
    rf"(?:{_ASKED}|^)(?P<helper>[BXMH]){_SUBJECT}R?(?P<rest>{_VERB_PHRASE}|J|{NOUN_PHRASE}|){_ENDING}"
)
_STRAIGHT = re.compile(
    rf"{_ASKED}(?P<helper>){_SUBJECT}?(?P<rest>[BM]?(?<![Wiyo]X)(?:T?{_VERB_PHRASE}|(?<=B)J)){_ENDING}"
)
_FREE_WORDS = english.words("long much many often far soon old take get cost need kind type left use")
_NEED_MORE = english.words("get go do use be is are put")
_THING_SHARE = 0.35
_MAX_WORDS = 8
_FINISHED = "*"
"""The letter of a token that holds a whole noun phrase, ready to say."""


def embedded_questions(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    shape = letters(clause)
    match = _INVERTED.search(shape) or _STRAIGHT.search(shape)
    if not match:
        return
    asked, helper, subject, rest, tail, stranded = (
        clause[slice(*match.span(name))] if match[name] else ()
        for name in ("asked", "helper", "subject", "rest", "tail", "stranded")
    )
    if not _is_worth_asking(asked, helper, subject, rest + stranded):
        return
    if helper and helper[0].letter == "X":
        if not rest or rest[0].letter not in "VHX":
            return
        tense = {"does": "VBZ", "did": "VBD"}.get(helper[0].word, "VB")
        helper, rest = (), (replace(rest[0], word=lexicon.inflect(rest[0].word, tense)), *rest[1:])
    opening = asked or (Token("whether", "S"),)
    cuts = {0, *(found.end() for found in re.finditer(PREPOSITIONAL, letters(tail)))}
    for cut in sorted(cuts):
        if cut and tail[cut - 1].stem in english.TIME_NOUNS:
            break
        parts = [_typical(part, usage) for part in (subject, helper, rest, tail[:cut] + stranded)]
        if parts[0] is None and asked and _stands_without(subject, (*asked, *rest), usage):
            parts[0] = [Token("something", "o")]
        if not cut and tail and tail[0].word == "to" and rest and rest[-1].stem in ("get", "go"):
            parts[3] = [Token("somewhere", "R")]
        if None in parts or not all(_may_stay(token, usage) for token in opening):
            continue
        tokens = [*opening, *(token for part in parts for token in part or ())]
        is_cut_short = tokens[-1].stem in _NEED_MORE and cut < len(tail)
        if len(tokens) <= _MAX_WORDS and not is_cut_short:
            yield Description("clause", tail=" ".join(_turned_round(tokens, usage)))


def _is_worth_asking(asked: Clause, helper: Clause, subject: Clause, rest: Clause) -> bool:
    opening = " ".join(token.word for token in asked)
    is_dummy = bool(subject and rest) and subject[0].word == "it" and rest[0].stem in ("take", "cost")
    if letters(subject) == "o" and not is_dummy and (subject[0].word != "something" or rest):
        return False
    if (
        not subject
        and letters(rest[:1]) != "T"
        and not (asked[0].word in ("what", "which", "who") and rest[0].letter in "BZEM")
    ):
        return False
    if asked[:1] and asked[0].word == "how" and letters(asked[1:2]) == "N":
        return False
    if not asked:
        # Other yes-or-no questions are about one case: "is my flight late".
        return letters(subject) == "y" and letters(helper) in "BX" and bool(rest)
    if opening.startswith(("what", "which")) and letters(helper) == "B" and not rest:
        return False
    return not (opening == "how" and letters(subject) in ("i", "y"))


def _stands_without(subject: Clause, others: Clause, usage: IntentUsage) -> bool:
    """ "What does realism mean" is about meaning, whatever the word."""
    is_telling = any(token.letter in "JVZ" and usage.share(token.stem) >= 0.3 for token in others)
    return is_telling and not lexicon.is_plural(subject[-1].word)


def _may_stay(token: Token, usage: IntentUsage) -> bool:
    return token.word in _FREE_WORDS or token.stem in _FREE_WORDS or usage.is_typical(token, share=HEAD_SHARE)


def _typical(part: Clause, usage: IntentUsage) -> list[Token] | None:
    """The part with its noun phrases cut down and turned round, or None if it cannot do without a detail."""
    kept: list[Token] = []
    for match in re.finditer(rf"(?P<verb>^[EG](?=.))|(?P<thing>{NOUN_PHRASE})|.", letters(part)):
        tokens = part[match.start() : match.end()]
        if match["thing"] and (phrase := noun_phrase(tokens, usage, share=_THING_SHARE)):
            # The sentence was whole, so its own determiner is safer than a vote.
            if tokens[0].word in english.ARTICLES or (phrase.plural and tokens[0].letter not in "DP"):
                phrase = determined(phrase, tokens[0].word if tokens[0].letter == "D" else "")
            kept.append(Token(tokens[-1].word, _FINISHED, phrase.thing))
        elif not match["thing"] and _may_stay(tokens[0], usage):
            kept.append(tokens[0])
        else:
            return None
    return kept


def _turned_round(tokens: list[Token], usage: IntentUsage) -> Iterator[str]:
    stems = {token.stem for token in tokens if token.letter in CONTENT + _FINISHED}
    is_about_premises = tokens[0].word == "where" and tokens[-1].letter == "B"
    is_personal = (stems <= PERSONAL and not is_about_premises) or "ask" in stems
    has_verb = False
    speaker = ""
    for position, token in enumerate(tokens):
        if token.letter in "iym":
            is_object = has_verb or tokens[position - 1].letter in "IT"
            speaker = (("we", "us"), ("I", "me"))[is_personal][is_object] if token.letter == "y" else "you"
            yield speaker
        elif token.letter == "B" and tokens[position - 1].letter in "iy" and token.word != "be":
            is_past = token.word in ("was", "were")
            yield (("are", "were"), ("am", "was"))[speaker == "I"][is_past]
        elif token.letter == _FINISHED:
            yield token.typed
        else:
            yield usage.spell([token])
        has_verb = has_verb or token.letter in "VEGZ"
