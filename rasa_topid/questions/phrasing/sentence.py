"""A clause as a string of word classes, so that a grammar rule is a regular expression.

    N noun       J adjective    R adverb      # name, number or entity value    ? anything else
    V verb       Z "verbs"      G "verbing"   E "verbed"      U particle
    B be         X do           H have        M modal         n not             T to
    D determiner P possessive   I preposition C and, or       S but, if         W question word
    i I          y you          m me          o another pronoun

Closed classes come from a word list and open ones from the tagger, which the lexicon overrules where it must.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from rasa_topid.encoder import tidy
from rasa_topid.intents.examples import Entity
from rasa_topid import english, lexicon

CONTENT = "NJVZGE#"
_OPEN_CLASSES = {"NOUN": "N", "PROPN": "N", "ADJ": "J", "ADV": "R", "INTJ": "R", "NUM": "#"}
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_CODE = re.compile(r"[a-z]{1,2}\d|\d{1,3}[gk]")
"""A noun such as "W2" or "5G"."""
_MAX_WORDS = 60


class TaggedWord(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def word_class(self) -> str: ...


@dataclass(frozen=True)
class Token:
    word: str
    """In lower case."""
    letter: str
    typed: str = ""
    """As it was written."""
    particular: bool = False
    """A name, a number or an entity's value: true of one example only, unless most examples have it."""

    @property
    def stem(self) -> str:
        return lexicon.stem(self.word)


Clause = tuple[Token, ...]


def letters(clause: Sequence[Token]) -> str:
    return "".join(token.letter for token in clause)


def split_clauses(words: Sequence[TaggedWord], entities: Sequence[Entity] = ()) -> list[Clause]:
    """The text's clauses, divided at punctuation."""
    clauses: list[list[Token]] = [[]]
    is_heading = all(not word.text.islower() for word in words)
    for word in words[:_MAX_WORDS]:
        if not word.text.strip(".,;:!?-–—()"):
            clauses.append([])
        elif word.text not in "\"'“”":
            is_value = any(entity.start < word.end and word.start < entity.end for entity in entities)
            is_name = bool(clauses[-1]) and word.text.istitle() and not is_heading
            clauses[-1] += _tokens(word, is_value or is_name)
    return [settle(clause) for clause in clauses if clause]


def settle(tokens: Sequence[Token]) -> Clause:
    """Decide what only neighbours can: whether "on" is a particle, and "top up" a noun."""
    settled: list[Token] = []
    for position, token in enumerate(tokens):
        before = letters(settled)
        after = letters(tokens[position + 1 : position + 2])
        if settled and " " in english.SPELLINGS.get(settled[-1].word + token.word, ""):
            settled.append(Token(settled.pop().word + token.word, "N"))
        elif (
            settled and token.word.endswith("s") and (settled[-1].word, token.word[:-1]) in english.COMPOUNDS
        ):
            settled.append(Token(f"{settled.pop().word}-{token.word}", "N"))
        elif settled and (settled[-1].word, token.word) in english.COMPOUNDS:
            first = settled.pop()
            if re.search(r"(?:^|[TMiyn])R*$", before[:-1]) and (before[:-1] or after in ("", "D", "P", "I")):
                settled += [replace(first, letter="V"), replace(token, letter="U")]
            else:
                settled.append(Token(f"{first.word}-{token.word}", "N"))
        elif token.word in english.PARTICLES and _is_particle(token, settled, after):
            settled.append(replace(token, letter="U"))
        elif token.letter in "VZ" and re.search("[DP]J*$", before) and "NOUN" in lexicon.readings(token.word):
            settled.append(replace(token, letter="N"))
        else:
            settled.append(token)
    return tuple(settled)


def _is_particle(token: Token, before: Sequence[Token], after: str) -> bool:
    if token.word not in ("on", "in", "over"):
        return True
    return after in ("", "I", "R", "S") or (bool(before) and before[-1].stem in ("turn", "switch", "cash"))


def _tokens(word: TaggedWord, is_value: bool) -> Iterator[Token]:
    typed = tidy(word.text)
    for part in english.spelt_out(typed.lower()):
        if part in english.CLOSED_CLASSES:
            yield Token(part, english.CLOSED_CLASSES[part])
        elif _CODE.fullmatch(part):
            yield Token(part, "N", typed, particular=True)
        elif not _WORD.fullmatch(part):
            yield Token(part, "#" if part.isalnum() else "?", typed, particular=True)
        else:
            is_name = word.word_class == "PROPN"
            yield Token(part, _open_class(part, word.word_class), typed, is_value or is_name)


def _open_class(word: str, tagged: str) -> str:
    known = lexicon.readings(word)
    if tagged in ("NOUN", "VERB", "ADJ") and known and tagged not in known:
        if tagged == "NOUN" and (word.endswith("ing") or "ADJ" in known):
            return "N" if word.endswith("ing") else "J"
        tagged = next((option for option in ("NOUN", "VERB", "ADJ") if option in known), "ADV")
    return lexicon.verb_form(word) if tagged == "VERB" else _OPEN_CLASSES.get(tagged, "?")
