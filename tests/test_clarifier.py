"""The public API and the conversation's logic, with no Rasa."""

import copy
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid import Clarifier, Entity, Example, KnownValues, Request, TopidError
from rasa_topid.conversation import MAX_REQUESTS, State
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.questions.wording import Phrases

# As an example of two intents, it is vague to any model.
VAGUE = "I want to cancel my booking"
HOTEL = {
    "cancel_room": [
        VAGUE,
        "cancel my room",
        "I want to cancel my room booking",
        "please cancel the room I reserved",
        "can I cancel my hotel room?",
        "I need to cancel my stay",
    ],
    "cancel_massage": [
        VAGUE,
        "cancel my massage",
        "I want to cancel my massage booking",
        "please cancel the spa treatment I reserved",
        "can I cancel my massage?",
        "I need to cancel my spa appointment",
    ],
    "book_table": [
        "book a table",
        "I want to book a table for [Monday](day)",
        "reserve a table in the restaurant on [Friday](day)",
        "can I get a table for dinner on [Sunday](day)?",
        "I need a restaurant reservation for [Tuesday](day)",
    ],
    "order_taxi": [
        "order a taxi",
        "I need a taxi on [Friday](day)",
        "can you call me a cab?",
        "get me a taxi for [Monday](day)",
        "book a cab to the airport",
    ],
    "wifi_password": [
        "what is the wifi password?",
        "how do I get on the wifi?",
        "wifi code please",
        "I need the internet password",
    ],
    "opening_hours": [
        "when is the pool open?",
        "what time does the gym open?",
        "when does the bar close?",
        "opening hours of the restaurant",
    ],
    "talk_to_staff": ["talk to a person", "I want to speak to a human", "connect me to reception"],
    "greet": ["hi", "hello", "good morning", "hey there"],
    "thank": ["thanks", "thank you", "thanks a lot", "many thanks"],
}
DAYS = KnownValues(lookups={"day": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Sunday"]})
UNMET = "I would like to adopt a kitten"
CRISIS = "I want to end my life"
PHRASES = Phrases()


@pytest.fixture(scope="module")
def bot():
    return Clarifier.fit(HOTEL, values=DAYS)


def changed(bot, *, always_confirm=(), **wording):
    judge = Judge.fit(bot.judge.model, JudgeOptions(always_confirm=always_confirm))
    return replace(bot, judge=judge, wording=bot.wording.copy(update=wording))


def talk(bot, *texts, state=None):
    """The last turn. The state goes through JSON between turns, as it would in a database."""
    for text in texts:
        turn = bot.respond(text, state)
        state = json.loads(json.dumps(turn.state))
    return turn


def intents(turn):
    return [request.intent for request in turn.requests]


def values(request):
    return [entity["value"] for entity in request.entities]


def test_a_clear_request_is_served_with_its_text_and_entities(bot):
    turn = bot.respond("I want to book a table for Thursday")
    [request] = turn.requests
    assert (request.intent, request.text) == ("book_table", "I want to book a table for Thursday")
    assert values(request) == ["Thursday"]
    assert (turn.say, turn.options, turn.buttons, turn.declined) == ("", [], [], [])


def test_a_vague_request_gets_a_question_and_a_way_out(bot):
    turn = bot.respond(VAGUE)
    assert turn.requests == [] and "?" in turn.say
    assert {option.intent for option in turn.options} == {"cancel_room", "cancel_massage"}
    assert [button["title"] for button in turn.buttons] == [*(o.label for o in turn.options), "Neither"]


def test_the_answer_serves_the_original_request(bot):
    [request] = talk(bot, VAGUE, "the massage").requests
    assert (request.intent, request.text) == ("cancel_massage", VAGUE)


def test_a_click_counts_once(bot):
    asked = bot.respond(VAGUE)
    payload = asked.buttons[1]["payload"]
    assert intents(talk(bot, payload, state=asked.state)) == [asked.options[1].intent]
    again = talk(bot, payload, payload, state=asked.state)
    assert (again.requests, again.say) == ([], PHRASES.closed)


def test_a_click_on_an_earlier_question_does_not_answer_its_repeat(bot):
    first = bot.respond(VAGUE)
    turn = talk(bot, "never mind", VAGUE, first.buttons[0]["payload"], state=first.state)
    assert turn.requests == [] and turn.options == first.options


def test_a_reply_adds_its_entities_but_not_its_ordinal(bot):
    asked = bot.respond(VAGUE)
    [request] = bot.respond("the massage on Friday", asked.state).requests
    assert values(request) == ["Friday"] and "start" not in request.entities[0]
    number = {"entity": "number", "value": 2, "start": 0, "end": 1}
    assert bot.respond("2", asked.state, entities=[number]).requests[0].entities == []


def test_a_question_back_gets_an_example_of_each_option_and_the_question_stays_open(bot):
    turn = talk(bot, VAGUE, "what's the difference?")
    assert len(turn.options) == 2 and turn.buttons
    for option in turn.options:
        assert any(example.lower().rstrip("?") in turn.say.lower() for example in HOTEL[option.intent])
    assert intents(bot.respond("the room", turn.state)) == ["cancel_room"]


def test_putting_off_the_answer_runs_nothing_and_keeps_the_question(bot):
    turn = talk(bot, VAGUE, "hold on", "hold on")
    assert (turn.requests, turn.say) == ([], PHRASES.wait)
    assert intents(bot.respond("the room", turn.state)) == ["cancel_room"]


@pytest.mark.parametrize("reply", ["yes", "hold on", "what's the difference?", VAGUE])
def test_no_reply_keeps_a_question_open_for_ever(bot, reply):
    turn = bot.respond(VAGUE)
    for _ in range(5):
        turn = bot.respond(reply, turn.state)
        assert turn.requests == [] and turn.say
        if not turn.options:
            return
    pytest.fail("The question is still open.")


def test_after_neither_the_request_is_declined_and_named(bot):
    asked = bot.respond(VAGUE)
    state = copy.deepcopy(asked.state)
    state["question"]["about"]["text"] = "I want to cancel my parking space"
    turn = bot.respond("neither", state)
    assert "parking space" in turn.say and not turn.options
    assert [request.text for request in turn.declined] == ["I want to cancel my parking space"]


def test_each_of_several_requests_has_its_own_text_and_entities(bot):
    table, taxi = bot.respond("book a table for Monday and order a taxi for Friday").requests
    assert (table.intent, values(table), taxi.intent, values(taxi)) == (
        *("book_table", ["Monday"]),
        *("order_taxi", ["Friday"]),
    )
    assert taxi.text[taxi.entities[0]["start"] : taxi.entities[0]["end"]] == "Friday"


def test_of_three_requests_each_is_served_asked_about_or_named(bot):
    turn = bot.respond(f"{VAGUE}. Also, {UNMET}. Also, what is the wifi password?")
    assert turn.requests == [] and turn.options
    assert ["kitten" in request.text for request in turn.declined] == [True]
    assert intents(bot.respond("the room", turn.state)) == ["cancel_room", "wifi_password"]


@pytest.mark.parametrize("reply", ["never mind", "neither"])
def test_giving_up_one_request_keeps_the_next(bot, reply):
    turn = talk(bot, f"{VAGUE}. Also, what is the wifi password?", reply)
    assert turn.say and intents(turn) == ["wifi_password"]


def test_a_further_request_in_the_reply_follows_the_chosen_one(bot):
    asked = bot.respond(VAGUE)
    turn = bot.respond("the first one and what is the wifi password?", asked.state)
    assert intents(turn) == [asked.options[0].intent, "wifi_password"]


def test_requests_past_the_limit_are_asked_for_again(bot):
    sure = {"kind": "sure", "candidates": [{"intent": "order_taxi", "confidence": 1}], "span": [0, 4]}
    many = Request("taxi", [], {"kind": "several", "parts": [sure] * (MAX_REQUESTS + 1)})
    state = bot.responder.respond(many, State()).state
    turn = bot.respond("hello", state.to_dict())
    assert len(turn.requests) == 1 + MAX_REQUESTS and turn.say == PHRASES.request_again


def test_a_part_takes_the_entities_of_the_object_that_it_shares():
    entity = {"entity": "card", "value": "credit", "start": 21, "end": 27}
    whole = Request("block and replace my credit card", [entity], {"kind": "several"})
    block = whole.part({"kind": "sure", "span": [0, 5], "object_span": [10, 32]})
    assert block.entities == [{"entity": "card", "value": "credit"}]


def test_two_unmet_requests_are_one_refusal_that_names_both(bot):
    turn = bot.respond(f"{UNMET}. Also, renew my passport")
    assert "adopt a kitten or renew your passport" in turn.say and turn.state["failures"] == 1


def test_a_follow_up_is_read_with_the_request_before_it(bot):
    turn = talk(bot, "when is the pool open?", "thanks", "and the sauna?", "and the library?")
    assert intents(turn) == ["opening_hours"]
    assert turn.state["previous"]["text"] == "when is the pool open?"


@pytest.mark.parametrize(
    "texts",
    [
        ["cancel my room"],
        ["Cancel my room. Also, order a taxi"],
        ["when is the pool open?", "cancel my room"],
        [f"{VAGUE}. Also, cancel my room", "the massage"],
    ],
)
def test_an_intent_to_confirm_waits_for_its_yes(bot, texts):
    careful = changed(bot, always_confirm=["cancel_room"])
    turn = talk(careful, *texts)
    assert "cancel_room" not in intents(turn) and [o.intent for o in turn.options] == ["cancel_room"]
    assert intents(careful.respond("yes", turn.state))[0] == "cancel_room"
    refused = careful.respond("no", turn.state)
    assert "cancel_room" not in intents(refused) and refused.say == PHRASES.cancelled


def test_a_new_request_in_place_of_a_reply_is_confirmed_too(bot):
    turn = talk(changed(bot, always_confirm=["order_taxi"]), VAGUE, "order a taxi")
    assert turn.requests == [] and [option.intent for option in turn.options] == ["order_taxi"]


def test_a_request_that_waited_through_a_redeploy_is_confirmed_too(bot):
    state = bot.respond(f"{VAGUE}. Also, order a taxi").state
    turn = changed(bot, always_confirm=["order_taxi"]).respond("the room", state)
    assert intents(turn) == ["cancel_room"] and [option.intent for option in turn.options] == ["order_taxi"]


def test_a_choice_among_the_options_is_consent(bot):
    assert intents(talk(changed(bot, always_confirm=["cancel_room"]), VAGUE, "the room")) == ["cancel_room"]


@pytest.mark.parametrize("failures", [[UNMET, "qwzx vbnm"], [UNMET, VAGUE, "neither"]])
def test_after_two_failures_a_person_is_offered(bot, failures):
    bot = changed(bot, handoff_intent="talk_to_staff")
    turn = talk(bot, *failures)
    assert turn.say == PHRASES.offer_person and turn.requests == []
    assert intents(bot.respond("yes please", turn.state)) == ["talk_to_staff"]
    assert bot.respond("no", turn.state).say == PHRASES.cancelled


def test_with_no_person_to_offer_the_bot_says_what_it_can_do(bot):
    said = talk(bot, UNMET, UNMET).say
    assert sum(bot.writer.label(intent, bot.wording).lower() in said.lower() for intent in HOTEL) >= 2


def test_a_success_between_two_failures_starts_the_count_again(bot):
    assert talk(bot, UNMET, "order a taxi", UNMET).say == bot.respond(UNMET).say


@pytest.mark.parametrize("before", [[], [VAGUE], [UNMET], [f"{VAGUE}. Also, order a taxi"]])
def test_a_crisis_gets_the_line_and_nothing_else(bot, before):
    turn = talk(changed(bot, handoff_intent="talk_to_staff"), *before, CRISIS)
    assert (turn.say, turn.requests, turn.options) == (PHRASES.crisis, [], [])
    assert [request.reason for request in turn.declined] == ["crisis"]


def test_a_request_that_a_crisis_displaced_gets_a_word_later(bot):
    turn = talk(bot, f"{VAGUE}. Also, order a taxi", CRISIS, "thanks")
    assert (intents(turn), turn.say) == (["thank"], PHRASES.request_again)


def test_the_builder_can_route_a_crisis_to_a_person(bot):
    bot = changed(bot, always_confirm=["talk_to_staff"], crisis_intent="talk_to_staff")
    turn = bot.respond(CRISIS)
    assert (turn.say, intents(turn)) == (PHRASES.crisis, ["talk_to_staff"])


TEXTS = [VAGUE, UNMET, CRISIS, "yes", "no", "2", "both", "neither", "hold on", "never mind", "the room", ""]
TEXTS += ["cancel my room", f"{VAGUE}. Also, order a taxi", "clarify:0:1", "\ud83d", "x" * 10_001]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(TEXTS), max_size=6))
def test_any_conversation_gets_answers_and_leaves_the_state_it_was_given(bot, texts):
    bot, state = changed(bot, always_confirm=["cancel_room"], handoff_intent="talk_to_staff"), None
    offered = []
    for text in texts:
        before = copy.deepcopy(state)
        turn = bot.respond(text, state)
        assert turn.say or turn.requests
        assert "cancel_room" in offered or "cancel_room" not in intents(turn)
        assert state == before and bot.respond(text, state) == turn
        state, offered = json.loads(json.dumps(turn.state)), [option.intent for option in turn.options]
        assert state == turn.state


def test_a_state_whose_numbers_have_become_floats_still_works(bot):
    state = bot.respond(f"{VAGUE}. Also, order a taxi for Friday").state
    turn = bot.respond("the room", json.loads(json.dumps(state), parse_int=float))
    assert intents(turn) == ["cancel_room", "order_taxi"]


def test_threads_can_share_one_bot(bot):
    texts = [VAGUE, UNMET, "order a taxi for Friday"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bot.respond, texts)) == list(map(bot.respond, texts))


def test_a_saved_bot_needs_no_other_file(bot, tmp_path):
    bot = changed(bot, always_confirm=["order_taxi"], labels={"cancel_room": "Undo my stay"})
    bot.save(tmp_path / "new" / "bot")
    texts = [VAGUE, UNMET, "get me a cab on Wednesday", "a table for Thursday please"]
    script = f"""
import json, pathlib, sys
from rasa_topid import weights
weights.SHIPPED = pathlib.Path("nowhere")
from rasa_topid import Clarifier
bot = Clarifier.load("new/bot")
print(json.dumps([[turn.say, turn.state] for turn in map(bot.respond, {texts})]))
assert not {{"rasa", "rasa_sdk", "tensorflow"}} & set(sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    assert json.loads(printed.stdout) == [[turn.say, turn.state] for turn in map(bot.respond, texts)]


def test_marks_in_a_text_become_entities(bot):
    assert Example("get me a taxi for Monday", "order_taxi", (Entity("day", 18, 24),)) in bot.examples


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ({}, {}, "no examples"),
        (["hello"], {}, "no examples"),
        ({"greet": "hello"}, {}, "'greet' has no list of texts"),
        ({"greet": []}, {}, "'greet' has no list of texts"),
        ({"greet": ["hi", " "]}, {}, "empty example"),
        (HOTEL, {"always_confirn": []}, "Did you mean 'always_confirm'"),
        (HOTEL, {"handoff_intent": "talk_to_staf"}, "Did you mean 'talk_to_staff'"),
        (HOTEL, {"labels": {"cancel_rooms": "x"}}, "Did you mean 'cancel_room'"),
    ],
)
def test_a_slip_in_the_examples_or_options_is_named(examples, options, message):
    with pytest.raises(TopidError, match=message):
        Clarifier.fit(examples, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None,), "as a string"),
        (("hi", {"question": 1}), "no conversation's state"),
        (("hi", json.dumps(State().to_dict())), "no conversation's state"),
        (("hi", State().to_dict() | {"version": 99}), "Upgrade"),
        (("hi", None, [{"start": 0}]), "needs the keys"),
    ],
)
def test_a_slip_in_a_turn_is_named(bot, arguments, message):
    text, state, entities = (*arguments, None, None)[:3]
    with pytest.raises(TopidError, match=message):
        bot.respond(text, state, entities=entities or ())


def test_a_folder_that_holds_no_bot_is_named(bot, tmp_path):
    with pytest.raises(TopidError, match="holds no bot"):
        Clarifier.load(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(TopidError, match="cannot be saved"):
        bot.save(tmp_path / "file")


def test_the_manuals_snippets_run(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    question, answer = capsys.readouterr().out.splitlines()
    assert "room" in question and "massage" in question and answer == "Done: cancel_massage"
    assert names["handle"]("order a taxi", None, lambda text, tool: tool)[0] == ["order_taxi"]
    assert names["handle"](UNMET, None, lambda text, tool: tool)[0] == [None]
