import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid import Clarifier
from rasa_topid.discovery.compare import Case, Kind, Level, Outcome, Run, compare, distinct_cases
from tests.discovery.hotel import MARKUP, SECRET, write_log

REFUSES = Outcome()


def runs(*intents):
    return Outcome(runs=intents)


def asks(*intents):
    return Outcome(offers=intents)


def compared(before, after, label=""):
    known = ["a", "b", "c", "faq"]
    return compare([Case("text", 2, label)], Run("old", known, [before]), Run("new", known, [after]))


@pytest.mark.parametrize(
    ("before", "after", "label", "kind"),
    [
        (runs("a"), runs("b"), "", Kind.REROUTED),
        (runs("faq/x"), runs("faq/y"), "", Kind.REROUTED),
        (runs("faq"), runs("faq/y"), "", None),
        (runs("a"), runs("a", "b"), "", Kind.REROUTED),
        (runs("a", "b"), runs("a"), "", Kind.DROPPED),
        (REFUSES, runs("a"), "", Kind.NEWLY_RUN),
        (asks("a", "b"), runs("c"), "", Kind.NEWLY_RUN),
        (asks("a", "b"), runs("a"), "", Kind.UNASKED),
        (runs("a"), asks("a", "b"), "", Kind.ASKED),
        (runs("a"), REFUSES, "", Kind.REFUSED),
        (REFUSES, asks("a"), "", Kind.OFFERED),
        (asks("a", "b"), asks("a", "c"), "", Kind.OPTIONS),
        (runs("a"), runs("b"), "b", Kind.BETTER),
        (runs("a"), REFUSES, "b", Kind.BETTER),
        (runs("a"), REFUSES, "out_of_scope", Kind.BETTER),
        (runs("a"), REFUSES, "a", Kind.REFUSED),
        (runs("a"), asks("a", "b"), "a", Kind.ASKED),
        (asks("a", "b"), runs("a"), "b", Kind.WRONG),
        (REFUSES, runs("a"), "an_intent_of_neither", Kind.WRONG),
        (runs("a"), runs("a", "b"), "a+b", Kind.BETTER),
        (REFUSES, runs("faq/x"), "faq", Kind.BETTER),
    ],
)
def test_each_change_has_its_kind(before, after, label, kind):
    assert [change.kind for change in compared(before, after, label).changes] == [kind] * bool(kind)


INTENTS = st.lists(st.sampled_from("abc"), unique=True).map(tuple)
OUTCOMES = st.builds(Outcome, INTENTS, INTENTS)


@given(OUTCOMES, OUTCOMES)
def test_a_flow_that_a_message_did_not_get_is_always_risky(before, after):
    comparison = compared(before, after)
    assert comparison.is_risky == bool(set(after.runs) - {*before.runs, *before.offers})
    assert comparison.messages == 2
    assert not compared(before, before).changes


@pytest.mark.parametrize(
    ("parsed", "outcome"),
    [
        ({"intent": {"name": "nlu_fallback"}}, REFUSES),
        ({"intent": {"name": None}}, REFUSES),
        ({"intent": {"name": "a+b"}}, runs("a", "b")),
        (
            {
                "intent": {"name": "faq"},
                "response_selector": {"faq": {"response": {"intent_response_key": "faq/x"}}},
            },
            runs("faq/x"),
        ),
        (
            {
                "intent": {"name": "a"},
                "response_selector": {"default": {"response": {"intent_response_key": "faq/x"}}},
            },
            runs("a"),
        ),
    ],
)
def test_a_plain_models_parse_data_is_read(parsed, outcome):
    assert Outcome.of_parse(parsed) == outcome


def test_repeats_are_counted_and_a_limit_keeps_the_commonest():
    messages = [Case(f"text {i}") for i in range(50)] + [Case("Text 7!")] * 3 + [Case("/greet"), Case(" ")]
    assert len(distinct_cases(messages)) == 50
    few = distinct_cases(messages, limit=6)
    assert few[0] == Case("text 7", 4)
    assert len(set(few)) == 6
    assert few[-1].text == "text 49"


def test_what_a_new_intent_takes_wrongly_comes_first_and_what_it_was_taught_is_better():
    taught = ["change my password", "I want a new password", "update my password"]
    bot = Clarifier.fit({"change_password": taught, "balance": ["what is my balance", "show my balance"]})
    cases = [Case("Change my password!"), Case("please change my password", 9), Case("delete my account")]
    old, new = Run("old", [], [REFUSES] * 3), Run("new", ["change_password"], [runs("change_password")] * 3)
    first, second, last = compare(cases, old, new, bot).changes
    assert (first.case.text, first.kind.level) == ("delete my account", Level.RISKY)
    assert second.nearest == "change my password"
    assert last.kind is Kind.BETTER


def test_a_plain_model_is_compared_with_ours(command, trained_hotel, browser, tmp_path):
    out = command(
        "compare",
        write_log(tmp_path / "log.jsonl"),
        "--bot",
        trained_hotel,
        "--fail-on",
        "risky",
        "--allow",
        2,
    )
    assert " unserved" in out
    browser.open(tmp_path / "results/compare.html", 500)
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    refused = browser.texts(".unserved .change bdi")
    assert {"tell me a joke", MARKUP} <= set(refused)
    assert "when is breakfast" not in browser.texts(".change bdi")
    assert browser.texts("u") == []
    assert SECRET[-9:] not in out + (tmp_path / "results/compare.html").read_text()


def test_labelled_examples_can_fail_ci(command, trained_hotel, tmp_path):
    (tmp_path / "held_out.yml").write_text(
        "nlu:\n- intent: wifi\n  examples: |\n    - tell me the [wifi](thing) password\n"
        "- intent: out_of_scope\n  examples: |\n    - tell me a joke\n"
    )
    plain, ours = sorted(trained_hotel.glob("models/*.tar.gz"), key=lambda path: path.stat().st_mtime)
    (found,) = command("compare", "held_out.yml", "--bot", trained_hotel, "--json", "--fail-on", "unserved")
    assert (found["models"]["old"]["model"], found["models"]["new"]["model"]) == (plain.name, ours.name)
    assert found["models"]["new"]["counts"] == {"served": 1, "asked": 0, "refused": 1, "right": 2, "wrong": 0}
    assert [(c["text"], c["level"]) for c in found["models"]["changes"]] == [("tell me a joke", "better")]
    error = command(
        "compare", "held_out.yml", "--old", ours, "--new", plain, "--fail-on", "risky", fails=True
    )
    assert "allows 0 changed outcomes, and there are 1" in error


def test_what_observe_only_recorded_needs_no_model(command, tmp_path):
    def said(text, intent, **entry):
        parsed = {"intent": {"name": intent}, "clarification": {"version": 1, "observed": True, **entry}}
        return {"event": "user", "text": text, "parse_data": parsed}

    options = [{"intent": intent, "label": intent} for intent in ("b", "a")]
    several = [
        {"kind": "sure", "candidates": [{"intent": i}], "span": s} for i, s in (("a", [0, 4]), ("b", [9, 13]))
    ]
    events = [
        *[said("vague", "a", kind="torn", question={"options": options})] * 2,
        said("hours", "faq", kind="sure", candidates=[{"intent": "faq/hours"}]),
        said("my pin is 4821", "a", kind="lost"),
        said("this and that", "a", kind="several", parts=several),
    ]
    (tmp_path / "log.jsonl").write_text(json.dumps({"sender_id": "one", "events": events}))
    (found,) = command("compare", "log.jsonl", "--json")
    assert found["models"] is None
    assert found["observed"]["old"]["counts"] == {"served": 5, "asked": 0, "refused": 0}
    assert found["observed"]["new"]["counts"] == {"served": 2, "asked": 2, "refused": 1}
    changes = [(change["text"], change["kind"], change["count"]) for change in found["observed"]["changes"]]
    assert changes == [
        ("this … that", "rerouted", 1),
        ("my pin is 0000", "refused", 1),
        ("vague", "asked", 2),
    ]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ([], "takes two models"),
        (["--old", "gone.tar.gz"], "no model file gone.tar.gz"),
        (["--allow", "3"], "goes with --fail-on"),
        (["--limit", "0"], "1 or more"),
        (["--labelled"], "no column named intent or label"),
        (["--bot", "log.jsonl"], "is no folder"),
    ],
)
def test_bad_input_is_named(command, log, options, problem):
    assert problem in command("compare", log(["hello"]), *options, fails=True)
