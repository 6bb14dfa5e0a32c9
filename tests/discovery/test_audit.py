from dataclasses import replace

import pytest
from rasa_topid.clarify.ambiguity import AmbiguityJudge, AmbiguityOptions
from rasa_topid.clarify.intent_model import IntentModel

from rasa_topid.archive import PolicyOptions, open_bot
from rasa_topid.discovery.audit import audit
from rasa_topid.intents.examples import Example
from rasa_topid.running.files import read_yaml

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
    pair = next(c for c in found["collisions"] if list(c["examples"]) == ["block_card", "unblock_card"])
    assert any(pair["examples"].values())
    assert "unblock" in pair["question"]["text"]
    never, always = found["curve"][0], found["curve"][-1]
    assert never["asked"] < found["expected"]["asked"] < always["asked"]
    assert never["wrong"] > found["expected"]["wrong"] >= always["wrong"]


def test_the_exported_questions_are_options_that_the_policy_takes(command, example_model, tmp_path):
    summary = command("audit", "--model", example_model, "--export", "overrides.yml")
    options = PolicyOptions.read(read_yaml(tmp_path / "overrides.yml"), owner="ClarificationPolicy")
    options.check(open_bot(example_model).clarifier.judge.model.intents)
    assert options.question_for(["block_card", "unblock_card"]).text in summary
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
    bot = open_bot(example_model)
    copy = next(example.text for example in bot.examples if example.intent == "pay_bill")
    planted = [
        Example("I would like to check the balance of my account", "change_email"),
        Example(copy, "reset_pin"),
    ]
    bot.examples += planted
    model = IntentModel.fit(bot.examples, bot.encoder)
    judge = AmbiguityJudge.fit(model, bot.examples, bot.encoder, AmbiguityOptions())
    bot.clarifier = replace(bot.clarifier, judge=judge)
    suspects = {(suspect.text, suspect.likelier) for suspect in audit(bot, []).suspects}
    assert {(planted[0].text, "check_balance"), (copy, "pay_bill")} <= suspects
    assert len(suspects) <= 7
