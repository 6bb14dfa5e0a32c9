"""When a bot is trained, what is trained again, and Rasa's own ways to train and test it."""

import errno
import json
import logging
import re
import shutil
import subprocess
import sys

import pytest

from rasa_topid import graph
from rasa_topid.errors import TopidError
from rasa_topid.running.project import Project
from rasa_topid.running.training import ensure_model, model_path

OURS = {"SemanticClassifier", "AmbiguityDetector", "ClarificationPolicy"}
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


def retrained(bot, caplog):
    with caplog.at_level(logging.INFO, logger="rasa.engine.training.hooks"):
        ensure_model(bot)
    return set(re.findall(r"Starting to train component '(\w+)'", caplog.text))


def test_only_what_the_model_rests_on_calls_for_training(bot):
    append(bot / "config.yml", "- name: own.policies.Own\n")
    (bot / "own").mkdir()
    seen = [model_path(Project.find(bot))]
    for name in (
        "config.yml",
        "domain.yml",
        "data/more.yml",
        "own/policies.py",
        "actions/bank.py",
        "notes.txt",
    ):
        with (bot / name).open("a") as file:
            file.write("# edited\n")
        seen.append(model_path(Project.find(bot)))
    assert len(set(seen[:5])) == 5
    assert seen[4] == seen[5] == seen[6]


def test_editing_a_label_retrains_only_the_policy_that_holds_it(bot, caplog):
    append(bot / "config.yml", "  labels:\n    open_savings_account: Start saving\n")
    assert retrained(bot, caplog) == {"ClarificationPolicy"}


def test_an_upgrade_retrains_our_components_and_leaves_rasas(bot, caplog, monkeypatch, request):
    monkeypatch.setattr(graph, "_TRAINING_CODE", ["errors.py"])
    graph.code_fingerprint.cache_clear()
    request.addfinalizer(graph.code_fingerprint.cache_clear)
    trained = retrained(bot, caplog)
    assert trained >= OURS
    assert not trained & {"RulePolicy", "RegexEntityExtractor"}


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
    ],
)
def test_a_fault_in_the_bot_is_one_line(bot, file, text, message):
    append(bot / file, text)
    with pytest.raises(TopidError, match=message) as raised:
        ensure_model(bot)
    assert "\n" not in str(raised.value)


def test_rasas_own_commands_work_on_the_example_bot(bot):
    commands = [
        "data validate",
        "train --fixed-model-name whole",
        "test core --e2e --fail-on-prediction-errors --no-plot --stories tests --model models/whole.tar.gz",
        "train nlu --fixed-model-name nlu",
        "train core --fixed-model-name core",
        "train --finetune models/whole.tar.gz --force --fixed-model-name tuned",
        "test nlu --cross-validation --folds 2 --no-plot",
    ]
    done = subprocess.run(
        [sys.executable, "-c", RASA_COMMANDS, *commands], cwd=bot, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert {path.name for path in (bot / "models").iterdir()} == {
        f"{name}.tar.gz" for name in ("whole", "nlu", "core", "tuned")
    }
    stories = json.loads((bot / "results/story_report.json").read_text())["conversation_accuracy"]
    assert stories["correct"] == stories["total"] >= 4
    intents = json.loads((bot / "results/intent_report.json").read_text())
    assert intents["accuracy"] > 0.7
    assert "nlu_fallback" not in intents
