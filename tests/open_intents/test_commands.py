import io
import json
import socket
import subprocess
import sys

import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.cli import main
from rasa_topid.cli.extract import ready_lines
from rasa_topid.open_intents import bulk
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.markup import parse_markup
from rasa_topid.open_intents.training import EXAMPLES

COMMAND = [sys.executable, "-m", "rasa_topid.cli"]
# This builder takes a fault report for a request, which the shipped model does not.
FAULTS = [
    f"{lead} [{thing}](object) is [{fault}](action)"
    for lead, fault in [("the", "leaking"), ("my", "rattling"), ("our", "smoking"), ("hi, the", "dripping")]
    for thing in ["boiler", "heat pump", "radiator", "water tank", "valve"]
]


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments)]) == status
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


class Trickle(io.RawIOBase):
    def __init__(self, content, size):
        self.content, self.size = io.BytesIO(content), size

    def read(self, _):
        return self.content.read(self.size)


def test_extract_prints_a_line_for_each_line(run, write):
    texts = write("texts.txt", ["book a taxi and order a pizza", "", "good morning"])
    assert run("extract", texts) == "book > taxi; order > pizza\n(none)\n(none)\n"
    rows = [json.loads(line) for line in run("extract", "--json", texts).splitlines()]
    assert [row["text"] for row in rows] == ["book a taxi and order a pizza", "", "good morning"]
    assert rows[0]["intents"][0].keys() == {"action", "object", "action_span", "object_span", "confidence"}


def test_a_terminals_colour_codes_hide_no_request(run, write):
    row = json.loads(run("extract", "--json", write("log.txt", ["\x1b[32mbook a gym\x1b[0m class"])))
    assert [(found["action"], found["object"]) for found in row["intents"]] == [("book", "gym\x1b[0m class")]


def test_extract_answers_each_line_before_the_next_comes_and_never_loads_tensorflow():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "extract"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        for thing in ("taxi", "table"):
            print(f"book a {thing}", file=process.stdin)
            while (line := process.stdout.readline()).startswith("import time"):
                assert line.split()[-1] not in ("tensorflow", "rasa")
            assert line == f"book > {thing}\n"
    assert process.returncode == 0


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0"))),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 9),
)
def test_lines_are_the_same_however_their_bytes_arrive(lines, newline, size):
    content = "".join(line + newline for line in lines).encode("utf-8-sig")
    assert [line for ready in ready_lines(Trickle(content, size)) for line in ready] == lines


@pytest.mark.parametrize(
    ("bad", "message"),
    [("café".encode("latin-1"), "is not UTF-8"), (b"x" * 100_001, "is longer than 100,000")],
    ids=["latin-1", "long"],
)
def test_a_bad_line_is_named_after_the_lines_before_it_are_answered(tmp_path, capsys, bad, message):
    (tmp_path / "texts.txt").write_bytes(b"book a taxi\n" + bad + b"\nhello\n")
    assert main(["extract", str(tmp_path / "texts.txt")]) == 1
    output = capsys.readouterr()
    assert output.out == "book > taxi\n"
    assert f"Line 2 {message}" in output.err


def test_a_dask_cluster_gives_the_same_output(run, write):
    texts = write("texts.txt", [row["text"] for row in read_labelled(EXAMPLES)[:250]])
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        assert run("extract", "--json", texts, "--scheduler", cluster.scheduler_address) == run(
            "extract", "--json", texts
        )


def test_a_scheduler_that_does_not_answer_is_named(run, write, monkeypatch):
    monkeypatch.setattr(bulk, "_PATIENCE_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        error = run("extract", write("texts.txt", ["hi"]), "--scheduler", address, status=1)
    assert f"No Dask scheduler answers at {address}" in error


def test_evaluate_scores_the_whole_file_and_each_source(run, write):
    taxi = {
        "text": "book a taxi",
        "intents": [{"action_span": [0, 4], "object_span": [7, 11]}],
        "source": "[a]",
    }
    gold = write(
        "gold.jsonl", map(json.dumps, [taxi, {"text": "order a pizza", "intents": [], "source": "b"}])
    )
    answers = write("answers.txt", ["Your taxi is on its way."])
    report = json.loads(run("evaluate", gold, "--answers", answers, "--json"))
    assert report["pairs"] == pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3})
    assert report["exists_against_answers"]["f1"] == report["sources"]["[a]"]["pairs"]["f1"] == 1
    assert report["similarity"] == pytest.approx(1)
    assert {"0.667", "[a]"} <= set(run("evaluate", gold).split())


def test_adapting_learns_a_builders_convention_and_keeps_the_rest(run, write, tmp_path):
    examples = write(
        "faults.yml", ["nlu:", "- intent: fault", "  examples: |", *(f"    - {f}" for f in FAULTS)]
    )
    texts = write(
        "texts.txt", ["the shower is leaking", "sell my car and buy a bike", "Don't cancel my order"]
    )
    assert run("extract", texts).splitlines() == ["(none)", "sell > car; buy > bike", "(none)"]
    run("train", examples, "--out", tmp_path / "adapted")
    found = run("extract", texts, "--model", tmp_path / "adapted").splitlines()
    assert found == ["leaking > shower", "sell > car; buy > bike", "(none)"]


def test_training_on_a_folder_gives_a_model_that_reads_new_requests(run, write, tmp_path):
    write("train.jsonl", (json.dumps(parse_markup(line)) for line in [*FAULTS, "good morning", "thank you"]))
    assert "No pre-training" in run("train", tmp_path, "--out", tmp_path / "new", "--epochs", 70)
    texts = write("texts.txt", ["our tank is leaking", "good evening"])
    assert run("extract", texts, "--model", tmp_path / "new") == "leaking > tank\n(none)\n"


def test_train_refuses_before_it_works(run, write, tmp_path):
    plain = write("nlu.txt", ["book a taxi"])
    assert "No example in" in run("train", plain, "--out", tmp_path / "out", status=1)
    assert "Give another --out" in run("train", plain, "--out", plain / "out", status=1)
    assert "has no train.jsonl" in run("train", tmp_path, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()
