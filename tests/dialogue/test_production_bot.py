"""What bots in production have: spaCy's entities, intent-bound slots, handoffs and end-to-end rules."""

import pytest
from rasa.shared.core.events import ActionExecuted, ConversationResumed

from rasa_topid.clarify.records import exchanges
from rasa_topid.questions.wording import Phrases
from rasa_topid.running.action_server import action_server
from tests.dialogue.chat import CRISIS, Chat, action_server_down, says
from tests.dialogue.shop import ORDER, VAGUE, Shop, rule

ACTIONS = """
from rasa_sdk import Action
from rasa_sdk.events import ConversationPaused, FollowupAction, UserUtteranceReverted
from rasa_topid.actions import *

class Handoff(Action):
    def name(self):
        return "action_handoff"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="handoff")
        return [ConversationPaused()]

class Points(Action):
    def name(self):
        return "action_points"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="points")
        return [FollowupAction("action_listen")]

class Joke(Action):
    def name(self):
        return "action_joke"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="joke")
        return [UserUtteranceReverted()]

class Relay(Action):
    def name(self):
        return "action_relay"

    def run(self, dispatcher, tracker, domain):
        return []
"""
EXAMPLES = {
    "complain": ["I want to complain", "file a complaint", "I have a complaint", "make a complaint"],
    "review": ["leave a review", "I want to write a review", "review a product", "can I post a review?"],
    "opinion": ["the shoes were great", "it broke after a week", "lovely colour", "the size was too small"],
    "human": ["talk to a human", "I want to speak to an agent", "connect me to a person"],
    "points": ["show my loyalty points", "how many points do I have?", "check my reward points"],
    "joke": ["tell me a joke", "I want to hear a joke", "do you know any jokes?"],
    "menu": ["show me the menu", "what are my options?", "main menu"],
}
MENU = [
    {"title": "Undo a purchase", "payload": "/cancel_order"},
    {"title": "My delivery", "payload": '/track_parcel{{"city": "Lyon"}}'},
    {"title": "Presents", "payload": "do you gift wrap?"},
]


def add_form(shop, intent, /, **mapping):
    """A form that asks for one free text."""
    form, slot = f"{intent}_form", f"{intent}_text"
    conditions = [{"active_loop": form, "requested_slot": slot}]
    shop.domain.setdefault("forms", {})[form] = {"required_slots": [slot]}
    shop.domain.setdefault("slots", {})[slot] = {
        "type": "any",
        "mappings": [{"type": "from_text", "conditions": conditions, **mapping}],
    }
    shop.responses[f"utter_ask_{slot}"] = [{"text": "Go on."}]
    shop.rules[intent] = {"rule": intent, "steps": [*rule(intent, form)["steps"], {"active_loop": form}]}
    ending = [{"action": form}, {"active_loop": None}, {"action": "utter_submitted"}]
    shop.rules[form] = {"rule": form, "condition": [{"active_loop": form}], "steps": ending}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("production"))
    shop.examples |= EXAMPLES
    shop.responses |= {f"utter_{name}": [{"text": name}] for name in ("default", "submitted", "verbatim")}
    shop.actions += ["action_handoff", "action_points"]
    shop.rules |= {"human": rule("human", "action_handoff"), "points": rule("points", "action_points")}
    shop.actions += ["action_joke", "action_relay"]
    shop.rules |= {"joke": rule("joke", "action_joke"), "relay": rule("out_of_scope", "action_relay")}
    shop.rules["menu"] = rule("menu", "utter_menu")
    shop.responses["utter_menu"] = [{"text": "Pick one.", "buttons": MENU}]
    shop.policy["handoff_intent"] = "human"
    steps = [{"user": "I would like to cancel please"}, {"action": "utter_verbatim"}]
    shop.rules["verbatim"] = {"rule": "verbatim", "steps": steps}
    add_form(shop, "complain", not_intent=["cancel_order", "cancel_subscription"])
    add_form(shop, "review", intent="opinion")
    (shop.write() / "actions.py").write_text(ACTIONS)
    with action_server(shop.folder) as url:
        yield shop.start(url)


@pytest.fixture
def chat(agent):
    return Chat(agent)


async def resume(chat):
    tracker = await chat.tracker()
    tracker.update(ActionExecuted("action_listen"))
    tracker.update(ConversationResumed())
    await chat.agent.tracker_store.save(tracker)


async def test_an_entity_with_no_confidence_is_replayed(chat, monkeypatch):
    parse = chat.agent.processor.parse_message
    entity = {"entity": "DATE", "value": "I", "start": 0, "end": 1, "confidence": None}

    async def parse_as_spacy_does(*args):
        return await parse(*args) | {"entities": [entity]}

    monkeypatch.setattr(chat.agent.processor, "parse_message", parse_as_spacy_does)
    assert await chat.say(VAGUE, "the order") == ["cancel_order"]
    assert [found["entity"] for found in (await chat.tracker()).latest_message.entities] == ["DATE"]


@pytest.mark.parametrize(
    "text",
    ["don't cancel my order and my subscription", "do not cancel my order, my subscription or anything else"],
)
async def test_a_refusal_covers_the_whole_list(chat, text):
    [answer] = await chat.say(text)
    assert not answer.startswith("cancel_")


async def test_a_slot_for_one_intents_text_takes_words_the_bot_has_not_seen(chat):
    assert await chat.say("leave a review", "fabric feels cheap and it shrank in the wash") == ["submitted"]


async def test_neither_in_a_form_fills_no_slot(chat):
    _, prompt = await chat.say("I want to complain", VAGUE, "neither")
    assert prompt == "Go on." and await chat.slot("complain_text") is None


async def test_a_waiting_request_that_the_user_repeats_runs_once(chat):
    assert await chat.say("find a shop and cancel my order", ORDER) == ["cancel_order"]


async def test_a_fallback_does_not_release_the_waiting_request(chat):
    assert await chat.say("find a shop and cancel my order", "/nlu_fallback") == ["default"]
    assert await chat.say("Paris") == ["shop_address", "cancel_order"]


async def test_a_request_is_not_sprung_after_a_handoff(chat):
    await chat.say("talk to a human and cancel my order", "I am waiting")
    await resume(chat)
    greeting, again = await chat.say("hello")
    assert greeting == "greet" and "again" in again
    assert await chat.say("hello") == ["greet"]


async def test_a_request_is_not_sprung_after_a_forced_listen(chat):
    greeting, again = await chat.say("show my loyalty points and cancel my order", "hello")
    assert greeting == "greet" and "again" in again


async def test_a_question_right_after_a_handoff_does_not_pause_the_bot_again(chat):
    await chat.say("talk to a human")
    await resume(chat)
    assert await chat.say(VAGUE, "the order") == ["cancel_order"]


async def test_an_end_to_end_rule_still_fires(agent):
    assert await says(agent, "I would like to cancel please") == ["verbatim"]


@pytest.mark.parametrize("before", [(), ("hello",)])
async def test_an_action_that_rewinds_does_not_drop_the_next_request(agent, before):
    assert await says(agent, *before, "Tell me a joke. Also, where is my parcel?") == ["joke", "track_parcel"]


@pytest.mark.parametrize("before", [(), ("hello",)])
async def test_the_default_fallback_does_not_drop_the_next_request(agent, before):
    said = await says(agent, *before, f"{VAGUE}. Also, where is my parcel?", "neither")
    assert said == ["default", "track_parcel"]


@pytest.mark.parametrize(
    ("pick", "answer"),
    [("the first one", "cancel_order"), ("my delivery", "track_parcel"), ("3", "faq/gift_wrap")],
)
async def test_a_typed_pick_of_the_bots_own_button_is_a_click(chat, pick, answer):
    assert await chat.say("show me the menu", pick) == [answer]
    cities = [entity["value"] for entity in (await chat.tracker()).latest_message.entities]
    assert cities == ["Lyon"] * (answer == "track_parcel")


async def test_buttons_of_an_earlier_turn_are_not_picked(chat):
    assert await chat.say("show me the menu", "hello", "the first one") != ["cancel_order"]


async def test_an_option_has_the_title_of_the_domains_button(chat):
    await chat.say(VAGUE)
    assert await chat.say(chat.payload("undo a purchase")) == ["cancel_order"]


async def test_a_person_is_offered_after_two_failures_that_the_bots_fallback_rewound(chat):
    assert await chat.say("qwzx vbnm") == ["default"]
    assert await chat.say("I would like to adopt a kitten") == [Phrases().offer_person]
    assert await chat.say("yes") == ["handoff"]
    [offer] = exchanges(await chat.events())
    assert (offer.outcome, offer.chosen) == ("handoff", ())


async def test_what_a_free_text_slot_took_was_no_failure(chat):
    assert await chat.say("I want to complain", "qwzx vbnm", "qwzx vbnm") == ["default"]


async def test_a_crisis_is_no_complaint_to_file(chat):
    assert await chat.say("I want to complain", CRISIS) == [Phrases().crisis]
    assert await chat.slot("complain_text") is None


async def test_an_action_that_is_silent_on_purpose_stays_so_unless_its_server_is_down(chat):
    assert await chat.say("/out_of_scope") == []
    assert (await chat.tracker()).latest_message.intent_name == "out_of_scope"
    with action_server_down(chat.agent):
        assert await chat.say("/out_of_scope") == ["unavailable"]
