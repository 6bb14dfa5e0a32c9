"""Words as people count them, put together from the encoder's, which end at every punctuation mark."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

# Inside "don't", "top-up", "user_id", "10:30" and "2,500.00".
_JOINER = re.compile(r"(?<=[^\W_])['’_-](?=[^\W_])|(?<=\d)[.,:/](?=\d)")
# Pictures, skin tones, their joiners, and the spaces between them.
_EMOJI_PARTS = {"So", "Sk", "Cf", "Zs"}
_CONTENT = {"NOUN", "PROPN", "ADJ", "VERB"}


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    word_class: str
    """A Universal POS tag, such as NOUN or VERB."""


def snug(text: str, start: int, end: int) -> tuple[int, int]:
    """A phrase's span without emoji at its edges, and with an accent typed after its last letter."""
    is_emoji = [unicodedata.category(mark) in _EMOJI_PARTS or mark == "\ufe0f" for mark in text[start:end]]
    if all(is_emoji):
        return start, end
    start, end = start + is_emoji.index(False), end - is_emoji[::-1].index(False)
    while end < len(text) and unicodedata.combining(text[end]):
        end += 1
    return start, end


def group_pieces(text: str, spans: Sequence[tuple[int, int]]) -> list[range]:
    """For each word, the positions in `spans` of its pieces."""
    joints = {edge for joiner in _JOINER.finditer(text) for edge in joiner.span()}
    starts = [place for place, (start, _) in enumerate(spans) if not place or start not in joints]
    return [range(*bounds) for bounds in zip(starts, [*starts[1:], len(spans)], strict=False)]


def join_pieces(text: str, spans: Sequence[tuple[int, int]], classes: Sequence[str]) -> list[Word]:
    words = []
    for pieces in group_pieces(text, spans):
        first, last = pieces[0], pieces[-1]
        # A compound is of its head's class ("e-mail"), unless that is a particle ("sign-in").
        is_headed = text[spans[last - 1][0]] == "-" and classes[last] in _CONTENT
        start, end = spans[first][0], spans[last][1]
        words.append(Word(text[start:end], start, end, classes[last if is_headed else first]))
    return words
