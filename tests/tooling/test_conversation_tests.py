import re
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.cli import main
from rasa_topid.conversation_tests.report import junit
from rasa_topid.conversation_tests.runner import play
from rasa_topid.conversation_tests.script import read_conversations
from rasa_topid.errors import TopidError
from rasa_topid.running.agent import load_agent
from tests.servers import HOST, free_port

VAGUE = "user: I want to open an account"


def script(folder, *steps):
    """A file with one conversation, whose first step is on line 4."""
    lines = ["conversations:", "- conversation: trial", "  steps:", *(f"  - {step}" for step in steps)]
    (folder / "trial.yml").write_text("\n".join(lines))
    return folder / "trial.yml"


async def played(agent, folder, *steps):
    [conversation] = read_conversations(script(folder, *steps))
    return await play(conversation, agent)


def test_the_command_fails_with_a_diff_when_an_answer_is_changed(
    example_bot, example_model, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(
        "rasa_topid.cli.test.prepare_command", lambda: None
    )  # It would change pytest's process.
    changed, results = tmp_path / "changed.yml", tmp_path / "junit.xml"
    first_two = (example_bot / "tests/conversations.yml").read_text().split("\n\n")[:2]
    changed.write_text("\n\n".join(first_two).replace("user: the savings one", "user: the checking one"))

    assert main(["test", str(example_bot), "--tests", str(changed), "--junit", str(results)]) == 1

    output = capsys.readouterr().out
    assert "> the checking one" in output
    assert "- intent: open_savings_account\n" in output
    assert "+ intent: open_checking_account\n" in output
    assert re.search(r"\n1 passed, 1 failed\n$", output)
    [failed] = ElementTree.parse(results).findall(".//testcase[failure]")
    assert failed.get("name") == "A typed answer resolves a vague request"


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ([VAGUE, "question: false"], '+ question: "'),
        ([VAGUE, "question: Which one?"], '- question: "Which one?"'),
        (["user: hello", "question: true"], "+ question: false"),
        ([VAGUE, "options: [open_savings_account]"], "open_checking_account"),
        ([VAGUE, "buttons: [Savings]"], '- buttons: ["Savings"]'),
        (["user: hello", "intent: goodbye"], "+ intent: greet"),
        (["user: when are you open?", "intent: faq/atm_locations"], "+ intent: faq/opening_hours"),
        (
            ["user: block my credit card and order a new one", "action: utter_card_blocked"],
            "+ action: utter_card_ordered",
        ),
        (["user: thanks", "bot: No problem."], "+ bot: You're welcome."),
        (["user: thanks", "bot_includes: problem"], "- bot_includes: problem"),
        (
            ["user: block my credit card", "slot_was_set: [card_type: debit]"],
            '+ slot_was_set: card_type: "credit"',
        ),
        (["user: hello", "slot_was_set: [misspelt: null]"], "the domain has no such slot"),
        (["user: make a transfer", "active_loop: null"], '+ active_loop: "transfer_form"'),
        (["user: I want to book a table", "open_intents: []"], '+ open_intents: ["book > table"]'),
        (
            [VAGUE, "user: savings", "same_as: open a checking account"],
            "- action: utter_open_checking_account",
        ),
        ([VAGUE, "click: 9", "question: false"], "line 5: there is no button '9'"),
        (["click: 1", "question: false"], "no button to click"),
    ],
)
async def test_each_check_can_fail(example_agent, tmp_path, steps, complaint):
    assert complaint in (await played(example_agent, tmp_path, *steps)).failure


@pytest.mark.parametrize(
    "steps",
    [
        [VAGUE, "intent: nlu_fallback", "action: action_clarify_ask", "click: 1", "question: false"],
        [VAGUE, "click: 1", "click: 1", "action: action_clarify_stale"],
        ["user: when are you open?", "intent: faq"],
        ["user: hello", "user: /restart", "user: hello", "intent: greet", "action: utter_greet"],
        ["user: send $50 to my sister", "slot_was_set: [amount: '$50', reference: null]"],
        [
            "user: I lost my credit card",
            "user: no",
            VAGUE,
            "user: checking",
            "same_as: open a checking account",
        ],
    ],
)
async def test_a_true_conversation_passes(example_agent, tmp_path, steps):
    assert (await played(example_agent, tmp_path, *steps)).failure is None


async def test_an_action_that_did_not_run_fails_the_test(example_model, tmp_path):
    agent = load_agent(example_model, f"http://{HOST}:{free_port()}/webhook")
    steps = ["user: make a transfer", "question: false"]
    assert "running action 'transfer_form'" in (await played(agent, tmp_path, *steps)).failure


async def test_any_text_leaves_the_xml_valid(example_agent, tmp_path):
    result = await played(example_agent, tmp_path, r'user: "<a> & \x01 \ud800 ]]>"', "intent: none")
    assert "<a> & \ufffd \ufffd ]]>" in ElementTree.fromstring(junit([result])).findtext(".//failure")


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["user: hi", "acton: utter_greet"], "line 5: 'acton' means nothing here. Did you mean 'action'?"),
        (["action: utter_greet"], "line 4: The first step must be 'user'"),
        (["user: hi"], "checks nothing"),
        (["user: [hi]"], "put it in quotes"),
        (["user: hi", "intent: greet", "intent: goodbye"], "line 6: 'intent' is checked twice"),
        (["user: hi", "slot_was_set: [amount]"], "Expected 'name: value'"),
        (["user: a: b"], "line 4, is not valid YAML"),
    ],
)
def test_a_slip_in_a_test_is_named_with_its_line(tmp_path, steps, message):
    with pytest.raises(TopidError, match=re.escape(message)):
        read_conversations(script(tmp_path, *steps))


def test_finding_no_tests_is_a_failure(example_bot, tmp_path, capsys):
    (tmp_path / "fixture.yml").write_text("{% for item in items %}")
    assert main(["test", str(example_bot), "--tests", str(tmp_path)]) == 1
    assert "no YAML file with 'conversations:'" in capsys.readouterr().err


KEYS = st.sampled_from(
    ["user", "click", "intent", "question", "options", "slot_was_set", "active_loop", "[a]"]
)
VALUES = st.sampled_from(
    ["", "a", "1", "true", "[a, [b]]", "{a: {b: c}}", "[a: 1]", "&x [*x]", "2024-01-01", "|"]
)


@pytest.mark.filterwarnings("ignore::ruamel.yaml.error.ReusedAnchorWarning")
@given(st.lists(st.builds("{}: {}".format, KEYS, VALUES) | VALUES, max_size=4))
def test_any_steps_are_read_or_refused(tmp_path_factory, steps):
    with suppress(TopidError):
        [conversation] = read_conversations(script(tmp_path_factory.getbasetemp(), "user: hi", *steps))
        assert conversation.turns[0].text == "hi"


def test_a_folder_is_read_whatever_the_case_of_its_suffixes_and_through_links(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "elsewhere").mkdir()
    script(tmp_path, VAGUE, "question: yes").rename(tmp_path / "tests/TRIAL.YAML")
    script(tmp_path / "elsewhere", VAGUE, "question: yes")
    (tmp_path / "tests/linked").symlink_to(tmp_path / "elsewhere")
    assert len(read_conversations(tmp_path / "tests")) == 2
