import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from rasa_topid.entities.extractor import EntityExtractor
from rasa_topid.entities.found import MarkedEntity
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.intents.values import KnownValues
from rasa_topid.message import Analyser
from tests.entities.travel import NLU

MARK = re.compile(r"\[([^]]+)](?:\((\w+)\)|(\{.*?}))")
VALUES = KnownValues(
    lookups={"dish": ["gado gado", "bubble and squeak"]},
    synonyms={"the big apple": "New York"},
    regexes={"reference": [r"[A-Z]{2}-\d{4}"], "greeting": ["hello"]},
)


def example(marked, intent):
    entities = []
    while mark := MARK.search(marked):
        details = json.loads(mark[3]) if mark[3] else {"entity": mark[2]}
        entities.append(
            MarkedEntity(details.pop("entity"), mark.start(), mark.start() + len(mark[1]), **details)
        )
        marked = marked[: mark.start()] + mark[1] + marked[mark.end() :]
    return Example(marked, intent, tuple(entities))


EXAMPLES = [
    example(line[2:], block["intent"])
    for block in YAML(typ="safe", pure=True).load(NLU)["nlu"]
    if "intent" in block
    for line in block["examples"].splitlines()
]


@pytest.fixture(scope="module")
def extractor():
    return EntityExtractor.fit(EXAMPLES, Analyser.default(), VALUES)


def extract(extractor, text):
    return extractor.extract(Analyser.default().analyse(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fly from Rome to Paris", [("Rome", "city", "from"), ("Paris", "city", "to")]),
        (
            "a flight to Lisbon from Buenos Aires",
            [("Lisbon", "city", "to"), ("Buenos Aires", "city", "from")],
        ),
        ("I need a flight to Ouagadougou!", [("Ouagadougou", "city", "to")]),
        ("I need a flight to Oslo 🙂", [("Oslo", "city", "to")]),
        ("book a ticket from the big apple", [("New York", "city", "from")]),
        ("do you have bubble and squeak?", [("bubble and squeak", "dish", None)]),
        ("it says QQ-5521 on my ticket", [("QQ-5521", "reference", None)]),
        ("Madrid", [("Madrid", "city", None)]),
        ("hello", []),
        ("I want to book a flight please", []),
        ("", []),
    ],
)
def test_it_finds_values_old_and_new_with_their_roles(extractor, text, expected):
    assert [(found.value, found.name, found.role) for found in extract(extractor, text)] == expected


def test_groups_follow_the_order_of_the_sentence(extractor):
    found = extract(extractor, "I would like a small salad and a large curry")
    assert [(e.text, e.group) for e in found] == [
        ("small", "1"),
        ("salad", "1"),
        ("large", "2"),
        ("curry", "2"),
    ]


def test_a_saved_or_refitted_extractor_gives_the_same(extractor, tmp_path):
    extractor.save(tmp_path)
    text = "fly from the big apple to Lisbon with a small gado gado"
    for other in (EntityExtractor.load(tmp_path), EntityExtractor.fit(EXAMPLES, Analyser.default(), VALUES)):
        assert extract(other, text) == extract(extractor, text) != []


@pytest.mark.parametrize("entities", [(), (Entity("gap", 2, 3),)])
def test_with_no_word_marked_it_finds_nothing(tmp_path, entities):
    EntityExtractor.fit([Example("hi there", "greet", entities)], Analyser.default(), VALUES).save(tmp_path)
    assert extract(EntityExtractor.load(tmp_path), "hello, gado gado") == []


def test_marks_that_overlap_or_cut_a_word_teach_whole_words():
    marks = (Entity("city", 7, 11), Entity("place", 7, 12))
    extractor = EntityExtractor.fit([Example("fly to Paris", "fly", marks)], Analyser.default())
    assert [found.text for found in extract(extractor, "fly to Paris")] == ["Paris"]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["fly to Rome ", "AB-1234", "a large soup, " * 90]) | st.text(), max_size=5))
def test_any_text_gives_ordered_spans_and_plain_json(extractor, parts):
    text, done = "".join(parts), 0
    for found in extract(extractor, text):
        assert done <= found.start < found.end
        assert text[found.start : found.end] == found.text
        assert 0 <= found.confidence <= 1
        json.dumps(found.to_dict(), allow_nan=False)
        done = found.end
