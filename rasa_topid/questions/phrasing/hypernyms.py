"""Broader words, from the table that `wordnet/derive.py` takes out of WordNet."""

import gzip
from functools import cache
from pathlib import Path
from typing import Literal

TABLE = Path(__file__).parent / "wordnet" / "hypernyms.tsv.gz"


def of(word: str, word_class: Literal["noun", "verb"]) -> str:
    """The word's hypernyms, nearest first, with spaces between. Empty if it has none that we would say."""
    return _table().get((word_class, word), "")


@cache
def _table() -> dict[tuple[str, str], str]:
    rows = (line.split("\t") for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines())
    return {(word_class, word): broader for word_class, word, broader in rows}
