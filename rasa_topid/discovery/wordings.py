"""When two texts are the same message, and when a text is no message at all."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from rasa_topid.encoder import Encoding

Item = TypeVar("Item")

_WORD = re.compile(r"\w+")
_JOINT = re.compile(r"^(\W*\b(and|also|then|plus|but)\b)+", re.IGNORECASE)
_LETTERS_A_TOKEN = 2.5


def plain(text: str) -> str:
    """The text without case, punctuation or extra spaces. A text with no words stays as it is."""
    return " ".join(_WORD.findall(text.casefold())) or text.strip()


def standing_alone(part: str) -> str:
    """One of a message's requests, without the words that join it to the one before."""
    return _JOINT.sub("", part).strip(" ,;") or part


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Up to `most` items at even steps, starting with the first."""
    count = min(len(items), most)
    return [items[step * len(items) // count] for step in range(count)]


def is_gibberish(encoding: Encoding) -> bool:
    """Whether most of the letters are in non-words, which the tokenizer cuts into crumbs."""
    bounds = pairwise([*encoding.word_starts.tolist(), len(encoding.token_ids)])
    real = noise = 0
    for (start, end), (first, last) in zip(encoding.word_spans, bounds, strict=True):
        word, tokens = encoding.text[start:end], last - first
        if not any(map(str.isalpha, word)):
            continue
        is_drummed = len(word) > 3 and len(set(word.lower())) <= len(word) / 2.5
        # The vocabulary is English, so it cannot judge other scripts.
        if not word.isascii() or (
            not is_drummed
            and (tokens <= 1 + (not word.isalpha()) * 2 or len(word) / tokens >= _LETTERS_A_TOKEN)
        ):
            real += len(word)
        else:
            noise += len(word)
    return real < 2 or noise > 2 * real
