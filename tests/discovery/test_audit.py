from dataclasses import replace

import pytest

from rasa_topid import Clarifier
from rasa_topid.archive import PolicyOptions, open_bot
from rasa_topid.discovery.audit import Audit, audit, collisions, labels, remedy_for, suspects
from rasa_topid.discovery.overrides import overrides
from rasa_topid.discovery.stories import read_stories
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.judge import Judge, JudgeOptions, Rates
from rasa_topid.running.files import parse_yaml, read_yaml
from tests.discovery.conftest import BANK

STORIES = """
stories:
- story: vague
  steps:
  - {user: I want to open an account, intent: open_savings_account}
- story: clear
  steps:
  - user: I want to transfer [$50](amount) to my sister
    intent: transfer_money
  - intent: affirm
"""


def test_collisions_come_with_examples_a_question_and_the_curve(command, example_model):
    (found,) = command("audit", "--model", example_model, "--json")
    pair = next(collision for collision in found["collisions"] if collision["question"])
    assert any(pair["examples"].values())
    assert {option["intent"] for option in pair["question"]["options"]} == set(pair["examples"])
    never, always = found["curve"][0], found["curve"][-1]
    assert never["asked"] < found["expected"]["asked"] < always["asked"]
    assert never["wrong"] > found["expected"]["wrong"] >= always["wrong"]


def test_the_exported_questions_are_options_that_the_policy_takes(command, example_model, tmp_path):
    summary = command("audit", "--model", example_model, "--export", "overrides.yml")
    options = PolicyOptions.read(read_yaml(tmp_path / "overrides.yml"), owner="ClarificationPolicy")
    options.check(open_bot(example_model).clarifier.judge.model.intents)
    assert options.questions[0].text in summary
    assert "exists already" in command(
        "audit", "--model", example_model, "--export", "overrides.yml", fails=True
    )


def test_only_stories_that_would_get_a_question_are_listed(command, example_model, tmp_path):
    (tmp_path / "stories.yml").write_text(STORIES)
    (found,) = command("audit", "--model", example_model, "--stories", "stories.yml", "--json")
    assert found["stories"] == 2
    assert [(step["story"], step["change"][:5]) for step in found["changed_steps"]] == [("vague", "asks:")]


@pytest.mark.parametrize(
    ("content", "error"), [("stories: [1]", "Rasa's format"), ("a: [", "not valid YAML")]
)
def test_broken_stories_are_named(command, tmp_path, content, error):
    (tmp_path / "stories.yml").write_text(content)
    assert error in command("audit", "--stories", "stories.yml", fails=True)


def test_planted_wrong_labels_are_found_among_few_others(example_model):
    examples = open_bot(example_model).examples
    copy = next(example.text for example in examples if example.intent == "pay_bill")
    planted = [
        Example("I would like to check the balance of my account", "change_email"),
        Example(copy, "reset_pin"),
    ]
    found = {(suspect.text, suspect.likelier) for suspect in suspects(Clarifier.fit([*examples, *planted]))}
    assert {(planted[0].text, "check_balance"), (copy, "pay_bill")} <= found
    assert len(found) <= 7


FREEZE = ["freeze my card", "block my debit card", "lock my card please", "put a block on my card"]


def test_collisions_do_not_change_with_the_ask_rate():
    bot = Clarifier.fit(BANK | {"freeze_card": FREEZE})
    never, often = (
        collisions(replace(bot, judge=Judge.fit(bot.judge.model, JudgeOptions(max_ask_rate=rate))), {})
        for rate in (0, 0.9)
    )
    assert never == often
    assert never[0].name == "block_card ↔ freeze_card"


@pytest.mark.parametrize(
    ("examples", "in_doubt", "remedy"),
    [
        ((10, 10), (6, 5), "Merge them, and tell"),
        ((10, 4), (1, 1), "Add examples to b, which has only 4"),
        ((10, 10), (3, 0), "Move these examples of a to b"),
        ((10, 10), (2, 1), "alike but for the telling words"),
    ],
)
def test_a_collision_names_its_remedy(examples, in_doubt, remedy):
    texts = {side: [f"{side} {n}" for n in range(count)] for side, count in zip("ab", examples, strict=True)}
    sides = {side: texts[side][:count] for side, count in zip("ab", in_doubt, strict=True)}
    listed = [Example(text, side) for side in texts for text in texts[side]]
    assert remedy in remedy_for(sides, listed, is_one_flow=False)
    assert "same flow" in remedy_for(sides, listed, is_one_flow=True)
    assert "under both (1)" in remedy_for(sides, [*listed, Example("A 1!", "b")], is_one_flow=False)


def test_the_export_lists_every_label_and_flags_the_weak_ones(reader):
    bot = Clarifier.fit(
        BANK | {"q_17": ["asdf", "qwer zxcv"], "q_18": ["asdf"]}, labels={"block_card": "Stop it"}
    )
    found = Audit(0, 0, 0, Rates(0, 0, 0), [], [], [], labels(bot), [])
    text = overrides(found, bot.wording, reader)
    options = PolicyOptions.read(parse_yaml(text, "overrides.yml"), owner="ClarificationPolicy")
    assert sorted(options.labels) == list(bot.judge.model.intents)
    assert options.labels["block_card"] == "Stop it"
    flagged = {line.split(":")[0].strip() for line in text.splitlines() if "# WEAK: " in line}
    assert flagged == {label.intent for label in found.labels if label.weakness}
    assert "block_card" not in flagged


def test_a_story_that_the_bot_now_takes_for_another_intent_is_listed(example_model, tmp_path):
    step = "{user: 'what is the balance of my [savings](account) account', intent: change_email}"
    (tmp_path / "stories.yml").write_text(f"stories:\n- story: odd\n  steps:\n  - {step}")
    stories = read_stories(tmp_path / "stories.yml")
    assert stories[0].turns[0].entities == [Entity("account", 26, 33)]
    assert [s.change for s in audit(open_bot(example_model), stories).changed_steps] == [
        "takes it for check_balance"
    ]


def test_a_suspect_has_its_file_and_line_and_no_secret(command, tmp_path):
    examples = "".join(
        f"- intent: {intent}\n  examples: |\n" + "".join(f"    - {t}\n" for t in [*texts, "my pin is 4821"])
        for intent, texts in list(BANK.items())[2:]
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data/nlu.yml").write_text(f"nlu:\n{examples}")
    (tmp_path / "domain.yml").write_text("intents: [block_card, check_balance]")
    names = ("SemanticClassifier", "AmbiguityDetector")
    pipeline = "".join(f"- name: rasa_topid.nlu.{name}\n" for name in names)
    (tmp_path / "config.yml").write_text(f"language: en\npipeline:\n{pipeline}policies: []")
    (found,) = command("audit", "--json")
    assert "4821" not in str(found)
    assert (found["suspects"][0]["text"], found["suspects"][0]["place"]) == (
        "my pin is 0000",
        "data/nlu.yml, line 17",
    )
