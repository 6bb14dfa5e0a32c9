"""Makes an example fit to show, and finds what is still wrong with it. Builders type in haste."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from rasa_topid import english, lexicon
from rasa_topid.intents.examples import Example, name_as_text
from rasa_topid.message import Message
from rasa_topid.questions.sentence import BARE_TAIL, BARE_THING, Sentence, Token
from rasa_topid.questions.vocabulary import IntentWords, is_capitalised, keys_of

_PLAIN_WORD = re.compile(r"[^\W_]+(?:['/&-][^\W_]+)*|[A-Za-z]{1,2}\.[A-Za-z]{1,4}|,")
_GREETING = re.compile(r"(?:(?:hi|hello|hey|ok|okay|so|also|just|now|please|kindly|sir|bot|,) )+")
_COURTESIES = english.words("please kindly thanks sir ,")
_PERSONAL = re.compile(r"\b(?:(?:^|first |last |user ?|full )name|person|password|address|secret)$")
"""Entities whose values are private even when they are ordinary words."""
_SUBJECT_SHARE = 0.6
"""A value that this share of an intent's examples has, and at least three, is what the intent is about."""
_SURE_SLIP = 7
"""The letters of a word long enough to have only one likely spelling."""
_HABIT = 3
"""A word in this many examples is meant, whatever the dictionary says."""

_UNFINISHED = re.compile(
    r"^(?:[CS,]|[IT][^VW])|(?:[CS,PY]|[^VEIT]D)$|^[^WBXMH].*[ITbBW]$|^[^NLKVEAR]?$|^W.[ITD]?$"
)
# A question, a sentence with a subject and a verb, a command, or a title.
_WHOLE = re.compile(
    rf"(?:[IT]?W|[BXMHiyoV]).*|Y?{BARE_THING}{BARE_TAIL}(?:C{BARE_THING}|[BXMHEVW].*|T[VE].*)?|E.*|R|A"
)
_NEEDS_ARTICLE = re.compile(r"(?<=[VEITBHUm])[ANK]*N(?![ANLK9])")
_FAULTY_SHAPES = {
    "a question in the order of a statement": (
        r"^W[ANLRI]*[iy](?!$)|^W[DP][ANLK]+[BMXHVE]|^W[AR]?[DP]?[ANLK]+[BM]E?[VE]?$"
    ),
    "a question with no verb": r"^W(?!.*[BXMHVE])|^W[RA]?V",
    "two verbs that do not fit": r"[MX][iy]?[TE]|^iVV|BiV|^iBV|MM|BB",
    "two articles": r"PD|PP|Y[DP]",
}
_CLASHES = re.compile(
    r"\b(\w+) \1\b|^i (?:is|are|has|does|\w+ing)\b|\b(?:does|is|has) (?:i|you|we)\b|\b(?:me|us) to know\b"
    r"|\b(?:explain|suggest|say|recommend|describe) (?:me|about)\b|\b(?:tell|give) about\b",
    re.IGNORECASE,
)
_SUPERLATIVE = re.compile(r"best|worst|\w{2,}est")


def proofread(example: Example, message: Message, words: IntentWords) -> Sentence:
    """The example without its courtesies, in the bot's own spelling, and with its details marked."""
    sentence = Sentence.read(message)
    sentence = sentence.after(_GREETING) or sentence
    tokens = [token for token in sentence.tokens if token.lower not in ("please", "kindly")]
    while tokens and tokens[-1].lower in _COURTESIES:
        tokens.pop()
    cased = _cased([_mended(token, words) for token in tokens], words, is_capitalised(example.text))
    return Sentence(tuple(_marked(token, example, words) for token in cased))


def is_plain(sentence: Sentence) -> bool:
    """Whether it has no address, mention, markup, long number or obscenity."""
    return not (english.OBSCENE.search(sentence.text) or re.search(r"\d{4}", sentence.text)) and all(
        _PLAIN_WORD.fullmatch(token.text) for token in sentence.tokens
    )


def faults(sentence: Sentence, words: IntentWords) -> list[str]:
    """What a careful reader would object to, in words that the builder can act on."""
    found = [
        f"a word that may be misspelt, '{token.text}'"
        for token in sentence.tokens
        if not (token.is_known or _is_meant(token, words))
    ]
    found += [fault for fault, shape in _FAULTY_SHAPES.items() if re.search(shape, sentence.shape)]
    if re.match("W[NLK]+[EVMB]", sentence.shape) and sentence.tokens[0].lower in (
        "how",
        "why",
        "when",
        "where",
    ):
        found.append("a question in the order of a statement")
    ends_in_particle = sentence.shape[0] in "Vi" and sentence.tokens[-1].lower in english.PARTICLES
    if (_UNFINISHED.search(sentence.shape) and not ends_in_particle) or not _WHOLE.fullmatch(sentence.shape):
        found.append("an unfinished sentence")
    if _CLASHES.search(sentence.text) or any(_disagreements(sentence)):
        found.append("words that do not agree")
    # "Cancel booking" will do on a button, but not "Where is office?" Whoever writes some articles
    # leaves the others out on purpose, as in "the rules for approval".
    if (
        re.search("[WBXMHiym]", sentence.shape)
        and "D" not in sentence.shape
        and any(missing_articles(sentence))
    ):
        found.append("a missing article")
    return found


def missing_articles(sentence: Sentence) -> Iterator[Token]:
    for match in _NEEDS_ARTICLE.finditer(sentence.shape):
        noun, before = sentence.tokens[match.end() - 1], sentence.tokens[: match.start()]
        is_kind = [token.lower for token in before[-2:]] in (["type", "of"], ["kind", "of"])
        if noun.text.islower() and not is_kind and not noun.text.endswith("ing"):
            yield noun
    for match in re.finditer("(?<![DPYB])A(?=[ANL]*L(?![ANLK]))", sentence.shape):
        if _SUPERLATIVE.fullmatch(sentence.tokens[match.start()].lower):
            yield sentence.tokens[match.start()]


def _disagreements(sentence: Sentence) -> Iterator[Token]:
    for one, following in pairwise(sentence.tokens):
        if one.lower in ("a", "an") and one.lower != english.indefinite_article(following.text):
            yield one
    # The noun after "is the", "are the" and "a".
    for match in re.finditer("(?:B[DPY]|D)[ANLK]*[NL](?![ANLKC])", sentence.shape):
        first, noun = sentence.tokens[match.start()], sentence.tokens[match.end() - 1]
        is_plural = lexicon.is_plural(noun.lower) and not english.is_mass(noun.lower.removesuffix("ings"))
        if (first.lower in ("is", "a", "an") and is_plural) or (first.lower == "are" and noun.tag == "N"):
            yield first


def _mended(token: Token, words: IntentWords) -> Token:
    """Puts right a slip that was pasted from example to example, where a long word leaves no doubt."""
    if (
        token.is_known
        or not token.text.islower()
        or len(token.text) < _SURE_SLIP
        or words.bot.uses(token.text) < 2
    ):
        return token
    near = lexicon.near_words(token.text)
    return replace(token, text=min(near), is_known=True) if len(near) == 1 else token


def _cased(tokens: Sequence[Token], words: IntentWords, hides_names: bool) -> Iterator[Token]:
    """Capitals for names and acronyms only. An ordinary word keeps one if the builder always gives it one."""
    before = ""
    for is_titled, group in groupby(tokens, key=lambda token: token.text.istitle() and token.tag in "ANLK"):
        run = list(group)
        spelt = [_spelling(token, words) for token in run]
        if is_titled and before and not hides_names:
            # "To Bill" is a person, however the other examples use the word.
            is_person = before in "ITVB" and [token.tag for token in run] == ["N"]
            if is_person or not all(lexicon.is_word(token.lower) for token in run):
                spelt = [
                    usual if usual.isupper() else token.text for token, usual in zip(run, spelt, strict=True)
                ]
            elif any(map(str.islower, spelt)):
                spelt = [usual.lower() if usual.istitle() else usual for usual in spelt]
        yield from (replace(token, text=text) for token, text in zip(run, spelt, strict=True))
        before = run[-1].tag


def _spelling(token: Token, words: IntentWords) -> str:
    if _is_code_word(token):
        return token.text.upper()
    if token.tag not in "NLKA9":
        return token.text if token.tag == "i" and len(token.text) == 1 else token.lower
    usual = words.bot.spelling(token.text)
    if not usual.islower():
        return usual
    is_acronym = (
        not token.is_known and usual.isalpha() and (len(usual) <= 3 or not re.search("[aeiouy]", usual))
    )
    if is_acronym and (token.tag == "K" or words.bot.uses(usual) >= _HABIT):
        return usual.upper()
    return english.SPELLINGS.get(usual, usual.capitalize() if token.tag == "K" else usual)


def _marked(token: Token, example: Example, words: IntentWords) -> Token:
    start = token.span[0]
    entity = next((one.name for one in example.entities if one.start <= start < one.end), "")
    keys = keys_of(token.text)
    is_name = token.tag == "K" or (token.tag in "NL" and token.text.istitle())
    is_personal = bool(_PERSONAL.search(name_as_text(entity)))
    is_term = _is_code_word(token) and words.bot.uses(token.text) > 1 and not entity
    if is_personal:
        is_detail = True
    elif (keys and keys <= words.named) or is_term:
        is_detail = False
    elif token.tag == "9" or token.lower in english.DATES or (entity and is_name):
        is_detail = True
    else:
        is_subject = bool(keys) and all(
            words.counts[key] >= max(_SUBJECT_SHARE * words.size, _HABIT if is_name else 2)
            or (not entity and min(words.counts[key], words.bot.spread[key]) >= _HABIT)
            for key in keys
        )
        is_detail = bool(entity or is_name) and not is_subject
    is_private = is_detail and (is_personal or is_name or token.tag == "9" or not token.is_known)
    tag = "K" if is_name else token.tag
    return replace(token, tag=tag, entity=entity, is_detail=is_detail, is_private=is_private)


def _is_code_word(token: Token) -> bool:
    """ "2FA" and "MP3" name things, where "5pm" and "2nd" are values."""
    return bool(re.fullmatch(r"\d(?!am|pm|st|nd|rd|th)[a-z]{2}|[a-z]{2}\d", token.lower))


def _is_meant(token: Token, words: IntentWords) -> bool:
    is_habit = token.lower in words.name or words.bot.uses(token.text) >= _HABIT
    return token.text[1:2].isupper() or (is_habit and not lexicon.near_words(token.lower))
