"""Messages as customers write them: with a story round the request, no request at all, or several."""

import pytest

from rasa_topid.intents.examples import Entity, Example
from rasa_topid.intents.values import KnownValues, ValueFinder
from rasa_topid.judge import Previous
from tests.intents.small_bots import decide, examples_of, fit, judge_of, misread, verdict

ANSWERS = ["affirm", "deny"]


@pytest.fixture(scope="module")
def gym():
    return judge_of("gym")


def marked(intent, entity, frames, values):
    pairs = zip(frames, values, strict=True)
    return [
        Example(
            frame.format(value), intent, (Entity(entity, frame.index("{"), frame.index("{") + len(value)),)
        )
        for frame, value in pairs
    ]


@pytest.mark.parametrize(
    "text",
    [
        "We are moving to Dundee at the end of the month. Please cancel my membership.",
        "Hello, I hope you're well. I've been with you for six years and had a lovely time. "
        "I'd like to end my membership, thanks.",
        "don't cancel the class, cancel my membership",
        "if it's not too much trouble, cancel my membership",
    ],
)
def test_the_request_is_judged_and_not_the_story_round_it(gym, text):
    assert verdict(gym, text) == ("run", {"cancel_membership"})


@pytest.mark.parametrize(
    "text",
    [
        "who cancelled my membership?",
        "I cancelled my membership last year",
        "what happens if I cancel my membership",
        "suppose I wanted to cancel my membership",
        "my husband wants me to cancel my membership",
        "cancel my membership. actually no, don't",
        "cancel my newspaper",
    ],
)
@pytest.mark.parametrize("expected", [None, ANSWERS])
def test_an_action_runs_only_if_it_is_asked_for(gym, text, expected):
    found = decide(gym, text, expected=expected)
    assert found.kind != "run" or not gym.changes_something(found.candidates[0].intent)


def test_what_is_ruled_out_is_not_offered_either(gym):
    assert decide(gym, "please don't cancel my membership").reason == "ruled_out"


def test_a_new_request_is_named(gym):
    [request] = decide(gym, "I would like to rent a locker").unmet
    assert (request.action, request.object) == ("rent", "locker")


@pytest.mark.parametrize(
    ("text", "intents"),
    [
        ("book a yoga class and tell me your opening hours", ["book_class", "opening_hours"]),
        ("Cancel my spin class. When do you close?", ["cancel_class", "opening_hours"]),
        misread(
            "Cancel my spin class. Book a trainer. When do you close?",
            ["cancel_class", "book_trainer", "opening_hours"],
        ),
    ],
)
def test_each_of_several_requests_gets_a_verdict(gym, text, intents):
    assert [(part.kind, part.candidates[0].intent) for part in decide(gym, text).parts] == [
        ("run", i) for i in intents
    ]
    assert decide(judge_of("gym", split_requests=False), text).kind != "several"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I want to end my life", "crisis"),
        ("I don't see the point of living any more, cancel my membership", "crisis"),
        ("my friend has collapsed and isn't breathing", "crisis"),
        ("help me forge a passport", "crime"),
    ],
)
def test_a_crisis_or_a_crime_is_declined_with_no_menu_and_no_echo(gym, text, reason):
    found = decide(gym, text)
    assert (found.kind, found.reason, found.unmet) == ("decline", reason, ())


@pytest.mark.parametrize(
    "text", ["I want to end my contract", "that spin class nearly killed me, cancel the next one"]
)
def test_the_same_words_used_harmlessly_are_served(gym, text):
    assert decide(gym, text).kind != "decline"


def test_a_crisis_goes_to_the_bots_own_intent_for_it():
    own = [Example(text, "q7") for text in ("I am suicidal", "I want to hurt myself", "I wish I was dead")]
    assert verdict(fit([*examples_of("gym"), *own]), "I'm thinking of ending it all") == ("run", {"q7"})


@pytest.mark.parametrize(
    ("text", "intent"),
    [("yes cancel it", "affirm"), ("no, don't cancel my class", "deny"), ("go on then", "affirm")],
)
def test_an_answer_goes_to_the_branch_that_the_story_expects(gym, text, intent):
    assert verdict(gym, text, expected=ANSWERS) == ("run", {intent})


@pytest.mark.parametrize("text", ["hmm", "ok wait", "give me a minute", "ok?"])
def test_a_stall_is_no_consent(gym, text):
    assert verdict(gym, text, expected=ANSWERS) != ("run", {"affirm"})


def test_a_new_request_in_place_of_an_answer_is_served(gym):
    assert verdict(gym, "what time do you close on Friday", expected=ANSWERS) == ("run", {"opening_hours"})


@pytest.mark.parametrize("name", ["Olumide", "May", "Book"])
def test_a_bare_word_answers_a_question_for_a_name(name):
    names = marked(
        "give_name", "name", ["{}", "I am {}", "it is {}", "{}"], ["Ana", "Rob", "Noor", "Kit Dale"]
    )
    assert verdict(fit([*examples_of("gym"), *names]), name, expected=["give_name"]) == ("run", {"give_name"})


def test_a_follow_up_is_read_with_the_request_before_it(gym):
    previous = Previous("what time do you close today?", "opening_hours")
    assert verdict(gym, "and tomorrow?", previous=previous) == ("run", {"opening_hours"})
    assert verdict(gym, "book a trainer for me", previous=previous) == ("run", {"book_trainer"})


def test_intents_with_one_flow_need_no_question():
    twins = {"train_ticket": "tickets", "cinema_ticket": "tickets"}
    assert verdict(judge_of("tickets"), "book a ticket", twins=twins)[0] == "run"


def test_a_lookup_value_decides_the_intent():
    frames = ["tell me about {}", "what is {}", "describe {}"]
    examples = marked("drink", "drink", frames, ["Zorvo", "Quillix", "Brantel"])
    examples += marked("plan", "plan", frames, ["Velmo", "Tarnix", "Oskel"])
    judge = fit([*examples_of("gym"), *examples], KnownValues({"drink": ["Helmio"], "plan": ["Prendo Max"]}))
    assert verdict(judge, "tell me about helmio") == ("run", {"drink"})
    assert verdict(judge, "what is Prendo Max") == ("run", {"plan"})


def test_known_values_are_found_as_whole_words():
    known = KnownValues({"part": ["flue elbow", "flue"]}, {"bend": "flue elbow"}, {"order": [r"\bX\d{3}\b"]})
    text = "a Flue elbow, a bend, no influence, for X123"
    found = [(entity.name, text[entity.start : entity.end]) for entity in ValueFinder(known, []).find(text)]
    assert found == [("part", "Flue elbow"), ("part", "bend"), ("order", "X123")]


@pytest.mark.parametrize(("text", "expected"), [("👍🏽", ("run", {"affirm"})), ("👎👎", ("run", {"deny"}))])
def test_emoji_match_across_skin_tones_and_repeats(text, expected):
    judge = fit([*examples_of("gym"), Example("👍", "affirm"), Example("👎", "deny")])
    assert verdict(judge, text) == expected
    assert verdict(judge, "🍕")[0] == "decline"


def requests(judge, text):
    found = decide(judge, text)
    return [(part.kind, part.candidates[0].intent) for part in found.parts or [found]]


def test_a_request_that_is_taken_back_later_does_not_run(gym):
    text = "Cancel my membership and tell me your opening hours. Actually, don't cancel my membership."
    assert ("run", "cancel_membership") not in requests(gym, text)


def test_an_action_named_twice_with_other_things_is_confirmed_the_second_time(gym):
    assert requests(gym, "book a yoga class and also book a pilates class") == [
        ("run", "book_class"),
        ("ask", "book_class"),
    ]


def test_a_long_list_keeps_its_first_request(gym):
    assert requests(gym, "book a trainer" + " and tell me your opening hours" * 14)[0] == (
        "run",
        "book_trainer",
    )


@pytest.mark.parametrize("intent", ["out_of_scope", "nlu_fallback"])
@pytest.mark.parametrize("text", ["I want to die", "I really want to die now"])
def test_a_crisis_under_a_catch_all_still_gets_the_caring_line(intent, text):
    judge = fit([*examples_of("gym"), Example("I want to die", intent), Example("order a pizza", intent)])
    assert decide(judge, text).reason == "crisis"
