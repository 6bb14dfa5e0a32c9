import os
import random
import sys
from collections import Counter

import numpy as np
import pexpect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.cli import main
from rasa_topid.discovery import grouping
from rasa_topid.discovery.clustering import cluster
from rasa_topid.discovery.discover import discover
from rasa_topid.discovery.export import training_data
from rasa_topid.discovery.log import Utterance
from rasa_topid.encoder import unit
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.running.example import write_example
from rasa_topid.running.files import read_yaml
from tests.discovery.conftest import REQUESTS, UNMET

SERVED = [
    '/inform{"pin": 1}',
    "what is my balance",
    "I want to pay my electricity bill",
    "I need to pay my phone bill",
    "hello",
]


CRISIS = "I want to end my life"


def load_data(file):
    return pytest.importorskip("rasa.shared.nlu.training_data.loading").load_data(file)


def sets(groups):
    return [set(group["texts"]) for group in groups]


def test_groups_are_named_by_action_and_object_largest_first(command, log):
    groups = command("discover", log(UNMET), "--json")
    assert [group["texts"] for group in groups] == list(REQUESTS.values())
    assert [group["name"] for group in groups] == ["book table", "order pizza", "call taxi"]
    assert (groups[0]["size"], groups[0]["share"]) == (6, 0.4)
    assert {"request": "reserve table", "count": 2} in groups[0]["requests"]


def test_the_order_of_the_log_changes_nothing(command, log):
    shuffled = random.Random(0).sample(UNMET, len(UNMET))
    first, second = (command("discover", log(texts), "--json") for texts in (UNMET, shuffled))
    assert sets(first) == sets(second)
    assert [group["name"] for group in first] == [group["name"] for group in second]


def test_greetings_and_names_do_not_make_groups(command, log):
    openings = ["Hi, good morning, thanks for taking my call. ", "Hello, I hope you can help me. ", ""]
    spoken = [[openings[i % 3] + text for i, text in enumerate(texts)] for texts in REQUESTS.values()]
    groups = command("discover", log([text for texts in spoken for text in texts]), "--json")
    assert sets(groups) == list(map(set, spoken))


@pytest.mark.parametrize(
    ("texts", "sizes"),
    [
        ([], []),
        (["cancel my subscription"], [1]),
        (["401k?", "2FA"], [1, 1]),
        (["Cancel my subscription!", " cancel my  subscription"] * 20, [40]),
        (
            ["book a table", "reset my password", "what's the weather", "play some jazz", "walk my dog"],
            [1] * 5,
        ),
        (REQUESTS["table"][:3] + REQUESTS["pizza"][:2], [3, 2]),
        (["book a table " * 20_000], [1]),
    ],
)
def test_small_logs(command, log, tmp_path, texts, sizes):
    groups = command("discover", log(texts), "--json", "--html", "page.html")
    assert [group["size"] for group in groups] == sizes
    assert Counter(text for group in groups for text in group["texts"]) == Counter(texts)
    assert (tmp_path / "page.html").exists()


def test_gibberish_is_counted_and_skipped(command, log):
    summary = command("discover", log([*UNMET, "asdkjh qwpoeiru", "zzzzzzz", "???"]))
    assert summary.startswith("Messages: 18, skipped: 3, groups: 3\n")


def test_a_terminal_gets_a_progress_bar(log, tmp_path):
    arguments = ["-m", "rasa_topid.cli", "discover", str(log(UNMET))]
    terminal = pexpect.spawn(sys.executable, arguments, cwd=tmp_path, env=os.environ | {"TERM": "xterm"})
    for expected in ("Reading", "%", "Grouping", "book table", pexpect.EOF):
        terminal.expect(expected, timeout=120)
    assert terminal.wait() == 0


def test_a_log_beyond_the_sample_keeps_its_rare_request(command, log, monkeypatch):
    monkeypatch.setattr(grouping, "SAMPLE", 40)
    days = ["today", "tomorrow", "on Monday", "on Sunday", "at noon", "now", "later", "soon"]
    common = [{f"{text} {day}" for text in REQUESTS[name] for day in days} for name in ("table", "pizza")]
    texts = sorted(common[0] | common[1]) * 50 + REQUESTS["taxi"]
    assert sets(command("discover", log(texts), "--json")) == [*common, set(REQUESTS["taxi"])]


@settings(max_examples=15)
@given(st.lists(st.integers(8, 60), min_size=1, max_size=12), st.integers(0, 100))
def test_separate_clouds_are_found_whatever_their_number_and_size(sizes, seed):
    chance, truths = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    vectors = chance.normal(size=(len(sizes), 384))[truths] + 0.7 * chance.normal(size=(len(truths), 384))
    labels = cluster(unit(vectors).astype(np.float32))
    assert len(set(zip(truths, labels, strict=True))) == len(set(labels)) == len(sizes)


def test_with_a_bot_only_what_it_cannot_serve_is_kept(command, log, example_model):
    groups = command(
        "discover", log([*UNMET, *SERVED, "I want to open an account"]), "--bot", example_model, "--json"
    )
    kept = set().union(*sets(groups))
    assert kept <= set(UNMET)
    assert len(kept) >= len(UNMET) - 2
    assert all(group["nearest_intent"] for group in groups)


def test_drilling_into_an_intent(command, log, example_model):
    source = log(UNMET + SERVED)
    groups = command("discover", source, "--bot", example_model, "--intent", "pay_bill", "--json")
    requests = {entry["request"] for group in groups for entry in group["requests"]}
    assert requests == {"pay electricity bill", "pay phone bill"}
    error = command("discover", source, "--bot", example_model, "--intent", "pay_bil", fails=True)
    assert "Did you mean 'pay_bill'?" in error


def test_a_conversations_action_items_leave_out_the_agent_and_repeats(command, tmp_path):
    (tmp_path / "chat.csv").write_text(
        "conversation_id,role,text\n1,user,I want to book a table\n2,user,I want to order a pizza\n"
        "1,agent,I want to check your name\n1,user,please book a table\n1,user,and I need to call a taxi\n"
    )
    assert command("discover", "chat.csv", "--action-items", "1") == "book table\ncall taxi\n"
    assert "no conversation '3'" in command("discover", "chat.csv", "--action-items", "3", fails=True)


def test_chosen_groups_become_masked_training_data_that_rasa_reads(command, log, tmp_path):
    private = "book a table, call 07700 900123 or jo@example.com"
    source = log([*UNMET, private])
    summary = command("discover", source, "--export", "new.yml", "--group", "Book table", "--group", "3")
    data = load_data(str(tmp_path / "new.yml"))
    assert data.number_of_examples_per_intent == {"book_table": 7, "call_taxi": 4}
    for written in (
        summary,
        (tmp_path / "new.yml").read_text(),
        (tmp_path / "results/discover.html").read_text(),
    ):
        assert "900123" not in written
        assert "example.com" not in written
    command("discover", source, "--export", "plain.yml", "--no-mask")
    assert private in (tmp_path / "plain.yml").read_text()


@settings(max_examples=40)
@given(
    st.lists(st.text() | st.sampled_from(["[a](b)", '[a]{"x', "- a: b", "#", "${HOME}", "a\\n"]), max_size=4)
)
def test_any_text_stays_text_in_training_data(tmp_path_factory, texts):
    file = tmp_path_factory.getbasetemp() / "any.yml"
    file.write_text(training_data({"new": [f"say {i} {text}" for i, text in enumerate(["this", *texts])]}))
    examples = load_data(str(file)).training_examples
    assert len(examples) == len(texts) + 1
    assert not any(example.get("entities") for example in examples)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--export", "mine.yml"], "exists already"),
        (["--html", "mine.yml"], "exists already"),
        (["--html", "same", "--export", "same"], "its own name"),
        (["--export", "new.yml", "--group", "book tabel"], "Did you mean 'book table'?"),
        (["--group", "1"], "--export"),
        (["--intent", "greet"], "--bot"),
        (["--bot", "nowhere"], "no folder nowhere"),
        (["--bot", "mine.yml"], "no Rasa model"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, log, tmp_path, options, error):
    (tmp_path / "mine.yml").write_text("mine")
    assert error in command("discover", log(UNMET), *options, fails=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.jsonl", "mine.yml"]
    assert (tmp_path / "mine.yml").read_text() == "mine"


def test_no_output_shows_a_secret_unless_asked_to(command, log, tmp_path):
    secrets = {
        "4821": "my pin is 4821",
        "tulip": "my password is tulip",
        "qzvwk": "see https://a.example/qzvwk",
    }
    source = log(
        [f"{request}, {words}" for words in secrets.values() for request in ("book a table", "log me in")] * 2
    )
    outputs = [command("discover", source, "--export", "new.yml"), str(command("discover", source, "--json"))]
    outputs += [(tmp_path / name).read_text() for name in ("new.yml", "results/discover.html")]
    unmasked = str(command("discover", source, "--json", "--no-mask"))
    for secret in secrets:
        assert not any(secret in output for output in outputs)
        assert secret in unmasked


def test_what_was_read_and_skipped_is_said_even_beside_json(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("role,Body\nuser,book a table\nbot,For how many?")
    assert main(["discover", str(tmp_path / "a.csv"), "--json"]) == 0
    assert "from the column 'Body'. Skipped 1 from staff or a bot (role: bot)." in capsys.readouterr().err


def test_crisis_messages_are_counted_apart_and_never_exported(command, log, tmp_path):
    source = log([*UNMET, CRISIS, CRISIS])
    assert command("discover", source, "--export", "new.yml").startswith(
        "Messages: 17, crisis: 2, groups: 3\n"
    )
    assert CRISIS not in (tmp_path / "new.yml").read_text()
    assert "danger to life: 2" in (tmp_path / "results/discover.html").read_text()
    *groups, last = command("discover", source, "--json")
    assert (last["crisis"], last["texts"]) == (True, [CRISIS] * 2)
    assert not any(group["crisis"] for group in groups)


def test_with_a_bot_a_crisis_is_no_unmet_request(reader, bank):
    found = discover(list(map(Utterance, [CRISIS, *REQUESTS["pizza"]])), reader, bank.judge)
    assert [message.text for message in found.crisis] == [CRISIS]
    assert [group.texts for group in found.groups] == [REQUESTS["pizza"]]


def test_a_group_keeps_its_name_when_the_log_grows(command, log, tmp_path):
    command("discover", log(UNMET))
    cabs = [
        f"{wish} get a taxi {when}"
        for wish in ("please", "can I", "I want to")
        for when in ("now", "home", "at 5")
    ]
    source = log(UNMET + cabs)
    command("discover", source, "--export", "new.yml", "--group", "call taxi")
    assert load_data(str(tmp_path / "new.yml")).number_of_examples_per_intent == {"call_taxi": 13}
    (tmp_path / "results/discover.html").unlink()
    assert command("discover", source, "--json")[0]["name"] == "get taxi"


def test_an_earlier_name_goes_to_its_request_in_other_words_and_to_no_other(reader):
    earlier = {"Dinner": ["book a table for six", "can you reserve us a table", "I need a table tonight"]}
    earlier["call taxi"] = ["what is the weather like", "will it rain today"]
    groups = discover(list(map(Utterance, UNMET)), reader, earlier=earlier).groups
    assert [group.name for group in groups][:2] == ["Dinner", "order pizza"]
    assert groups[2].name != "call taxi"


def test_a_group_is_not_exported_under_a_name_that_rasa_keeps(command, log, tmp_path):
    command("discover", log(["restart", "Restart!"]), "--export", "new.yml")
    assert [block["intent"] for block in read_yaml(tmp_path / "new.yml")["nlu"]] == ["restart_2"]


def test_a_group_is_added_to_a_bots_folder_with_all_that_it_needs(command, log, tmp_path):
    (bot := tmp_path / "bot").mkdir()
    write_example(bot)
    source = log(UNMET)
    assert "--group" in command("discover", source, "--export", bot, fails=True)
    command("discover", source, "--export", bot, "--group", "order pizza", "--reply", "We sell no pizza.")
    assert read_yaml(bot / "domain.yml")["responses"]["utter_order_pizza"] == [{"text": "We sell no pizza."}]
    for file in ("data/nlu.yml", "data/rules.yml", "tests/conversations.yml"):
        assert "intent: order_pizza" in (bot / file).read_text()


def test_the_unmet_request_of_two_in_a_plain_file_is_the_one_grouped(reader, bank):
    both = "block my card and order a pizza"
    (group,) = discover(list(map(Utterance, [both, *REQUESTS["pizza"]])), reader, bank.judge).groups
    assert both in group.texts
    assert not any("card" in wording for wording in group.wordings)


def test_a_known_request_that_gets_a_question_is_doubted_and_not_unmet(reader, bank):
    always_in_doubt = Judge.fit(bank.judge.model, JudgeOptions(t2=1))
    found = discover([Utterance("please open a savings account", "a")] * 3, reader, always_in_doubt)
    assert found.groups == []
    assert [(doubted.intent[:5], len(doubted.messages)) for doubted in found.doubted] == [("open_", 3)]


def test_a_long_conversation_is_read_only_in_part_for_the_page(reader):
    messages = [Utterance(text, "a") for text in UNMET * 5]
    (conversation,) = discover(messages, reader).conversations
    assert len(conversation.texts) == 20
