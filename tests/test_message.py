import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.heads import Answer, Stance
from rasa_topid.message import Analyser


@pytest.fixture(scope="module")
def analyse():
    return Analyser.default().analyse


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("please renew my permit", Stance.ASKS_FOR),
        ("who renewed my permit?", Stance.ASKS_ABOUT),
        ("don't renew my permit", Stance.RULES_OUT),
        ("I might renew my permit if I stay", Stance.SUPPOSES),
        ("I renewed my permit last spring", Stance.REPORTS),
        ("good morning to you", Stance.CHATS),
    ],
)
def test_a_clause_has_a_stance(analyse, text, stance):
    assert analyse(text).whole.stance == stance


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("yes please do", Answer.YES),
        ("no, leave it as it is", Answer.NO),
        ("give me 1 minute", Answer.WAIT),
        ("what's the difference between them?", Answer.ASKS_BACK),
        ("neither of those", Answer.NEITHER),
        ("the one for children", Answer.CONTENT),
    ],
)
def test_a_reply_has_a_kind(analyse, text, answer):
    assert analyse(text).answer == answer


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("renew my permit and change my address", ["renew my permit", "and change my address"]),
        ("I want fish and chips", ["I want fish and chips"]),
        ("My car was towed. Please tell me where it is.", ["My car was towed. Please tell me where it is."]),
    ],
)
def test_a_clause_starts_at_each_further_request(analyse, text, clauses):
    assert [clause.text for clause in analyse(text).clauses] == clauses


def test_what_is_taken_back_does_not_stand(analyse):
    text = "book it for Tuesday, not Monday"
    assert [analyse(text).whole.holds((text.index(day), 0)) for day in ("Tuesday", "Monday")] == [True, False]


@given(st.lists(st.text(max_size=12) | st.sampled_from(["book a taxi", " and ", ". ", "no"])).map("".join))
def test_the_clauses_of_any_text_cover_its_tokens_once(analyse, text):
    message = analyse(text)
    assert [token for clause in message.clauses for token in clause.tokens] == list(message.whole.tokens)
    assert message.after("hello").message.text.endswith(text)
