"""Write `hypernyms.tsv.gz` from WordNet 3.0. It needs nltk, with `nltk.download("wordnet")` done.

Most of a noun's hypernyms ("entry" for both credit and debit) would baffle a customer, so nouns keep only the
everyday categories below. Only a word's commonest senses count.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

from nltk.corpus import wordnet

CATEGORIES = {
    "color.n.01": "color",
    "natural_language.n.01": "language",
    "monetary_unit.n.01": "currency",
    "meal.n.01": "meal",
    "beverage.n.01": "drink",
    "edible_fruit.n.01": "fruit",
    "meat.n.01": "meat",
    "sport.n.01": "sport",
    "vehicle.n.01": "vehicle",
    "musical_instrument.n.01": "instrument",
    "metallic_element.n.01": "metal",
    "fabric.n.01": "fabric",
    "room.n.01": "room",
    "day_of_the_week.n.01": "day",
    "calendar_month.n.01": "month",
    "season.n.02": "season",
    "domestic_animal.n.01": "animal",
    "person.n.01": "person",
}


def rows() -> Iterator[tuple[str, str, list[str]]]:
    for word in sorted(filter(str.isalpha, wordnet.all_lemma_names("n"))):
        first = wordnet.synsets(word, "n")[0]
        broader = first.closure(lambda sense: sense.hypernyms())
        yield "noun", word, [CATEGORIES[sense.name()] for sense in broader if sense.name() in CATEGORIES]
    for word in sorted(filter(str.isalpha, wordnet.all_lemma_names("v"))):
        near = [parent for sense in wordnet.synsets(word, "v")[:2] for parent in sense.hypernyms()]
        far = [parent for sense in near for parent in sense.hypernyms()]
        verbs = (name for sense in near + far for name in sense.lemma_names()[:3])
        yield "verb", word, [verb for verb in verbs if verb.isalpha() and verb != word]


if __name__ == "__main__":
    lines = (
        f"{kind}\t{word}\t{' '.join(dict.fromkeys(broader))}\n" for kind, word, broader in rows() if broader
    )
    Path(__file__).with_name("hypernyms.tsv.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
