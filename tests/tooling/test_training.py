"""When a bot is trained, what goes wrong in training, and Rasa's own ways to train and test it."""

import errno
import json
import shutil
import subprocess
import sys

import pytest

from rasa_topid.errors import TopidError
from rasa_topid.running.agent import load_agent
from rasa_topid.running.files import write_together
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


IMPORTER = """
from rasa.shared.importers.rasa import RasaFileImporter
class Importer(RasaFileImporter):
    def __init__(self, config_file, domain_path, training_data_paths):
        super().__init__(config_file, None, ["../exports"])
"""
PROJECTS = {
    "bot/config.yml": (
        "importers: [{name: MultiProjectImporter}, {name: exports_importer.Importer}]\n"
        "imports: [skills/bikes]\npipeline: [{name: own.Classifier, limit: OLD}]\n"
    ),
    "bot/own.py": "# OLD\n",
    "bot/exports_importer.py": IMPORTER,
    "bot/domain.yml": "intents:\n- greet: {use_entities: [OLD]}\nentities: [OLD, NEW]\n",
    "bot/data/rules.yml": "rules:\n- rule: greet\n  steps: [{intent: greet}, {action: utter_OLD}]\n",
    "bot/skills/bikes/config.yml": "imports: [../../../boats]\n",
    "bot/actions/own.py": "# OLD\n",
    "bot/data/notes.yml": "notes: OLD\n",
    "boats/domain.yml": "responses:\n  utter_boat: [{text: OLD}]\n",
    "exports/nlu.yml": "nlu:\n- intent: greet\n  examples: |\n    - hi OLD\n",
    "linked/nlu.yml": "nlu:\n- lookup: city\n  examples: |\n    - OLD\n",
}


@pytest.mark.parametrize("name", [name for name, text in PROJECTS.items() if "OLD" in text])
def test_all_that_the_model_rests_on_calls_for_training_and_nothing_else(tmp_path, name):
    write_together({tmp_path / name: text.encode() for name, text in PROJECTS.items()})
    (tmp_path / "bot/data/linked").symlink_to(tmp_path / "linked")
    before = model_path(Project.find(tmp_path / "bot"))
    (tmp_path / name).write_text(PROJECTS[name].replace("OLD", "NEW", 1))
    is_unread = name in ("bot/actions/own.py", "bot/data/notes.yml")
    assert (model_path(Project.find(tmp_path / "bot")) == before) == is_unread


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
        ("domain.yml", "\nsession: [\n", "domain.yml"),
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


def test_an_archive_that_is_damaged_in_its_middle_is_named(example_model, example_actions, tmp_path):
    content = bytearray(example_model.read_bytes())
    content[len(content) // 2] ^= 0xFF
    (tmp_path / "bad.tar.gz").write_bytes(content)
    with pytest.raises(TopidError, match=r"bad\.tar\.gz is damaged"):
        load_agent(tmp_path / "bad.tar.gz", example_actions)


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
