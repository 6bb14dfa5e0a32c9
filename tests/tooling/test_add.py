import errno
import io
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from rasa_topid.cli import main
from rasa_topid.protocol import ACTION_NAMES, UNAVAILABLE
from rasa_topid.running.files import read_yaml, write_together

OURS = [
    f"rasa_topid.nlu.{name}" for name in ("OpenIntentDetector", "OpenIntentExtractor", "AmbiguityDetector")
]
SEMANTIC = "rasa_topid.nlu.SemanticClassifier"
EXTRACTOR = "rasa_topid.nlu.SemanticEntityExtractor"
OWN_ACTION = "from rasa_sdk import Action\nclass Own(Action): ...\n"
POLICY = "rasa_topid.policy.ClarificationPolicy"
BOT = {
    "config.yml": """\
language: en
pipeline:
  - name: WhitespaceTokenizer  # splits on spaces
  - name: "DIETClassifier"
    epochs: 100
  - name: FallbackClassifier

# Rules only, for now.
policies:
  - name: RulePolicy
""",
    "domain.yml": "intents: [greet]\nactions:\n- action_own\nresponses:\n  utter_greet:\n  - text: Hi\n",
    "data/nlu.yml": "nlu:\n- intent: greet\n  examples: |\n    - hi\n",
}


def make_bot(folder, changes=None):
    files = {name: text for name, text in (BOT | (changes or {})).items() if text is not None}
    write_together({folder / name: text.encode() for name, text in files.items()})
    return folder


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def add(bot, *options):
    return main(["add", str(bot), *options])


def names(bot, key="pipeline"):
    return [entry["name"] for entry in read_yaml(bot / "config.yml")[key]]


def test_a_bot_is_wired_and_keeps_its_classifier_and_every_line(tmp_path, capsys):
    assert add(make_bot(tmp_path)) == 0
    assert names(tmp_path) == ["WhitespaceTokenizer", "DIETClassifier", "FallbackClassifier", *OURS]
    assert names(tmp_path, "policies") == ["RulePolicy", POLICY]
    domain = read_yaml(tmp_path / "domain.yml")
    assert domain["actions"] == ["action_own", *ACTION_NAMES]
    assert list(domain["responses"]) == ["utter_greet", UNAVAILABLE]
    assert read_yaml(tmp_path / "endpoints.yml") == {
        "action_endpoint": {"url": "http://localhost:5055/webhook"}
    }
    assert "from rasa_topid.actions import *" in (tmp_path / "actions/topid.py").read_text()
    for name, text in BOT.items():
        remaining = iter((tmp_path / name).read_text().splitlines())
        assert all(line in remaining for line in text.splitlines())
    assert f"+  - name: {POLICY}" in capsys.readouterr().out


@pytest.mark.parametrize("options", [[], ["--semantic-classifier", "--observe-only"]])
def test_a_second_run_changes_nothing(tmp_path, capsys, options):
    add(make_bot(tmp_path), *options)
    wired = contents(tmp_path)
    assert add(tmp_path, *options) == 0
    assert contents(tmp_path) == wired
    assert capsys.readouterr().out.endswith("Nothing changed.\n")


def test_the_example_bot_lacks_nothing(example_bot, capsys):
    add(example_bot, "--dry-run")
    assert "already wired" in capsys.readouterr().out


def test_a_dry_run_shows_the_changes_and_writes_nothing(tmp_path, capsys):
    before = contents(make_bot(tmp_path))
    assert add(tmp_path, "--dry-run") == 0
    assert contents(tmp_path) == before
    assert "+- action_clarify_ask" in capsys.readouterr().out


def test_a_full_disk_leaves_the_bot_as_it_was(tmp_path, monkeypatch, capsys):
    before, write = contents(make_bot(tmp_path)), Path.write_bytes

    def fill_up(path, content):
        write(path, content[:5] if "topid.py" in path.name else content)
        if "topid.py" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert add(tmp_path) == 1
    assert contents(tmp_path) == before
    assert capsys.readouterr().err == "rasa-topid: No space left on device.\n"


@pytest.mark.parametrize("config", ["language: en\n", "pipeline:\n# # No configuration\npolicies: null\n"])
def test_an_auto_configured_bot_keeps_rasas_defaults(tmp_path, config):
    add(make_bot(tmp_path, {"config.yml": config}))
    assert names(tmp_path)[-6:] == ["EntitySynonymMapper", "ResponseSelector", "FallbackClassifier", *OURS]
    assert names(tmp_path, "policies")[-2:] == ["TEDPolicy", POLICY]
    assert {"name": "DIETClassifier", "epochs": 100, "constrain_similarities": True} in read_yaml(
        tmp_path / "config.yml"
    )["pipeline"]


def test_a_domain_folder_gets_a_file_with_only_what_it_lacks(tmp_path):
    parts = {
        "domain.yml": None,
        "domain/a.yml": "actions:\n- action_clarify_ask: {send_domain: true}\n",
        "domain/more/b.yaml": "responses:\n  utter_default:\n  - text: Pardon?\n",
    }
    add(make_bot(tmp_path, parts))
    assert read_yaml(tmp_path / "domain/topid.yml") == {"version": "3.1", "actions": list(ACTION_NAMES[1:])}
    assert not (tmp_path / "domain.yml").exists()


def test_the_bots_own_endpoint_and_actions_stay(tmp_path):
    own = {"endpoints.yml": "action_endpoint:\n  url: ${ACTIONS}\n", "actions/actions.py": "import os\n"}
    add(make_bot(tmp_path, own))
    assert all((tmp_path / name).read_text() == text for name, text in own.items())
    assert sorted(path.name for path in (tmp_path / "actions").iterdir()) == ["actions.py", "topid.py"]


def test_a_single_actions_module_is_not_hidden_by_a_new_package(tmp_path):
    add(make_bot(tmp_path, {"actions.py": "import os"}))
    assert (tmp_path / "actions.py").read_text().startswith("import os\n\nfrom rasa_topid.actions import *")
    assert not (tmp_path / "actions").exists()


def test_half_done_wiring_is_completed_in_order(tmp_path):
    add(
        make_bot(
            tmp_path, {"config.yml": f"pipeline:\n- name: own.Classifier\n- name: {OURS[2]}\npolicies: []\n"}
        )
    )
    assert names(tmp_path) == ["own.Classifier", *OURS]
    assert names(tmp_path, "policies") == [POLICY]


def test_a_bot_with_no_classifier_gets_ours(tmp_path):
    add(make_bot(tmp_path, {"config.yml": "pipeline:\n- name: WhitespaceTokenizer\n"}))
    assert names(tmp_path) == ["WhitespaceTokenizer", SEMANTIC, *OURS]


def pipeline(*entries, policy="RulePolicy"):
    lines = ["pipeline:", *(f"- {entry}" for entry in entries), "policies:", f"- name: {policy}", ""]
    return {"config.yml": "\n".join(lines)}


def test_ours_take_diets_place_and_it_becomes_a_comment(tmp_path):
    add(make_bot(tmp_path), "--semantic-classifier")
    assert names(tmp_path) == ["WhitespaceTokenizer", EXTRACTOR, SEMANTIC, "FallbackClassifier", *OURS]
    assert '  # - name: "DIETClassifier"\n  #   epochs: 100\n' in (tmp_path / "config.yml").read_text()


@pytest.mark.parametrize(
    ("diet", "expected"),
    [
        ("intent_classification: false", [EXTRACTOR, "EntitySynonymMapper", SEMANTIC]),
        ("entity_recognition: false", ["EntitySynonymMapper", SEMANTIC]),
    ],
)
def test_our_extractor_comes_only_where_diet_extracted(tmp_path, diet, expected):
    make_bot(tmp_path, pipeline(f"{{name: DIETClassifier, {diet}}}", "name: EntitySynonymMapper"))
    add(tmp_path, "--semantic-classifier")
    assert names(tmp_path) == [*expected, *OURS]


@pytest.mark.parametrize(
    ("policy", "stays"), [("RulePolicy", False), ("TEDPolicy", True), ("own.Policy", True)]
)
def test_a_featurizer_stays_only_if_something_may_read_it(tmp_path, policy, stays):
    make_bot(tmp_path, pipeline("name: CountVectorsFeaturizer", "name: DIETClassifier", policy=policy))
    add(tmp_path, "--semantic-classifier")
    assert ("CountVectorsFeaturizer" in names(tmp_path)) == stays


@pytest.mark.parametrize("language", ["de", "en"])
def test_another_language_gets_lines_that_work_when_pasted(tmp_path, capsys, language):
    examples = "    - ich möchte meine Rechnung bezahlen\n    - wann kommt mein Paket endlich an\n" * 2
    config = f"language: {language}\npolicies: []\npipeline:\n- name: DIETClassifier\n"
    make_bot(tmp_path, {"config.yml": config, "data/nlu.yml": BOT["data/nlu.yml"] + examples})
    before = contents(tmp_path)
    assert add(tmp_path) == 1
    assert contents(tmp_path) == before
    (tmp_path / "config.yml").write_text(config + capsys.readouterr().err.partition("\n")[2])
    assert add(tmp_path, "--semantic-classifier") == 0
    # Our extractor reads English, so DIET keeps the entities.
    assert names(tmp_path) == ["DIETClassifier", SEMANTIC, *OURS]
    assert read_yaml(tmp_path / "config.yml")["pipeline"][0]["intent_classification"] is False


def test_the_domain_that_a_bots_own_importer_reads_is_named(tmp_path, capsys):
    importer = """
from rasa.shared.importers.rasa import RasaFileImporter
class Importer(RasaFileImporter):
    def __init__(self, config_file, domain_path, training_data_paths):
        super().__init__(config_file, "live/shop.yml", training_data_paths)
"""
    config = BOT["config.yml"] + "importers:\n- name: shop_importer.Importer\n"
    make_bot(
        tmp_path, {"config.yml": config, "shop_importer.py": importer, "live/shop.yml": BOT["domain.yml"]}
    )
    assert add(tmp_path) == 1
    assert capsys.readouterr().err.endswith("--domain live/shop.yml\n")
    assert add(tmp_path, "--domain", "live/shop.yml") == 0
    assert ACTION_NAMES[0] in read_yaml(tmp_path / "live/shop.yml")["actions"]


@pytest.mark.parametrize(
    ("changes", "options", "loader"),
    [
        ({"Dockerfile": "CMD start --actions shop", "shop/a.py": OWN_ACTION}, ["--actions", "shop"], "shop"),
        ({"Dockerfile": "CMD start --actions actions", "old/a.py": OWN_ACTION}, [], "actions"),
        ({"run.sh": "# --actions old", "old/a.py": OWN_ACTION, "actions/a.py": OWN_ACTION}, [], "actions"),
        ({"env/lib/site-packages/rasa_sdk/forms.py": OWN_ACTION}, [], "actions"),
    ],
)
def test_our_actions_go_where_the_action_server_looks(tmp_path, changes, options, loader):
    assert add(make_bot(tmp_path, changes), *options) == 0
    assert (tmp_path / loader / "topid.py").exists()


def test_variables_that_are_not_set_here_are_no_obstacle(tmp_path, capsys):
    config = BOT["config.yml"].replace("epochs: 100", "epochs: ${NOT_SET_HERE}")
    assert add(make_bot(tmp_path, {"config.yml": config})) == 0
    assert not capsys.readouterr().err


def test_a_bot_whose_examples_rasa_cannot_find_is_warned(tmp_path, capsys):
    assert add(make_bot(tmp_path, {"data/nlu.yml": None, "data/nlu.md": "## intent:greet\n- hi\n"})) == 0
    assert "finds no NLU examples" in capsys.readouterr().err


def test_observe_only_is_set_on_the_detector(tmp_path):
    add(make_bot(tmp_path), "--observe-only")
    assert read_yaml(tmp_path / "config.yml")["pipeline"][-1] == {"name": OURS[2], "observe_only": True}


def test_a_linked_file_stays_a_link_and_keeps_its_mode(tmp_path):
    make_bot(tmp_path, {"endpoints.shared.yml": "# none yet\n"})
    (tmp_path / "endpoints.shared.yml").chmod(0o600)
    (tmp_path / "endpoints.yml").symlink_to("endpoints.shared.yml")
    add(tmp_path)
    assert (tmp_path / "endpoints.yml").is_symlink()
    assert "action_endpoint" in read_yaml(tmp_path / "endpoints.shared.yml")
    assert (tmp_path / "endpoints.yml").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"config.yml": None}, "--config"),
        ({"domain.yml": None}, "--domain"),
        ({"domain.yml": "intents:\n\t- greet\n"}, "domain.yml, line 2, is not valid YAML"),
        ({"endpoints.yml": "action_endpoint:\n  url:\xa0http://actions\n"}, "no-break spaces"),
        ({"domain.yml": "actions: action_own\n"}, "'actions' in"),
        ({"config.yml": "pipeline:\n- WhitespaceTokenizer\n"}, "has no name"),
        ({"domain.yml": "slots:\n  city: {type: text}\n"}, "rasa data migrate --domain domain.yml"),
        ({"domain.yml": "forms:\n  trip:\n    city: [{type: from_text}]\n"}, "rasa data migrate"),
        ({"domain.yml": "version: '3.1'\nslots:\n  city: {type: text}\n"}, "Rasa cannot load"),
        ({"domain.yml": "responses:\n  utter_link:\n  - text: ${LINK}\n"}, "is not of type 'str'"),
        ({"Dockerfile": 'CMD ["start", "--actions", "shop"]', "shop/a.py": ""}, "--actions shop"),
        ({"run.sh": "rasa run actions --actions actions.a", "actions/a.py": ""}, "--actions actions.a"),
        ({"compose.yml": "command:\n- --actions\n- shop\n", "shop.py": ""}, "--actions shop"),
        ({"server/custom/own.py": OWN_ACTION}, "--actions server.custom"),
        ({"config.yml": "recipe: graph.v1\n"}, "needs 'default.v1'"),
    ],
)
def test_a_faulty_bot_gets_one_line_and_no_change(tmp_path, capsys, changes, message):
    before = contents(make_bot(tmp_path, changes))
    assert add(tmp_path) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert contents(tmp_path) == before


def test_a_terminal_that_shows_only_ascii_gets_the_diff(tmp_path):
    make_bot(tmp_path, {"endpoints.yml": "# für später\n"})
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)) as terminal:
        assert add(tmp_path) == 0
    assert rb"# f\xfcr sp\xe4ter" in terminal.buffer.getvalue()


def test_init_writes_over_nothing(tmp_path, capsys):
    before = contents(make_bot(tmp_path))
    assert main(["init", str(tmp_path)]) == 1
    assert contents(tmp_path) == before
    assert "rasa-topid add" in capsys.readouterr().err
