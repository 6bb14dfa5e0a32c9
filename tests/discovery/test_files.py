import csv
import io
import json
import time
from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from rasa_topid.discovery.files import read_file
from rasa_topid.discovery.sources import read_source
from rasa_topid.discovery.speakers import Speakers
from rasa_topid.errors import TopidError

TEXTS = ["hi, cancel my café order", 'the "gold" plan; how much?']


@pytest.fixture
def opened(tmp_path):
    def opened(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_source(tmp_path / name, **options)

    return opened


@pytest.fixture
def read(opened):
    return lambda *file, **options: [message.text for message in opened(*file, **options).messages]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def workbook(**sheets):
    book, content = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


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


def parsed(text, suffix):
    return read_file(text.encode(), "a", suffix, None, "utf-8", Speakers())


@given(st.lists(st.text("ab ,;\t\"'\n|é").map("x{}".format), max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_comes_back(texts, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, lineterminator="\n").writerows(enumerate(["text", *texts]))
    assert [message.text for message in parsed(table.getvalue(), ".csv").messages] == texts


PIECES = [
    *'{}[]",;:\t\n\0 1',
    '"text"',
    "text",
    '"events"',
    "null",
    "role",
    "bot",
    "User: ",
    "1/2/2027 9:00 - ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([".csv", ".json", ".txt"]))
def test_any_content_is_read_or_refused(content, suffix):
    try:
        assert all(message.text.strip() for message in parsed(content, suffix).messages)
    except TopidError as error:
        assert "\n" not in str(error)


KEYS = st.sampled_from(["text", "message", "data", "role", "events", "event", "sender_id", "id", "time", ""])
VALUES = st.sampled_from([None, 1, 1e300, True, "", "user", "bot", "two words", "{", "99/99/99"])


@given(
    st.recursive(VALUES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))
)
def test_json_of_any_shape_is_read_or_refused(value):
    try:
        assert parsed(json.dumps(value), ".json").summary().startswith("Read ")
    except TopidError as error:
        assert "\n" not in str(error)


ASKED, ANSWERED = "book a flight", "How can I help you today?"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"user_message,message\n{ASKED},{ANSWERED}"),
        ("a.csv", f"Customer Query,text\n{ASKED},{ANSWERED}"),
        ("a.csv", f"question,answer\n{ASKED},{ANSWERED}"),
        ("a.csv", f"request,text\nREQ-17,{ASKED}"),
        ("a.csv", f"author_type,body\nuser,{ASKED}\nadmin,{ANSWERED}"),
        ("a.csv", f"sender_type,content\nContact,{ASKED}\nAgent,{ANSWERED}"),
        (
            "a.csv",
            f"role,text\nend-user,{ASKED}\n" + f"AI,{ANSWERED}\nSupport Agent,{ANSWERED}\nmodel,{ANSWERED}",
        ),
        ("a.csv", f"From,Body,Direction\n+1555,{ASKED},inbound\n+1556,{ANSWERED},outbound-api"),
        ("a.csv", f"is_bot,text\nFALSE,{ASKED}\nTRUE,{ANSWERED}"),
        ("a.csv", f"inbound,text\nTrue,{ASKED}\nFalse,{ANSWERED}"),
        ("a.csv", f"type,text\nuser,{ASKED}\nbot,{ANSWERED}"),
        ("a.csv", f"author,text\nAi Nguyen,{ASKED}\nShopBot,{ANSWERED}"),
        ("a.txt", f"id\ttext\trole\n1\t{ASKED}\tuser\n2\t{ANSWERED}\tbot"),
        ("a.txt", f"text,role\n{ASKED},user\n{ANSWERED},bot"),
        ("a.txt", f"Customer: {ASKED}\nAgent: {ANSWERED}\nOur hours are 9 to 5."),
        ("a.txt", f"[10:01] Ann: {ASKED}\n[10:02] Support: {ANSWERED}"),
        ("a.json", lines({"data": [{"text": ASKED}], "message": "OK"})),
        ("a.json", lines({"message": "Success", "result": {"items": [ASKED]}})),
        ("a.json", lines({"user": {"text": ASKED}, "bot": {"text": ANSWERED}})),
        ("a.json", lines({"text": ASKED, "attachments": [{"text": "A link's preview"}]})),
        ("a.json", lines({"text": ASKED}, {"text": ANSWERED, "bot_id": "B1"})),
        ("a.json", lines({"text": ["book a ", {"type": "bold", "text": "flight"}]})),
        ("a.json", lines({"events": [{"kind": "chat", "text": ASKED}]})),
        ("a.json", lines([{"event": "user", "text": ASKED}, {"event": "bot", "text": ANSWERED}])),
        (
            "a.json",
            lines(*({"body": b, "author": {"type": t}} for b, t in [(ASKED, "lead"), (ANSWERED, "admin")])),
        ),
        (
            "a.json",
            lines(
                {"role": "user", "content": [{"type": "text", "text": ASKED}]},
                {"role": "assistant", "content": ANSWERED},
            ),
        ),
    ],
)
def test_only_what_customers_wrote_is_read(read, name, content):
    assert read(name, content) == [ASKED]


@pytest.mark.parametrize(
    ("name", "content", "doubt", "option"),
    [
        ("a.csv", f"question,text\n{ASKED},{ANSWERED}", "'question' .* or 'text'", {"column": "question"}),
        ("a.csv", f"text,text\n{ASKED},{ANSWERED}", "'text' .* or 'column 2.text'", {"column": "text"}),
        ("a.csv", f"role,text\nmember,{ASKED}\nagent,{ANSWERED}", "agent, member", {"customers": ["Member"]}),
        ("a.csv", f"role,text\nuser,{ASKED}\nadmin,{ANSWERED}", "admin, user", {"staff": ["admin"]}),
        ("a.csv", f"speaker,text\nA,{ASKED}\nB,{ANSWERED}", "'speaker' is A, B", {"customers": ["a"]}),
        ("a.csv", f"Wer,text\nuser,{ASKED}\nbot,{ANSWERED}", "'Wer' is bot, user", {"staff": ["bot"]}),
        ("a.csv", f"chat_id,from,text\n1,Ann,{ASKED}\n1,Mo,{ANSWERED}", "Ann, Mo", {"staff": ["Mo"]}),
        (
            "a.txt",
            f"1/2/27, 9:00 - Ann: {ASKED}\n1/2/27, 9:01 - Mo: {ANSWERED}",
            "Ann, Mo",
            {"staff": ["mo"]},
        ),
        (
            "a.json",
            lines({"text": ASKED}, {"words": "send my bill"}),
            "Line 2 .* 'words'",
            {"column": "text"},
        ),
        (
            "a.json",
            lines({"message": "It went well", "data": [{"text": ASKED}]}),
            "'message' .* or 'data.text'",
            {"column": "data.text"},
        ),
        (
            "a.xlsx",
            workbook(In=[["text"], [ASKED]], Out=[["text"], [ANSWERED]]),
            "'In.text' .* or 'Out.text'",
            {"column": "In.text"},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_two_possible_readings_are_named_and_an_option_settles_it(read, name, content, doubt, option):
    with pytest.raises(TopidError, match=doubt):
        read(name, content)
    assert read(name, content, **option) == [ASKED]


def test_every_row_can_be_taken_for_a_customers_and_a_stranger_is_named(read):
    content = "role,text\nadmin,add a user\nagent,export my listings"
    assert read("a.csv", content, customers=["all"]) == ["add a user", "export my listings"]
    with pytest.raises(TopidError, match=r"No row .* is from 'Mo'"):
        read("a.csv", content, staff=["Mo"])


def test_a_doubt_shows_no_secret(read):
    with pytest.raises(TopidError, match='"my pin is 0000"'):
        read("a.csv", "question,text\nmy pin is 4821,thank you")


def test_records_may_each_have_their_own_name_for_the_text(read):
    assert read("a.jsonl", lines({"text": TEXTS[0]}, {"transcript": TEXTS[1]})) == TEXTS


def test_the_summary_accounts_for_every_row(opened):
    log = opened("a.csv", "Export of May\nrole,Body\nuser,hi\nbot,hello\nbot,bye\nuser,\nrole,Body\nuser,ok")
    assert log.summary() == (
        "Read 2 messages from the column 'Body'. "
        "Skipped 2 titles and repeated headers, 2 from staff or a bot (role: bot), 1 with no text."
    )


@pytest.mark.parametrize("column", [None, "data"])
def test_rasas_events_table_in_any_order_and_format(opened, column):
    events = [{"event": "user", "text": TEXTS[0]}, {"event": "bot", "text": ANSWERED}]
    events += [{"event": "user", "text": TEXTS[1], "timestamp": 1798000000}]
    header = ["id", "sender_id", "type_name", "data"]
    rows = [[8 + n, "s1", event["event"], json.dumps(event)] for n, event in enumerate(events)][::-1]
    table = io.StringIO()
    csv.writer(table).writerows([header, *rows])
    records = lines([dict(zip(header, row, strict=True)) for row in rows])
    for file in [
        ("a.csv", table.getvalue()),
        ("a.json", records),
        ("a.xlsx", workbook(events=[header, *rows])),
    ]:
        messages = opened(*file, column=column).messages
        assert [(message.conversation, message.text) for message in messages] == [("s1", t) for t in TEXTS]
        assert messages[1].time.timestamp() == 1798000000


def test_a_workbook_with_a_title_dates_and_a_sheet_of_notes(opened):
    sent = datetime(2027, 2, 3, 9, 30)
    rows = [["Chats"], [], ["Sent at", "Chat ID", "Message"], [sent, 7, TEXTS[0]], [None, 8, 404]]
    log = opened("a.xlsx", workbook(Notes=[["made by", "Ann"]], Chats=rows))
    assert [(message.text, message.conversation) for message in log.messages] == [
        (TEXTS[0], "7"),
        ("404", "8"),
    ]
    assert log.messages[0].time == sent.replace(tzinfo=timezone.utc)
    assert "1 rows of the sheet 'Notes'" in log.summary()
    assert len(opened("a.xlsx", workbook(Only=[[text] for text in TEXTS])).messages) == 2


@pytest.mark.parametrize(
    "opening",
    ["13/02/2027, 09:00 - ", "[2/13/27, 9:00:00\u202fAM] ", "13.02.27, 09:00 - ", "2027-02-13 09:00 "],
)
def test_whatsapp_gives_only_what_was_typed(opened, opening):
    turns = ["Messages are end-to-end encrypted.", "Ann: note: two\nlines", "Bo: <Media omitted>"]
    turns += ["Bo: \u200eimage omitted", "Bo: a refund <This message was edited>", "Cy: an invoice"]
    log = opened("chat.txt", "\n".join(opening + turn for turn in turns))
    assert [message.text for message in log.messages] == ["note: two\nlines", "a refund", "an invoice"]
    assert log.messages[0].time == datetime(2027, 2, 13, 9, tzinfo=timezone.utc)
    assert "3 notices and attachments" in log.summary()


def test_plain_lines_with_colons_and_times_are_no_transcript(read):
    texts = ["urgent: refund me", "error: card declined", "10:30 works for me", "question, or two", "hi"]
    assert read("a.txt", "\n".join(texts)) == texts


@pytest.mark.parametrize(
    ("values", "month"),
    [
        (["2027-02-03T10:00:00+01:00", "soon"], 2),
        (["1801645200000", ""], 2),
        (["46421.5", ""], 2),
        (["03/02/2027", "14/02/2027"], 2),
        (["03/02/2027", "03/14/2027"], 3),
        (["3 Feb 2027 09:00", "5"], 2),
        (["03/02/2027", "04/02/2027"], None),
    ],
)
def test_dates_are_read_as_their_column_shows_and_never_guessed(opened, values, month):
    log = opened("a.csv", "date,text\n" + "\n".join(f"{value},hi" for value in values))
    assert getattr(log.messages[0].time, "month", None) == month
    assert ("day or the month" in log.summary()) == (month is None)


def test_a_record_that_holds_messages_is_their_conversation(opened):
    log = opened("a.json", lines([{"id": n, "messages": [{"id": 9, "text": ASKED}]} for n in (1, 2)]))
    assert [message.conversation for message in log.messages] == ["1", "2"]


def test_a_huge_line_is_cut_and_does_not_hold_the_command_up(command, tmp_path):
    (tmp_path / "a.txt").write_text("my pin is 4821, book a table " * 1_500_000)
    start = time.process_time()
    (group,) = command("discover", "a.txt", "--json", "--html", "a.html")
    assert time.process_time() - start < 20
    assert len(group["texts"][0]) == 1_000_000
    assert "4821" not in group["texts"][0]
