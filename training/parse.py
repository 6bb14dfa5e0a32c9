"""Label texts with spaCy's word classes, verbs and objects. Needs spaCy, and nothing of rasa-topid.

python training/parse.py MODEL < texts.jsonl > parsed.jsonl
"""

import json
import re
import sys

import spacy
from spacy.tokens import Doc, Token

_QUESTION = re.compile(r"(wh(at|ere|en|y|o|ich)|how|can|could|is|are|do|does|did|will|would|should)", re.I)
_MODIFIERS = {"amod", "compound", "nmod", "nummod"}


def as_edited(text: str) -> str:
    """The text with the capitals and full stop that spaCy was trained on. Offsets are kept."""
    text = re.sub(r"^[a-z]|\bi\b", lambda letter: letter[0].upper(), text)
    return text + ("?" if _QUESTION.match(text) else ".") if text[-1:].isalnum() else text


def span(first: Token, last: Token) -> list[int]:
    return [first.idx, last.idx + len(last)]


def verbs_and_objects(doc: Doc) -> list[dict]:
    found = []
    for noun in doc:
        verb = noun.head
        if noun.dep_ != "dobj" or noun.pos_ not in ("NOUN", "PROPN") or verb.pos_ != "VERB":
            continue
        particle = next((word for word in verb.rights if word.dep_ == "prt" and word.i == verb.i + 1), verb)
        for head in (noun, *noun.conjuncts):
            first = next((word.left_edge for word in head.lefts if word.dep_ in _MODIFIERS), head)
            found.append({"action_span": span(verb, particle), "object_span": span(first, head)})
    return found


def fits(place: list[int], text: str) -> bool:
    return 0 < place[1] - place[0] == len(text[slice(*place)].strip())


def main() -> None:
    parser = spacy.load(sys.argv[1], exclude=["ner", "lemmatizer"])
    rows = ((as_edited(row["text"]), row) for row in map(json.loads, sys.stdin))
    for doc, row in parser.pipe(rows, as_tuples=True, batch_size=128):
        classes = [[*span(word, word), word.pos_] for word in doc if word.idx < len(row["text"])]
        # spaCy may take the added full stop, or stray spaces, into a phrase.
        intents = [
            pair for pair in verbs_and_objects(doc) if all(fits(s, row["text"]) for s in pair.values())
        ]
        print(json.dumps({**row, "intents": intents, "classes": classes}))


if __name__ == "__main__":
    main()
