import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.discovery import files
from rasa_topid.discovery.sources import read_source
from rasa_topid.errors import TopidError

TEXTS = ["hi, cancel my café order", 'the "gold" plan; how much?']


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [message.text for message in read_source(tmp_path / name, **options).messages]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "{}\n{}\n"),
        ("windows.txt", "\ufeff{}\r\n\r\n{}"),
        ("old-mac.log", "{}\r{}\r"),
        ("one-column.csv", 'Message\n{}\n"the ""gold"" plan; how much?"\n'),
        ("commas.CSV", 'id,text\n1,"{}"\n,\nid,text\n2,"the ""gold"" plan; how much?",\n'),
        ("padded.csv", 'id,text\n1,"{}\0\0"\n2,"the ""gold"" plan; how much?"\n'),
        ("spaced.csv", 'id, text\n1, "{}"\n2, "the ""gold"" plan; how much?"\n'),
        ("titled.csv", 'sep=;\nMessages\n\nid; User Message \n1;{}\n2;"the ""gold"" plan; how much?"\n'),
        ("speakers.tsv", "role\ttext\nuser\t{}\nAgent\tHow can I help?\nuser\t{}\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_exports_give_the_same_messages(read, name, content, encoding):
    assert read(name, content.format(*TEXTS).encode(encoding)) == TEXTS


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(json.dumps({"id": 1, "text": text}) for text in TEXTS),
        "\n\n".join(json.dumps(text) for text in TEXTS),
        json.dumps([{"Utterance": text} for text in [*TEXTS, None]], indent=2),
        json.dumps({"messages": [{"text": text} for text in TEXTS]}),
        json.dumps({"sender_id": "a", "events": [{"event": "user", "text": text} for text in TEXTS]}),
        "\n".join(
            json.dumps({"sender_id": "a", "event": kind, "timestamp": 1, "text": text})
            for text in TEXTS
            for kind in ("user", "bot")
        ),
    ],
)
def test_json_in_its_usual_shapes(read, content):
    assert read("messages.jsonl", content) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("pandas.csv", ",text,label\n0,refund me,question\n1,new card,a\n", ["refund me", "new card"]),
        ("bare.csv", "refund me\nquestion\nnew card\n", ["refund me", "question", "new card"]),
        ("bare.tsv", 'id\ttext\n1\t"gold" plan please\n', ['"gold" plan please']),
        ("chat.log", '[\n {"file": "a.png"},\n {"role": "tool", "text": "200"},\n {"text": "hi"}]', ["hi"]),
    ],
)
def test_look_alikes_do_not_mislead(read, name, content, texts):
    assert read(name, content) == texts


def test_a_column_and_an_encoding_can_be_named(read):
    content = f'text,Anliegen\nno,"{TEXTS[0]}"\n'.encode("cp1252")
    assert read("excel.csv", content, column="anliegen", encoding="cp1252") == TEXTS[:1]


def test_lines_stay_as_given(read):
    texts = ["  spaced ", "/restart", "one\u2028line\x0c", "spaced", "spaced"]
    assert read("messages.txt", "\n".join(texts)) == texts


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("a.txt", "café".encode("cp1252"), "--encoding cp1252"),
        ("a.xlsx", b"PK\x03\x04", "Save it as CSV"),
        ("a.csv", "id,note\n1,hello\n", "--column"),
        ("a.csv", "id,text\n1,hello\n2,well, hello\n", "Line 3 .* more cells"),
        ("a.csv", 'id,text\n1,"hello\n2,goodbye\n', "Line 2 .* not valid CSV"),
        ("a.jsonl", '{"text": "hi"}\n{"text": \n', "not valid JSON"),
        ("a.jsonl", '\n\n{"note": "hi"}\n', "Line 3 .* --column"),
        ("a.csv", "id,type,subject\n1,question,hello\n", "--column"),
        ("a.jsonl", '{"events": [1]}', "not as Rasa 3 writes it"),
        pytest.param("a.json", "[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, content, error):
    with pytest.raises(TopidError, match=error):
        read(name, content)


@given(st.lists(st.text("ab ,;\t\"'\n|é").map("x{}".format), max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_comes_back(texts, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, lineterminator="\n").writerows(enumerate(["text", *texts]))
    assert [message.text for message in files.read_table(table.getvalue(), "a.csv", None)] == texts


@given(st.lists(st.sampled_from([*'{}[]",;:\n\0 1', '"text"', "text", '"events"', "null"])).map("".join))
def test_any_content_is_read_or_refused(content):
    text = files.decode(content.encode(), "a", "utf-8")
    for reader in (files.read_table, files.read_json):
        try:
            assert all(isinstance(record.conversation, str) for record in reader(text, "a", None))
        except TopidError as error:
            assert "\n" not in str(error)
