"""A text as tagged words, with one letter for each, so that a regular expression can check its grammar.

    N a noun that needs an article    L a plural or mass noun      K a name          A an adjective
    V a verb's base form              E another form of a verb     U its particle    R an adverb
    9 a number                        , a comma                    # other punctuation

The letters of the closed classes are in `english.CLOSED_CLASSES`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rasa_topid import english, lexicon
from rasa_topid.encoder import tidy
from rasa_topid.message import Message, Span
from rasa_topid.open_intents.words import Word

_MODIFIERS = "(?:ACA|[ANLK]){0,3}"
THING = f"(?:(?:D?[DP]){_MODIFIERS}[NLK]|{_MODIFIERS}[LK])"
"""A noun phrase with the article that it needs."""
BARE_THING = f"(?:(?:D?[DP])?{_MODIFIERS}[NLK])"
"""One that may lack it, as on a button."""
TAIL = f"(?:[IT]{THING}|b{BARE_THING}){{0,2}}"
BARE_TAIL = f"(?:[ITb]{BARE_THING}){{0,2}}"

_GLUE = frozenset("./&@:+")
_OPEN_CLASSES = {"ADJ": "A", "ADV": "R", "NUM": "9", "INTJ": "R", "ADP": "I", "SCONJ": "S", "CCONJ": "C"}


@dataclass(frozen=True)
class Token:
    text: str
    tag: str
    span: Span = (0, 0)
    is_known: bool = True
    """Whether the lexicon or the encoder knows the word. If not, it is jargon, a name or a slip."""
    entity: str = ""
    is_detail: bool = False
    """Whether it belongs to one request, as a date or a name does, and not to all of its kind."""
    is_private: bool = False
    """Whether it is a detail that may be somebody's own: a name, a number, a password."""

    @property
    def lower(self) -> str:
        return self.text.lower()


@dataclass(frozen=True)
class Sentence:
    tokens: tuple[Token, ...]

    @classmethod
    def read(cls, message: Message) -> "Sentence":
        whole_pieces = set(message.encoding.token_spans)
        tokens = [
            token
            for word in _glued(message.reading.words, tidy(message.text))
            for token in _tokens(word, (word.start, word.end) in whole_pieces)
        ]
        while tokens and tokens[-1].tag in ",#":
            tokens.pop()
        return cls(tuple(_in_context(tokens)))

    @cached_property
    def shape(self) -> str:
        return "".join(token.tag for token in self.tokens)

    @cached_property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens).replace(" ,", ",")

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> "Sentence":
        return Sentence(self.tokens[part])

    def has_shape(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self.shape))

    def after(self, opening: re.Pattern[str]) -> "Sentence | None":
        """What follows the opening words, if they are there. The pattern takes each word's space with it."""
        match = opening.match("".join(f"{token.lower} " for token in self.tokens))
        return self[match[0].count(" ") :] if match else None

    @property
    def turned(self) -> str:
        """The words as the bot says them back: "your card" for "my card"."""
        return " ".join("your" if token.tag == "P" else token.text for token in self.tokens)


def _glued(words: Sequence[Word], text: str) -> Iterator[Word]:
    """The words, with "Q&A" and each address in one piece."""
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        is_inner = word.text in _GLUE and bool(text[word.end : word.end + 1].strip())
        if last and last.end == word.start and (is_inner or last.text in _GLUE):
            runs[-1].append(word)
        else:
            runs.append([word])
    for first, *rest in runs:
        end = rest[-1].end if rest else first.end
        yield Word(text[first.start : end], first.start, end, "PROPN" if rest else first.word_class)


def _tokens(word: Word, is_one_piece: bool) -> Iterator[Token]:
    lower, span = word.text.lower(), (word.start, word.end)
    parts = english.spelt_out(lower)
    if parts[1:] == ["not"]:
        yield Token(english.negated(parts[0]), english.CLOSED_CLASSES[parts[0]], span)
    elif parts != [lower] or lower in english.CLOSED_CLASSES:
        for part in parts:
            yield Token("I" if part == "i" else part, english.CLOSED_CLASSES.get(part, "V"), span)
    elif not any(map(str.isalnum, lower)):
        yield Token(lower, "," if lower == "," else "#", span)
    else:
        # Of three letters or fewer, the encoder knows nearly any string.
        halves = re.split("[-/]", lower.removesuffix("'s"))
        is_known = all(map(lexicon.is_word, halves)) or (is_one_piece and len(lower) > 3)
        yield Token(word.text, _open_class(word), span, is_known)


def _open_class(word: Word) -> str:
    lower = word.text.lower()
    if any(map(str.isdigit, lower)):
        return "9"
    if word.word_class in ("VERB", "AUX"):
        is_new = not (lexicon.readings(lower) or lower.endswith(("ed", "ing", "s")))
        return "V" if is_new or lexicon.is_base_verb(lower) else "E"
    if word.word_class in _OPEN_CLASSES:
        return _OPEN_CLASSES[word.word_class]
    if word.word_class == "PROPN" and not (
        word.text.isupper() or all(map(lexicon.is_word, lower.split("/")))
    ):
        return "K"
    return "o" if word.word_class in ("PRON", "DET", "PART") else _noun(lower)


def _noun(word: str) -> str:
    return "L" if lexicon.is_plural(word) or english.is_mass(word) else "N"


def _in_context(tokens: Sequence[Token]) -> Iterator[Token]:
    """Mend the tags that the words on either side settle."""
    before = "^"
    for place, token in enumerate(tokens):
        after = tokens[place + 1].tag if place + 1 < len(tokens) else "$"
        tag = token.tag
        if before == "V" and token.lower in english.PARTICLES:
            tag = "U"
        elif tag in "NLA" and before in "^T" and after in "DPm" and lexicon.is_base_verb(token.lower):
            tag = "V"
        elif tag in "VE" and (before in "PA" or (place and tokens[place - 1].lower in english.ARTICLES)):
            tag = "A" if after in "ANLK" else _noun(token.lower)
        elif tag == "A" and before in "DP" and after == "$" and not lexicon.readings(token.lower).get("ADJ"):
            tag = _noun(token.lower)
        elif tag == "E" and before in "IT" and after in "IT$" and token.lower.endswith("ing"):
            tag = "L"
        yield replace(token, tag=tag)
        before = tag
