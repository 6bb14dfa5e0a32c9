import os
import random
import sys
from collections import Counter

import numpy as np
import pexpect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rasa.shared.nlu.training_data.loading import load_data
from rasa_topid.clarify.features import unit

from rasa_topid.discovery import grouping
from rasa_topid.discovery.clustering import cluster
from rasa_topid.discovery.export import training_data
from tests.discovery.conftest import REQUESTS, UNMET

SERVED = [
    '/inform{"pin": 1}',
    "what is my balance",
    "I want to pay my electricity bill",
    "I need to pay my phone bill",
    "hello",
]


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
