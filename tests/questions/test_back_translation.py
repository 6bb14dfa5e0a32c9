import importlib.util

import pytest

from rasa_topid.errors import TopidError
from rasa_topid.message import Analyser
from rasa_topid.questions import back_translation
from rasa_topid.questions.writer import QuestionWriter
from tests.questions.shop import TEXTS, ask, examples

EXAMPLES = examples(TEXTS)[:12]
QUESTION = "Would you like to open a savings account or a checking account?"
REWRITE = "Do you want to open a savings account or a checking account?"


@pytest.mark.parametrize(
    "rewrite",
    [
        "Would you like to open a savings account?",
        "Would you like to open a checking account or a savings account?",
        "Would you like to close a savings account or a checking account?",
        "Would you like to open a savings account and a checking account?",
        "Would you not like to open a savings account or a checking account?",
        "Would you like to open my savings account or a checking account?",
        "Would you like to open a savings account or a checking account.",
        "",
    ],
)
def test_a_rewrite_that_loses_an_option_or_changes_the_meaning_is_rejected(rewrite):
    assert not back_translation.is_faithful(QUESTION, rewrite, Analyser.default().encoder)


def test_a_faithful_rewrite_is_saved_and_asked(monkeypatch, tmp_path):
    def round_trip(texts):
        return [REWRITE if text == QUESTION else "What?" for text in texts]

    monkeypatch.setattr(back_translation, "load_round_trip", lambda name: round_trip)
    QuestionWriter.fit(EXAMPLES, Analyser.default(), translator="any").save(tmp_path)
    writer = QuestionWriter.load(tmp_path)
    assert ask("open an account", "open_savings_account open_checking_account", writer).text == REWRITE
    other_way = ask("open an account", "open_checking_account open_savings_account", writer)
    assert other_way.text.startswith("Would you like to open a checking")


@pytest.mark.skipif(importlib.util.find_spec("torch") is not None, reason="the extra is installed")
def test_the_missing_extra_is_named():
    with pytest.raises(TopidError, match=r"\[encoders\]"):
        QuestionWriter.fit(EXAMPLES, Analyser.default(), translator="google/flan-t5-base")
