import importlib.util

import pytest

from rasa_topid.questions import back_translation
from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.questions.wording import Wording
from rasa_topid.errors import TopidError
from rasa_topid.open_intents.model import OpenIntentModel
from tests.questions.phrasing_bot import EXAMPLES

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
def test_a_rewrite_that_loses_an_option_or_changes_the_meaning_is_rejected(rewrite, encoder):
    assert not back_translation.is_faithful(QUESTION, rewrite, encoder)


def test_a_faithful_rewrite_is_saved_and_asked(encoder, monkeypatch, tmp_path):
    def round_trip(texts):
        return [REWRITE if text == QUESTION else "What?" for text in texts]

    monkeypatch.setattr(back_translation, "load_round_trip", lambda name: round_trip)
    QuestionWriter.fit(EXAMPLES[:12], encoder, OpenIntentModel.shipped(), translator="any").save(tmp_path)
    intents = ["open_savings_account", "open_checking_account"]
    writer, message = QuestionWriter.load(tmp_path), encoder.encode("open an account")
    assert writer.ask(message, intents, Wording()).text == REWRITE
    assert writer.ask(message, intents[::-1], Wording()).text.startswith("Would you like to open a checking")


@pytest.mark.skipif(importlib.util.find_spec("torch") is not None, reason="the extra is installed")
def test_the_missing_extra_is_named(encoder):
    with pytest.raises(TopidError, match=r"\[encoders\]"):
        QuestionWriter.fit(EXAMPLES, encoder, OpenIntentModel.shipped(), translator="google/flan-t5-base")
