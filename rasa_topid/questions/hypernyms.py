"""Broader words, from the table that `wordnet/derive.py` takes out of WordNet."""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

_TABLE = Path(__file__).parent / "wordnet" / "hypernyms.tsv.gz"

WordClass = Literal["noun", "verb"]


def of(word: str, word_class: WordClass) -> list[str]:
    """The word's hypernyms, nearest first. Empty if it has none that we would say."""
    return _table().get((word_class, word.lower()), "").split()


def shared(words: Sequence[str], word_class: WordClass) -> list[str]:
    """The hypernyms of all the words, nearest first, but for "person": no one asks "which person ticket"."""
    first, *others = (of(word, word_class) for word in words)
    return [one for one in first if one != "person" and all(one in other for other in others)]


@cache
def _table() -> dict[tuple[str, str], str]:
    rows = (line.split("\t") for line in gzip.decompress(_TABLE.read_bytes()).decode().splitlines())
    return {(word_class, word): broader for word_class, word, broader in rows}
