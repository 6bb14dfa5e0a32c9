import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.errors import TopidError
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.markup import parse_markup
from rasa_topid.open_intents.scores import compare, similarity

MARKED = "[reserve](action) a [seat](object) 💺"
ROWS = [
    {"text": "reserve a seat 💺", "intents": [{"action_span": [0, 7], "object_span": [10, 14]}]},
    {"text": "hello", "intents": []},
]
FILES = {
    "lines.txt": f"# flights\n{MARKED}\n\nhello\n",
    "bullets.md": f"- {MARKED}\n- hello",
    "nlu.yml": f'version: "3.1"\nnlu:\n- intent: any\n  examples: |\n    - {MARKED}\n    - hello\n'
    "- lookup: seats\n  examples: |\n    - aisle\n",
    "long.YAML": f"nlu:\n- intent: any\n  examples:\n  - text: |\n      {MARKED}\n  - text: hello\n",
    "spans.jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS),
}


def pairs(line):
    row = parse_markup(line)
    return [" ".join(row["text"][slice(*span)] for span in intent.values()) for intent in row["intents"]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("[sell](action) a [car](object), [buy](action) a [bike](object)", ["sell car", "buy bike"]),
        ("[buy](action) [tea](object) and [milk](object)", ["buy tea", "buy milk"]),
        ("[wash](action) and [dry](action) the [cups](object)", ["wash cups", "dry cups"]),
        ("[find](action) a [room](object) and [book](action) it", ["find room", "book room"]),
        ("My [tap](object) drips. [Fix](action) it", ["Fix tap"]),
        ("[tap](object): [fix](action) it, [send](action) a [bill](object)", ["fix tap", "send bill"]),
        ("[ pay ](Action) the [rent](OBJECT) [soon]", ["pay rent"]),
        (
            '[tap]{"entity": "object", "group": 1} and [door](object): [oil](action) this, '
            '[fix]{"entity": "action", "group": "1"} that',
            ["oil door", "fix tap"],
        ),
    ],
)
def test_marks_pair_up_as_a_reader_would_pair_them(line, expected):
    assert pairs(line) == expected


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_every_format_gives_the_same_rows(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(FILES[name], encoding=encoding, newline=newline)
    assert read_labelled(tmp_path / name) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "hi\n[pay](acton) [rent](object)", "line 2: 'acton' is no label.*Did you mean 'action'"),
        ("a.txt", "[pay](action) up", "line 1: An action has no object"),
        ("a.txt", "[pay] (action) [rent] (object)", "line 1: The mark .* is incomplete"),
        ("a.txt", "[pay](action [rent](object)", "incomplete"),
        ("a.txt", "[pay]{entity: action} [rent](object)", "is not JSON"),
        ("a.txt", "#1 [pay](action) up", "line 1: An action has no object"),
        ("a.txt", "h\0i\0", "looks like UTF-16"),
        ("a.csv", "text\nhello", "is a table"),
        ("a.txt", "\n# nothing\n", "has no examples"),
        pytest.param("a.txt", "x" * 100_001, "longer than 100,000", id="long"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - hi\n    - [pay](verb)", "line 5: 'verb'"),
        ("a.yml", "nlu:\n\t- intent: a", "line 2: This is not valid YAML"),
        ("a.yml", "nlu:\n- intent: a\n  examples: >\n    - hi\n    - ho", r"Write `examples: \|`"),
        ("a.jsonl", '{"text": "hi"}', 'line 1: A row needs "text"'),
        ("a.jsonl", '{"text": "hi", "intents": [{"action_span": [0, 9]}]}', "within the text"),
        ("a.jsonl", '{"text": "go on", "intents": [{"action": "go", "action_span": [0, 1]}]}', "not 'go'"),
        ("a.jsonl", '{"text": " go on", "intents": [{"action_span": [0, 2]}]}', "covers ' g'"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(TopidError, match=message):
        read_labelled(tmp_path / name)


def test_a_file_that_is_missing_or_not_utf8_is_named(tmp_path):
    with pytest.raises(TopidError, match="cannot be read"):
        read_labelled(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text(MARKED, encoding="utf-16")
    with pytest.raises(TopidError, match="Save it as UTF-8"):
        read_labelled(tmp_path / "a.txt")


PIECES = [
    *"[](){}\n:-\"' &*!",
    "[a](action)",
    "[b](object)",
    '{"entity": "action"}',
    "nlu:",
    "examples:",
    "text",
]


@given(st.sampled_from(["", *FILES.values()]), st.lists(st.sampled_from(PIECES) | st.text(max_size=3)))
def test_any_file_is_read_or_refused_clearly(tmp_path_factory, start, pieces):
    for name in ("fuzz.txt", "fuzz.yml", "fuzz.jsonl"):
        path = tmp_path_factory.getbasetemp() / name
        path.write_text(start + "".join(pieces), encoding="utf-8")
        with suppress(TopidError):
            for row in read_labelled(path):
                assert all(row["text"][slice(*span)].strip() for i in row["intents"] for span in i.values())


def test_scores_count_texts_words_and_distinct_pairs(encoder):
    gold = [parse_markup(line) for line in ["[set up](action) a [new phone](object)", "hi there", MARKED]]
    lines = ["[set](action) up a new [phone](object)", "[hi](action) [there](object)", ROWS[0]["text"]]
    predicted = [parse_markup(line) for line in lines]
    scores = compare(gold, predicted)
    assert (scores["exists"].f1, scores["pairs"].f1) == (0.5, 0.5)
    assert (scores["words"].precision, scores["words"].recall) == pytest.approx((2 / 4, 2 / 6))
    assert similarity(gold, gold, encoder) == pytest.approx(1)
    assert 0.3 < similarity(gold, predicted, encoder) < 0.5
