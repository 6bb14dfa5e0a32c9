import logging
from pathlib import Path
from unittest.mock import ANY

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.real_bots import read_nlu
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Judge, JudgeOptions
from rasa_topid.message import Analyser
from tests.intents.small_bots import decide, examples_of, fit, judge_of, misread, model_of, verdict


@pytest.fixture(scope="module")
def bank_examples():
    return read_nlu(Path(__file__).parents[2] / "data" / "nlu.yml")


@pytest.fixture(scope="module")
def bank(bank_examples):
    return fit(bank_examples)


@pytest.fixture
def bank_with(bank):
    return lambda **options: Judge.fit(bank.model, JudgeOptions(**options))


@pytest.mark.parametrize(
    "text",
    [
        "I want to open an account",
        "open an account",
        "open account",
        misread("hi there, I was wondering whether I could open an account with you"),
        "I want to open an account for Zebulon",
        "I'd like to open a new account please",
        "I want to open an account with $500",
    ],
)
def test_opening_an_account_is_asked_about_with_exactly_the_two_kinds(bank, text):
    assert verdict(bank, text) == ("ask", {"open_savings_account", "open_checking_account"})


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("I want to open a savings account", "open_savings_account"),
        ("I'd like to open a checking account", "open_checking_account"),
        ("can you send 40 dollars to my brother", "transfer_money"),
        ("I lost my credit card yesterday", "report_lost_card"),
        ("wheres the closest atm", "faq/atm_locations"),
        ("Hi, I'd like to check the balance of my savings account please", "check_balance"),
        ("blok my card", "block_card"),
        ("i wnat to opne a savings acount", "open_savings_account"),
        ("hello there", "greet"),
        ("hi, nice to meet you", "greet"),
        ("thank you for your help today", "thank"),
        ("I don't know how to activate my card", "activate_card"),
        ("yup", "affirm"),
        ("no thank you", "deny"),
        ("250", "inform"),
    ],
)
def test_a_clear_message_runs(bank, text, intent):
    assert verdict(bank, text) == ("run", {intent})


@pytest.mark.parametrize(
    "text",
    [
        "I would like to reserve a seat and request a special meal on my flight",
        misread("a card trick for my nephew"),
        misread("a card trick for my nephew Tom"),
        "can I order a pizza",
        "hi there, hope you're well, I'd like to order a pizza",
        "asdfgh qwerty",
        "🙂🙂",
        "???",
        "",
    ],
)
def test_what_the_bot_does_not_know_is_declined(bank, text):
    found = decide(bank, text)
    assert {part.kind for part in found.parts or [found]} == {"decline"}


@pytest.mark.parametrize(
    "text",
    [
        "don't block my card",
        "I don’t want to close my account",
        "no need to pay a bill",
        "hello there! don't block my card",
        "I changed my mind, do not close my account",
        "you must not close my account",
        "you shouldn't block my card",
        "I no longer want to close my account",
        "I decided not to close my account",
        "I won't be closing my account",
        "do not, under any circumstances, close my account",
        "I don't need a mortgage anymore",
        "don't get me a new card",
        "My card is fine, so please don't block it",
    ],
)
def test_a_request_that_is_ruled_out_never_runs(bank_with, text):
    assert verdict(bank_with(max_ask_rate=0), text) in [
        ("run", {"stop"}),
        ("run", {"deny"}),
        ("decline", ANY),
        ("ask", ANY),
    ]


def test_the_example_bots_small_talk_is_never_offered(bank):
    hidden = {intent for intent in bank.model.intents if not bank.can_offer(intent)}
    assert hidden >= {"greet", "goodbye", "thank", "affirm", "deny", "stop", "inform"}


def test_every_training_example_runs_its_own_intent(bank, bank_examples):
    for example in bank_examples[::5]:
        assert verdict(bank, example.text.upper()) == ("run", {example.intent})


def test_a_text_under_two_intents_is_asked_about_with_them():
    judge = fit(
        [
            *examples_of("tickets"),
            Example("admit one", "train_ticket"),
            Example("Admit one!", "cinema_ticket"),
        ]
    )
    assert verdict(judge, "admit one") == ("ask", {"train_ticket", "cinema_ticket"})


@pytest.mark.parametrize(
    ("bot", "text", "kind", "intents"),
    [
        ("tickets", "book a ticket", "ask", "train_ticket cinema_ticket"),
        ("tickets", "I need a train ticket to Leeds", "run", "train_ticket"),
        ("tickets", "good evening", "run", "greet"),
        ("gym", "cancel", "ask", "cancel_class cancel_membership"),
        ("gym", "I'd like to book", "ask", "book_class book_trainer"),
        ("gym", "cancel tomorrow's class", "run", "cancel_class"),
        ("gym", "yes please", "run", "affirm"),
        ("home", "turn it off", "ask", "lights_off heating_off"),
        ("home", "put the heating on", "run", "heating_on"),
        ("home", "please lock up", "run", "lock_door"),
        ("library", "what are the fees?", "ask", "faq/late_fees faq/printing_fees"),
        ("library", "I want to renew", "ask", "renew_book renew_card"),
        ("library", "order me a burger", "run", "out_of_scope"),
        ("library", "can I bring my dog?", "decline", "nlu_fallback"),
        ("library", "can I bring my cat", "decline", "nlu_fallback"),
    ],
)
def test_small_bots(bot, text, kind, intents):
    assert verdict(judge_of(bot), text) == (kind, set(intents.split()))


@pytest.mark.parametrize("bot", ["tickets", "gym", "home"])
@pytest.mark.parametrize("text", ["I want a pizza", "what's the weather", "qwrtp zxcv"])
def test_small_bots_decline_other_subjects(bot, text):
    assert verdict(judge_of(bot), text)[0] == "decline"


def test_a_bot_of_one_example_works():
    judge = fit([Example("lock the front door", "lock_door")])
    assert verdict(judge, "please lock the door") == ("run", {"lock_door"})
    assert verdict(judge, "who won the football?")[0] == "decline"


def test_a_bot_with_nothing_in_scope_works():
    judge = fit([Example("order a pizza", "nlu_fallback"), Example("call a taxi", "nlu_fallback")])
    assert verdict(judge, "get me a taxi")[0] == "decline"
    assert judge.expected().asked == 0


def test_small_talk_is_found_whatever_its_name_and_is_never_offered():
    added = [Example(text, "intent_1") for text in ("yes", "yeah", "of course", "run")]
    added += [Example(city, "intent_2", (Entity("city", 0, len(city)),)) for city in ("Paris", "New York")]
    judge = fit([*examples_of("tickets"), *added])
    assert set(filter(judge.can_offer, judge.model.intents)) == {"train_ticket", "cinema_ticket"}


def test_a_request_is_no_small_talk_for_its_name_alone():
    texts = {
        "inform_lost_card": "I lost my card",
        "mood_lighting": "dim the lamps",
        "stop": "pause the podcast",
    }
    judge = fit([Example(text, intent) for intent, text in texts.items()])
    assert all(map(judge.can_offer, texts))


def test_copies_of_examples_do_not_flatter_the_bot():
    copies = [Example(f"{e.text}{mark}", e.intent) for e in examples_of("gym") for mark in ("", "!", "?!")]
    assert fit(copies).expected().reached < 1


def test_an_overconfident_classifier_settles_no_doubt(bank):
    ranking = {"open_savings_account": 1.0, "unknown_intent": 0.0}
    assert verdict(bank, "I want to open an account", ranking=ranking)[0] == "ask"
    assert verdict(bank, "can I order a pizza", ranking={"block_card": 1.0})[0] == "decline"
    assert verdict(bank, "I lost my credit card yesterday", ranking={"pay_bill": 1.0}) == (
        "run",
        {"report_lost_card"},
    )


def test_another_classifier_orders_a_close_call():
    judge = judge_of("tickets")
    for intent in ("train_ticket", "cinema_ticket"):
        assert decide(judge, "book a ticket", ranking={intent: 1.0}).candidates[0].intent == intent


def test_listed_intents_are_confirmed_or_never_offered():
    judge = judge_of("library", always_confirm=["faq"], never_offer=["renew_card"])
    assert verdict(judge, "what are the late fees?") == ("ask", {"faq/late_fees"})
    assert verdict(judge, "my library card is expired") == ("run", {"renew_card"})
    assert verdict(judge, "I want to renew") == ("ask", {"renew_book"})


def test_a_misspelt_intent_is_named():
    with pytest.raises(TopidError, match=r"always_confirm.*'renew_crad'.*Did you mean 'renew_card'"):
        judge_of("library", always_confirm=["renew_crad"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"t2": 0.3, "max_ask_rate": 0.1}, "set one pair"),
        ({"never_offer": ["a"], "always_confirm": ["a"]}, "in both"),
        ({"max_error_rate": 5}, "max_error_rate"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, cause):
    with pytest.raises(TopidError, match=cause):
        JudgeOptions.read(options, owner="AmbiguityDetector")


def test_the_papers_thresholds_replace_the_fitted_one():
    assert verdict(judge_of("tickets", t2=0.0), "book a ticket")[0] == "run"
    assert verdict(judge_of("tickets", t2=0.3), "book a ticket")[0] == "ask"
    assert verdict(judge_of("tickets", t1=1.0), "I need a train ticket to Leeds")[0] == "ask"


@pytest.mark.parametrize("rate", [0.1, 0.2, 0.3])
def test_the_ask_rate_is_spent_but_not_passed(bank_with, rate):
    assert rate - 0.02 < bank_with(max_ask_rate=rate).expected().asked <= rate


def test_the_error_rate_is_kept(bank, bank_with):
    strict = bank_with(max_error_rate=0.01).expected()
    assert strict.wrong <= 0.01 < bank.expected().wrong
    assert strict.asked > bank.expected().asked


def test_a_limit_that_the_examples_cannot_support_is_reported(caplog):
    with caplog.at_level(logging.WARNING):
        judge_of("tickets", max_error_rate=0.01)
    assert "Add examples" in caplog.text


def test_the_curve_trades_questions_for_errors(bank, bank_examples):
    curve = bank.curve()
    assert [rates.asked for rates in curve] == sorted(rates.asked for rates in curve)
    assert curve[-1].wrong < bank.expected().wrong < curve[0].wrong
    asked = [held.kind != "run" for held in bank.held_out()]
    assert len(asked) == len(bank_examples)
    assert sum(asked) / len(asked) == pytest.approx(bank.expected().asked, abs=0.02)


def test_a_stored_judge_gives_the_same_verdicts(tmp_path):
    judge = judge_of("library", always_confirm=["renew_book"])
    model_of("library").save(tmp_path)
    judge.save(tmp_path)
    loaded = Judge.load(tmp_path, IntentModel.load(tmp_path, Analyser.default()))
    for text in ("I want to renew", "renew my boook", "don't renew my card", "order a burger"):
        assert decide(loaded, text).candidates == decide(judge, text).candidates
    assert loaded.expected() == judge.expected()


@settings(max_examples=150)
@given(
    st.text(max_size=60)
    | st.lists(st.sampled_from(["card", "my", "not", "open", "İ", "ß", "pay", "5", "\ud800"])).map(" ".join)
)
def test_any_text_gets_a_well_formed_verdict(bank, text):
    found = decide(bank, text)
    for part in found.parts or [found]:
        confidences = [candidate.confidence for candidate in part.candidates]
        assert len(confidences) in ((1, 2, 3, 4) if part.kind == "ask" else (1,))
        assert confidences == sorted(confidences, reverse=True)
        assert 0 <= sum(confidences) <= 1.0001
        assert part.kind != "ask" or all(bank.can_offer(c.intent) for c in part.candidates)
        assert (part.kind == "decline") == (part.reason is not None)
