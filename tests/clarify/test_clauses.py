import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.clarify.clauses import find_joints, read_clause
from rasa_topid.open_intents.model import OpenIntentModel


def clauses(text, encoder):
    reading = OpenIntentModel.shipped().read(encoder.encode(text))
    edges = [0, *(edge for joint in find_joints(text) for edge in (joint.start, joint.end)), len(text)]
    return [read_clause(text, span, reading) for span in zip(edges[::2], edges[1::2], strict=True)]


@pytest.mark.parametrize(
    ("text", "alone"),
    [
        ("block my card and order a new one", ["block my card", "order a new card"]),
        ("change my address and my phone number", ["change my address", "change my phone number"]),
        ("Pay my bill. Also, close my account!", ["Pay my bill", "close my account!"]),
        ("block my card but don't close my account", ["block my card", "don't close my account"]),
        ("send $2,500.00 to sandy", ["send $2,500.00 to sandy"]),
    ],
)
def test_each_clause_can_stand_alone(encoder, text, alone):
    assert [clause.standalone for clause in clauses(text, encoder)] == alone


PIECES = st.sampled_from(["and", "also", "then", ",", ".", "?", " ", " ", "\n", "but don't", "pay it", "🙂"])


@given(st.lists(PIECES | st.text(max_size=3), max_size=20).map("".join))
def test_any_text_divides_into_clauses_that_are_in_order_and_not_empty(encoder, text):
    found = clauses(text, encoder)
    assert all(clause.text == text[slice(*clause.span)] for clause in found)
    assert len(found) == 1 or all(clause.text.strip() for clause in found)
