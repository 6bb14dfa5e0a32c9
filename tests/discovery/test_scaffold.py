"""The edits that `review` and `discover --export` make to a bot's files."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.conversation_tests.script import read_conversations
from rasa_topid.discovery.review import settings as config_settings
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.decisions import FILE, deciding, fingerprint, read_decisions
from rasa_topid.discovery.review.examples import ExampleFiles, with_markup
from rasa_topid.discovery.review.scaffold import Scaffold
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.running.files import read_yaml
from rasa_topid.running.project import Project

BOT = {
    "config.yml": """\
pipeline:
- name: rasa_topid.nlu.AmbiguityDetector  # last
  t1: 0.5
policies:
- name: RulePolicy
- name: rasa_topid.policy.ClarificationPolicy
""",
    "domain.yml": """\
version: "3.1"
intents:
  - greet  # a comment
  - order: {use_entities: []}
  - faq
entities: [size]
slots:
  size: {type: text, mappings: []}
responses:
  utter_greet:
  - text: Hi
""",
    "data/nlu.yml": """\
version: "3.1"
nlu:
- intent: greet
  examples: |
    - hi
    - one [large](size) pizza

    - hello
# Orders
- intent: order
  examples:
  - text: a pizza please
    metadata: {tone: kind}
  - text: |
      good evening
- intent: faq/hours
  examples: |
    - when are you open""",
}
TAXI = [Example("call a large taxi", "", (Entity("size", 7, 12),)), Example("I need a cab", "")]


def make_bot(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return Project.find(folder)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def examples_of(project):
    return [(p.intent, p.written) for p in ExampleFiles(project, Changes(project.folder)).all()]


@pytest.fixture
def project(tmp_path):
    return make_bot(tmp_path / "bot", BOT)


@pytest.fixture
def changes(project):
    return Changes(project.folder)


def test_a_new_intent_gets_all_five_parts_and_nothing_else_changes(project, changes):
    before = contents(project.folder)
    Scaffold(project, changes).new_intent("call_taxi", TAXI, 'A {size} one: "on its way" 🚕\n\nBye')
    assert contents(project.folder) == before
    assert not [line for file in changes.diffs() for line in file.lines if line.startswith("-")]
    assert "+    - call a [large](size) taxi" in changes.diff()

    changes.apply()
    domain = read_yaml(project.domain)
    assert domain["intents"][-1] == "call_taxi"
    assert domain["responses"]["utter_call_taxi"] == [{"text": 'A {size} one: "on its way" 🚕\n\nBye'}]
    (rule,) = read_yaml(project.folder / "data/rules.yml")["rules"]
    assert rule["steps"] == [{"intent": "call_taxi"}, {"action": "utter_call_taxi"}]
    ((turn,),) = (test.turns for test in read_conversations(project.folder / "tests"))
    assert turn.text == "call a large taxi"
    assert turn.expected == {"intent": ["call_taxi"], "action": ["utter_call_taxi"]}

    changes.undo()
    assert contents(project.folder) == before


def test_a_sub_intent_needs_only_examples_and_a_response(project, changes):
    Scaffold(project, changes).new_intent("faq/taxis", TAXI, "Ring 123.")
    assert {file.name for file in changes.diffs()} == {
        "data/nlu.yml",
        "domain.yml",
        "tests/conversations.yml",
    }
    assert "+  utter_faq/taxis:" in changes.diff()
    assert "action: utter_faq\n" in changes.diff() + "\n"


def test_a_split_domain_windows_line_ends_and_no_rule_policy(tmp_path):
    files = {
        "config.yml": "policies:\n- name: TEDPolicy\n",
        "domain/intents.yml": "intents:\r\n- greet\r\n",
        "domain/responses.yml": "responses:\r\n  utter_greet:\r\n  - text: Hi\r\n",
        "data/nlu/small.yml": "nlu:\r\n- intent: greet\r\n  examples: |\r\n    - hi\r\n",
    }
    project = make_bot(tmp_path, files)
    scaffold = Scaffold(project, changes := Changes(tmp_path))
    scaffold.new_intent("call_taxi", TAXI)
    scaffold.new_intent("pay", [Example("take my money", "")])
    scaffold.add_examples([Example("hey", "greet")])
    changes.apply()
    assert (
        tmp_path / "domain/intents.yml"
    ).read_bytes() == b"intents:\r\n- greet\r\n- call_taxi\r\n- pay\r\n"
    assert len(read_yaml(tmp_path / "domain/responses.yml")["responses"]) == 3
    assert len(read_yaml(tmp_path / "data/stories.yml")["stories"]) == 2
    assert b"    - hi\r\n    - hey\r\n" in (tmp_path / "data/nlu/small.yml").read_bytes()


@pytest.mark.parametrize(
    ("name", "reply", "examples", "problem"),
    [
        ("call taxi", "Ok", TAXI, "cannot name an intent"),
        ("../taxi", "Ok", TAXI, "cannot name an intent"),
        ("no", "Ok", TAXI, "cannot name an intent"),
        ("order", "Ok", TAXI, "has an intent 'order' already"),
        ("faq", "Ok", TAXI, "has an intent 'faq' already"),
        ("restart", "Ok", TAXI, "Rasa keeps the name"),
        ("order/taxi", "Ok", TAXI, "no retrieval intent 'order'"),
        ("taxi", " ", TAXI, "reply is empty"),
        ("taxi", "A {sise} one", TAXI, "Did you mean 'size'"),
        ("taxi", "Ok", [Example("Hello!", "")], "an example already"),
    ],
)
def test_what_would_break_the_bot_is_refused(project, changes, name, reply, examples, problem):
    with pytest.raises(TopidError, match=problem):
        Scaffold(project, changes).new_intent(name, examples, reply)


@pytest.mark.parametrize("name", ["domain.yml", "data/rules.yml", "config.yml"])
def test_nothing_is_written_if_a_file_changed_or_appeared_meanwhile(project, changes, name):
    Scaffold(project, changes).new_intent("call_taxi", TAXI)
    with (project.folder / name).open("a") as file:
        file.write("# mine\n")
    before = contents(project.folder)
    with pytest.raises(TopidError, match=f"{name} has changed meanwhile"):
        changes.apply()
    assert contents(project.folder) == before


def test_a_later_edit_is_not_undone(project, changes):
    Scaffold(project, changes).new_intent("call_taxi", TAXI)
    changes.apply()
    project.domain.write_text("intents: [mine]\n")
    before = contents(project.folder)
    with pytest.raises(TopidError, match="Nothing was undone"):
        changes.undo()
    assert contents(project.folder) == before


def test_nothing_is_written_through_a_link_out_of_the_folder(project, changes, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.folder / "tests").symlink_to(tmp_path / "elsewhere")
    before = contents(tmp_path)
    Scaffold(project, changes).new_intent("call_taxi", TAXI)
    with pytest.raises(TopidError, match="outside the bot's folder"):
        changes.apply()
    assert contents(tmp_path) == before


def test_examples_of_a_shared_file_are_added_to_inside_the_folder(project, changes, tmp_path):
    (tmp_path / "shared.yml").write_text("nlu:\n- intent: bye\n  examples: |\n    - bye\n")
    (project.folder / "data/shared.yml").symlink_to(tmp_path / "shared.yml")
    Scaffold(project, changes).add_examples([Example("ciao", "bye")])
    assert [file.name for file in changes.diffs()] == ["data/nlu.yml"]


def test_an_imported_projects_intents_are_known_from_the_model(project):
    with pytest.raises(TopidError, match="has no intent 'pay'"):
        Scaffold(project, Changes(project.folder), ["pay"]).add_examples([Example("pay up", "pay")])
    project.config.write_text("imports: [../payments]\n")
    scaffold = Scaffold(project, Changes(project.folder), ["pay"])
    with pytest.raises(TopidError, match="has an intent 'pay' already"):
        scaffold.new_intent("pay", TAXI)
    assert scaffold.add_examples([Example("pay up", "pay")])


def test_examples_are_found_moved_reworded_and_deleted_at_their_lines(project, changes):
    files = ExampleFiles(project, changes)
    assert [place.line for place in files.all()] == [5, 6, 8, 12, 14, 18]
    files.move("One large pizza!", "greet", "order")
    files.move("good evening", "order", "greet")
    files.reword("a pizza please", "order", "a [small](size) pizza: now")
    files.reword("when are you open", "faq/hours", "opening hours?")
    files.delete("hi", "greet")
    files.add_written("are you open", "faq/hours")
    changes.apply()
    assert examples_of(project) == [
        ("greet", "hello"),
        ("greet", "good evening"),
        ("order", "a [small](size) pizza: now"),
        ("faq/hours", "opening hours?"),
        ("faq/hours", "are you open"),
        ("order", "one [large](size) pizza"),
    ]
    assert "# Orders\n" in (text := (project.folder / "data/nlu.yml").read_text())
    assert "metadata: {tone: kind}" in text


def test_an_emptied_block_goes_and_an_intent_keeps_an_example(project, changes):
    files = ExampleFiles(project, changes)
    files.move("hi", "greet", "order")
    files.delete("hi", "order")
    assert len(changes.yaml(project.folder / "data/nlu.yml").items("nlu")) == 3
    with pytest.raises(TopidError, match="no example left"):
        files.delete("when are you open", "faq/hours")
    with pytest.raises(TopidError, match="an example of order already"):
        files.reword("hello", "greet", "Good evening")


@settings(max_examples=20)
@given(st.text(st.characters() | st.sampled_from("[](){}:#\\|-'\"$u \n"), min_size=1))
def test_whatever_users_type_stays_one_plain_example(tmp_path_factory, text):
    project = make_bot(tmp_path_factory.mktemp("bot"), BOT)
    known, example = examples_of(project), Example(f"taxi {text}", "")
    Scaffold(project, changes := Changes(project.folder)).new_intent("call_taxi", [example], "Ok")
    changes.apply()
    assert examples_of(project) == [*known, ("call_taxi", with_markup(example))]
    assert "[" not in with_markup(example)
    assert read_conversations(project.folder / "tests")[0].turns[0].text == with_markup(example)


def test_labels_and_the_ask_rate_are_set_and_taken_out_again(project, changes):
    config = changes.yaml(project.config)
    config_settings.set_labels(config, {"greet": "Say: hi", "faq/hours": "Öffnungszeiten", "order": " "})
    config_settings.set_ask_rate(config, 0.05)
    assert config.data["policies"][1]["labels"] == {"greet": "Say: hi", "faq/hours": "Öffnungszeiten"}
    assert "AmbiguityDetector  # last\n  max_ask_rate: 0.05\npolicies" in config.text
    with pytest.raises(TopidError, match="the same label"):
        config_settings.set_labels(config, {"order": "say: HI"})
    config_settings.set_labels(config, dict.fromkeys(["greet", "faq/hours", "order"], ""))
    config_settings.set_ask_rate(config, None)
    assert config.text == BOT["config.yml"].replace("  t1: 0.5\n", "")


def test_decisions_are_kept_without_secrets(tmp_path):
    with deciding(tmp_path) as decisions:
        decisions.remember({"a": ["my pin is 4821"], "b": ["b"], "c": ["c"]})
        decisions.rename("c", "All three")
        decisions.merge("a", "b")
        decisions.merge("b", "c")
        decisions.unticked.add(fingerprint("My PIN is 4821!"))
        with pytest.raises(TopidError, match="with itself"):
            decisions.merge("c", "a")
    decisions = read_decisions(tmp_path)
    assert decisions.title(decisions.head("a")) == "All three"
    assert decisions.unticked == {fingerprint("my pin is 9377")}
    assert "4821" not in (tmp_path / FILE).read_text()
    decisions.split("c")
    assert decisions.head("a") == "a"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("<<<<<<< HEAD", "damaged"),
        ('{"version": 1, "groups": 3}', "damaged"),
        (json.dumps({"version": 2}), "Upgrade"),
    ],
)
def test_a_decisions_file_that_cannot_be_read_is_left_alone(tmp_path, content, problem):
    (tmp_path / FILE).write_text(content)
    with pytest.raises(TopidError, match=problem), deciding(tmp_path):
        pass
    assert (tmp_path / FILE).read_text() == content
