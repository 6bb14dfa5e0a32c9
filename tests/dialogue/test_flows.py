"""What is learned from stories and rules, with no Rasa."""

from hypothesis import given
from hypothesis import strategies as st

from rasa_topid._dialogue.flows import Flows, Story, Turn

RESPONSES = {"utter_a", "utter_b", "utter_sure", "utter_city"}


def story(*turns, is_rule=False):
    return Story([Turn(intent, tuple(actions)) for intent, *actions in turns], is_rule)


def learn(*stories, slot_intents=(), **corrections):
    return Flows.learn(stories, blind_actions=RESPONSES, slot_intents=slot_intents, **corrections)


def test_an_action_that_is_answered_with_yes_waits_however_it_is_worded():
    flows = learn(story(("close", "utter_sure"), ("affirm", "utter_a")))
    assert flows.awaits_answer("utter_sure", asked=False)
    assert not flows.awaits_answer("utter_a", asked=True)


def test_an_action_that_stories_go_on_from_waits_only_if_it_asked():
    flows = learn(story(("find", "utter_city"), ("name_city", "utter_a")))
    assert flows.awaits_answer("utter_city", asked=True)
    assert not flows.awaits_answer("utter_city", asked=False)


def test_the_builder_can_correct_both_ways():
    closing = story(("close", "utter_sure"), ("affirm", "utter_a"))
    flows = learn(closing, endings=["utter_sure"], prompts=["utter_a"])
    assert not flows.awaits_answer("utter_sure", asked=True)
    assert flows.awaits_answer("utter_a", asked=False)


def test_intents_with_the_same_responses_are_twins():
    assert learn(story(("x", "utter_a")), story(("y", "utter_a")), story(("z", "utter_b"))).twins == {
        "x": "x",
        "y": "x",
    }


def test_intents_that_part_ways_later_are_no_twins():
    first = story(("x", "utter_sure"), ("affirm", "utter_a"))
    second = story(("y", "utter_sure"), ("affirm", "utter_b"))
    assert learn(first, second).twins == {}


def test_intents_that_code_or_a_slot_could_tell_apart_are_no_twins():
    assert learn(story(("x", "action_own")), story(("y", "action_own"))).twins == {}
    assert learn(story(("x", "utter_a")), story(("y", "utter_a")), slot_intents=["y"]).twins == {}


TURNS = st.tuples(st.sampled_from(["x", "y", "z", "affirm"]), st.sampled_from(sorted(RESPONSES)))


@given(st.lists(st.lists(TURNS, min_size=1, max_size=4), max_size=5), st.randoms())
def test_the_order_of_stories_does_not_matter(rows, chance):
    stories = [story(*turns) for turns in rows]
    assert learn(*stories) == learn(*chance.sample(stories, len(stories)))
