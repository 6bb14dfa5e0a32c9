import json

import pytest

from rasa_topid import Clarifier, protocol
from rasa_topid.clarify.records import Exchange
from rasa_topid.discovery.learning import lessons
from rasa_topid.intents.examples import Example
from rasa_topid.questions.question import Option, Question
from rasa_topid.running.files import read_yaml

VAGUE = "I want to open an account"
CLEAR = "I would like a savings account that earns interest for my holiday fund"
SAVINGS, CHECKING = "open_savings_account", "open_checking_account"
QUESTION = Question("Which?", (Option(SAVINGS, "Savings"), Option(CHECKING, "Checking")), "generated")


def answer(text, *chosen, reply="clarify:1:0"):
    return Exchange(text, QUESTION, reply, chosen, "chosen" if chosen else "neither")


async def test_real_conversations_are_counted_and_their_refusals_discovered(
    command, example_agent, example_model, tmp_path
):
    replies = ["savings", 2, "neither", "neither", "neither", "never mind", None]
    with (tmp_path / "trackers.jsonl").open("w") as file:
        for number, reply in enumerate(replies):
            (question,) = await example_agent.handle_text(VAGUE, sender_id=(sender := f"learn-{number}"))
            if reply:
                text = question["buttons"][1]["payload"] if reply == 2 else reply
                await example_agent.handle_text(text, sender_id=sender)
            tracker = await example_agent.tracker_store.retrieve(sender)
            print(
                json.dumps({"sender_id": sender, "events": [e.as_dict() for e in tracker.events]}), file=file
            )

    (report,) = command("learn", "trackers.jsonl", "--bot", example_model, "--json", "--export", "new.yml")
    (use,) = report["questions"]
    assert [use[key] for key in ("text", "asked", "answered", "neither", "abandoned")] == [
        question["text"],
        7,
        2,
        3,
        2,
    ]
    assert report["left_out"] == {"answered in different ways": 1}
    assert not (tmp_path / "new.yml").exists()

    (group,) = command("discover", "trackers.jsonl", "--bot", example_model, "--json")
    assert (group["texts"], group["answered_neither"]) == ([VAGUE] * 7, 3)
    assert "--bot" in command("learn", "trackers.jsonl", fails=True)


async def test_the_unknown_half_of_a_double_request_is_discovered(
    command, example_agent, example_model, tmp_path
):
    await example_agent.handle_text("check my balance and order a pizza", sender_id="learn-double")
    events = (await example_agent.tracker_store.retrieve("learn-double")).events
    (tmp_path / "tracker.json").write_text(json.dumps({"events": [event.as_dict() for event in events]}))
    (group,) = command("discover", "tracker.json", "--bot", example_model, "--json")
    assert group["texts"] == ["order a pizza"]


def test_only_consistent_and_clear_answers_become_examples(bank, reader):
    exchanges = [
        *[answer(CLEAR, SAVINGS)] * 4,
        answer(CLEAR.upper(), CHECKING),
        answer(VAGUE, SAVINGS),
        answer("I need two new accounts", SAVINGS, CHECKING),
        answer("set me up with a bank account please", SAVINGS),
        answer("please set me up with a bank account", CHECKING),
        answer("I want a pony"),
        answer("open a pension", "open_pension"),
        answer(bank.examples[0].text, SAVINGS),
        answer("open an account " * 50, SAVINGS),
    ]
    learnt = lessons(exchanges, bank, reader)
    assert [(example.text.lower(), example.intent) for example in learnt.examples] == [
        (CLEAR.lower(), SAVINGS)
    ]
    assert learnt.left_out == {
        "already an example": 1,
        "chosen for an intent that is gone": 1,
        "too long or garbled": 1,
        "answered in different ways": 3,
        "vague": 1,
    }


def test_the_export_is_masked_training_data(command, example_model, tmp_path):
    notes = [{"question": QUESTION.to_dict()}, {"outcome": "chosen", "chosen": [SAVINGS]}]
    events = [
        event
        for text, note in zip([f"{CLEAR}, ref 07700 900123", "savings"], notes, strict=True)
        for event in ({"event": "user", "text": text}, {"event": "action", "metadata": {protocol.KEY: note}})
    ]
    (tmp_path / "tracker.json").write_text(json.dumps({"sender_id": "a", "events": events}))
    assert "New examples: 1" in command(
        "learn", "tracker.json", "--bot", example_model, "--export", "new.yml"
    )
    exported = {"intent": SAVINGS, "examples": f"- {CLEAR}, ref 00000 000000\n"}
    assert read_yaml(tmp_path / "new.yml")["nlu"] == [exported]


def test_an_example_that_was_learnt_masked_is_not_exported_again(bank, reader):
    bot = Clarifier.fit([*bank.examples, Example(f"{CLEAR}, ref 00000 000000", SAVINGS)])
    assert lessons([answer(f"{CLEAR}, ref 07700 900123", SAVINGS)], bot, reader).left_out == {
        "already an example": 1
    }


@pytest.mark.parametrize(
    ("reply", "is_learnt"), [("savings", True), ("1", True), ("give me 1 minute", False), ("checking", False)]
)
def test_a_reply_that_the_bot_misread_gives_no_label(bank, reader, reply, is_learnt):
    learnt = lessons([answer(CLEAR, SAVINGS, reply=reply)], bank, reader)
    assert learnt.left_out == ({} if is_learnt else {"answered unclearly": 1})


@pytest.mark.parametrize(
    "text",
    [
        "make sure my card does not get blocked",
        "don't block my card",
        "who blocked my card?",
        "what would happen if I blocked my card",
        "block my card and tell me my balance",
    ],
)
def test_a_message_that_does_not_ask_for_just_that_intent_is_no_example(bank, reader, text):
    assert lessons([answer(text, "block_card")], bank, reader).examples == []


def test_a_log_without_questions_says_so(command, log):
    assert "No clarifying question" in command("learn", log(["hello"]), fails=True)
