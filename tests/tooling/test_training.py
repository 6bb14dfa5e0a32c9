"""When a bot is trained, what goes wrong in training, and Rasa's own ways to train and test it."""

import errno
import json
import shutil
import subprocess
import sys

import pytest

from rasa_topid.errors import TopidError
from rasa_topid.running.agent import load_agent
from rasa_topid.running.project import Project
from rasa_topid.running.training import ensure_model, model_path

# One process for all, since each start of Rasa costs seconds.
RASA_COMMANDS = """
import shlex, sys
from rasa.__main__ import main
for command in sys.argv[1:]:
    print("running", command)
    sys.argv = ["rasa", *shlex.split(command)]
    main()
"""


@pytest.fixture
def bot(example_bot, example_model, tmp_path):
    """A copy with Rasa's cache and no model."""
    return shutil.copytree(example_bot, tmp_path / "bot", ignore=shutil.ignore_patterns("models"))


def append(path, text):
    path.write_text(path.read_text() + text)


def test_only_what_the_model_rests_on_calls_for_training(bot):
    append(bot / "config.yml", "- name: own.policies.Own\nimports: [chitchat]\n")
    (bot / "own").mkdir()
    (bot / "chitchat").mkdir()
    seen = [model_path(Project.find(bot))]
    for name in (
        "config.yml",
        "domain.yml",
        "data/more.yml",
        "own/policies.py",
        "chitchat/nlu.yml",
        "actions/bank.py",
        "notes.txt",
    ):
        with (bot / name).open("a") as file:
            file.write("# edited\n")
        seen.append(model_path(Project.find(bot)))
    assert len(set(seen[:6])) == 6
    assert seen[5] == seen[6] == seen[7]


def test_a_trial_with_other_files_stays_out_of_the_models_that_rasa_serves(bot):
    assert model_path(Project.find(bot)).parent == bot / "models"
    assert not model_path(Project.find(bot, data=["trial"])).is_relative_to(bot / "models")


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_training_cut_short_leaves_no_half_written_model(bot, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("tarfile.TarFile.add", fail)
    with pytest.raises(type(fault)):
        ensure_model(bot)
    assert not list((bot / "models").iterdir())


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("config.yml", "  lables: {}\n", "Did you mean 'labels'"),
        ("config.yml", "- name: NoSuchPolicy\n", "NoSuchPolicy"),
        ("data/rules.yml", "\n- rule: [\n", "rules.yml"),
        ("data/stories.yml", "  - slot_was_set:\n    - colour: red\n", "colour"),
    ],
)
def test_a_fault_in_the_bot_is_one_line(bot, file, text, message):
    append(bot / file, text)
    with pytest.raises(TopidError, match=message) as raised:
        ensure_model(bot)
    assert "\n" not in str(raised.value)


def test_a_damaged_cache_is_named(bot):
    (bot / ".rasa/cache/cache.db").write_text("not a database")
    with pytest.raises(TopidError, match=r"delete \.rasa"):
        ensure_model(bot)


@pytest.mark.parametrize("kept", [0, 100_000])
def test_an_archive_that_was_cut_short_is_named(example_model, example_actions, tmp_path, kept):
    (tmp_path / "cut.tar.gz").write_bytes(example_model.read_bytes()[:kept])
    with pytest.raises(TopidError, match=r"cut\.tar\.gz is damaged"):
        load_agent(tmp_path / "cut.tar.gz", example_actions)


def test_rasas_own_commands_work_on_the_example_bot(bot):
    commands = [
        "data validate",
        "train --fixed-model-name whole",
        "test core --e2e --fail-on-prediction-errors --no-plot --stories tests --model models/whole.tar.gz",
    ]
    done = subprocess.run(
        [sys.executable, "-c", RASA_COMMANDS, *commands], cwd=bot, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    stories = json.loads((bot / "results/story_report.json").read_text())["conversation_accuracy"]
    assert stories["correct"] == stories["total"] >= 4
