"""Bots that are set up in other ways than the example bot."""

import pytest

from rasa_topid.questions.wording import Phrases
from tests.dialogue.chat import CRISIS, Chat, assert_same, says
from tests.dialogue.shop import ORDER, VAGUE, rule


async def test_a_bot_with_no_fallback_names_what_it_cannot_do(shop_agent):
    chat = Chat(shop_agent)
    [answer] = await chat.say("hello", "I would like to adopt a kitten")
    assert "adopt a kitten" in answer
    await assert_same(chat, "hello")


async def test_neither_gets_an_answer_in_a_bot_with_no_fallback(shop_agent):
    assert await says(shop_agent, VAGUE, "neither") == [Phrases().rephrase]


async def test_an_answer_to_the_bots_own_question_is_left_alone(shop_agent):
    assert await says(shop_agent, "find a shop", "Ouagadougou") == ["shop_address"]


async def test_intents_that_get_the_same_response_need_no_question(shop, example_actions):
    shop.rules["cancel_subscription"] = rule("cancel_subscription", "utter_cancel_order")
    shop.responses["utter_default"] = [{"text": "default"}]
    agent = shop.start(example_actions)
    assert await says(agent, VAGUE) == ["cancel_order"]
    assert await says(agent, "I would like to adopt a kitten") == ["default"]


async def test_a_flow_that_restarts_the_conversation_asks_for_the_waiting_request(shop, example_actions):
    shop.rules["cancel_order"] = rule("cancel_order", "utter_cancel_order", "action_restart")
    chat = Chat(shop.start(example_actions))
    cancelled, again = await chat.say("cancel my order and track my parcel")
    assert cancelled == "cancel_order" and "again" in again
    assert await chat.say("track my parcel") == ["track_parcel"]


async def test_a_risky_intent_is_confirmed_in_the_builders_words(shop, example_actions):
    shop.detector["always_confirm"] = ["cancel_order"]
    shop.policy["questions"] = [{"intents": ["cancel_order"], "text": "Really {cancel}?"}]
    chat = Chat(shop.start(example_actions))
    assert await chat.say(ORDER) == ["Really {cancel}?"]
    assert [button["title"] for button in chat.buttons] == ["Yes", "No"]
    assert await chat.say("yes") == ["cancel_order"]
    assert "cancel_order" not in await chat.say(ORDER, "no")


async def test_observing_records_the_question_and_changes_nothing(shop, example_actions):
    shop.detector["observe_only"] = True
    chat = Chat(shop.start(example_actions))
    said = await chat.say(VAGUE)
    message = (await chat.tracker()).latest_message
    assert said == [message.intent_name] == [message.parse_data["intent_ranking"][0]["name"]]
    assert "subscription" in message.parse_data["clarification"]["question"]["text"]


async def test_a_redeploy_that_removes_the_chosen_intent_gets_an_answer(shop, shop_agent, example_actions):
    store = shop_agent.tracker_store
    clicked, typed, kept = Chat(shop_agent), Chat(shop_agent), Chat(shop_agent)
    for chat in (clicked, typed, kept):
        await chat.say(VAGUE)
    del shop.examples["cancel_subscription"], shop.rules["cancel_subscription"]
    clicked.agent = typed.agent = kept.agent = shop.start(example_actions, tracker_store=store)
    assert "can't help" in (await clicked.say(clicked.payload("subscription")))[0]
    assert "another way" in (await typed.say("the subscription"))[0]
    assert await kept.say("the order") == ["cancel_order"]


async def test_it_works_behind_rasas_own_classifier_selector_and_two_stage_fallback(shop, example_actions):
    shop.pipeline[2:3] = [
        {"name": "CountVectorsFeaturizer"},
        {"name": "LogisticRegressionClassifier"},
        {"name": "ResponseSelector", "epochs": 30, "random_seed": 1, "constrain_similarities": True},
        {"name": "FallbackClassifier", "threshold": 0.3},
    ]
    two_stage = rule("nlu_fallback", "action_two_stage_fallback")
    shop.rules["fallback"] = two_stage | {
        "steps": [*two_stage["steps"], {"active_loop": "action_two_stage_fallback"}]
    }
    agent = shop.start(example_actions)

    chat = Chat(agent)
    assert await chat.say("hello", VAGUE, "the order") == ["cancel_order"]
    await assert_same(chat, "hello", ORDER)

    parsed = await agent.parse_message(VAGUE)
    assert [entry["name"] for entry in parsed["intent_ranking"]].count("nlu_fallback") == 1

    assert await says(agent, "can you wrap it as a gift?") == ["faq/gift_wrap"]

    [affirmation] = await says(agent, VAGUE, "neither")
    assert affirmation.startswith("Did you mean") and "cancel" not in affirmation

    rephrasing = Chat(agent)
    await rephrasing.say("qwzx vbnm", "/out_of_scope")
    assert await rephrasing.say(VAGUE, "the order") == ["cancel_order"]
    assert (await rephrasing.tracker()).active_loop_name is None

    assert await says(agent, "qwzx vbnm", CRISIS) == [Phrases().crisis]


async def test_another_classifiers_mistake_is_replayed_with_our_intent(shop, example_actions):
    shop.pipeline[2] = {"name": "KeywordIntentClassifier"}
    chat = Chat(shop.start(example_actions))
    text = "ok where has my parcel got to"
    parsed = await chat.agent.parse_message(text)
    assert (parsed["clarification"]["kind"], parsed["intent_ranking"][1]["name"]) == ("corrected", "affirm")
    assert await chat.say(text) == ["track_parcel"]


async def test_a_crisis_passes_the_bots_own_fallback_and_can_be_routed(shop, example_actions):
    shop.responses |= {"utter_pardon": [{"text": "pardon"}], "utter_nurse": [{"text": "nurse"}]}
    shop.rules |= {
        "fallback": rule("nlu_fallback", "utter_pardon"),
        "nurse": rule("out_of_scope", "utter_nurse"),
    }
    shop.policy |= {"crisis_intent": "out_of_scope", "phrases": {"crisis": "Call 112."}}
    agent = shop.start(example_actions)
    assert await says(agent, "I would like to adopt a kitten") == ["pardon"]
    assert await says(agent, CRISIS) == await says(agent, VAGUE, CRISIS) == ["Call 112.", "nurse"]


@pytest.mark.parametrize("before", [(), ("hello",)])
async def test_a_bot_with_no_fallback_goes_on_to_the_next_request_after_neither(shop_agent, before):
    said = await says(shop_agent, *before, f"{VAGUE}. Also, where is my parcel?", "neither")
    assert said[1:] == ["track_parcel"]
