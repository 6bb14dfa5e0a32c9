from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.slack_text import is_for_a_colleague, plain_text, without_mentions


@pytest.mark.parametrize(
    ("delivered", "written"),
    [
        ("<mailto:jo_b@example.com|jo_b@example.com>", "jo_b@example.com"),
        ("<tel:5550100|555-0100>", "555-0100"),
        ("*<https://example.com/_a_/?b=1&amp;c=:d:>*", "https://example.com/_a_/?b=1&c=:d:"),
        ("<#C01|general> <#C01|> <!subteam^S01|@billing> <!here|here>", "#general #C01 @billing @here"),
        ("(*_very_* _old_), `new`!", "(very old), new!"),
        ("~$50~ $60, *~not~* ~5 to ~10", "$60,  ~5 to ~10"),
        ("&gt; they said\n&gt;this\nI say\n&gt;&gt;&gt; all\nthe rest", "I say"),
        ("<https://a.example> and <https://b.example|b>", "https://a.example and b"),
        ("```one\n&gt; two```\n3 &gt; 2", "one\n> two\n3 > 2"),
        ("2*3*4 a_b_c * ** a::b::c at 10:30:45", "2*3*4 a_b_c * ** a::b::c at 10:30:45"),
        (":+1::skin-tone-3: :two::tada:", "👍 2"),
        (":wave:", ":wave:"),
        ("&amp;lt; &copy", "&lt; &copy"),
    ],
)
def test_markup_is_taken_off(delivered, written):
    assert plain_text(delivered) == written


@given(st.text(st.sampled_from("ab &<>|;#@!\n") | st.characters(exclude_characters="*_~`:")))
def test_unstyled_text_comes_back_as_it_was_written(text):
    assert plain_text(escape(f"a{text}a").replace("\n", "\n ")) == f"a{text}a".replace("\n", "\n ")


@given(st.text(st.sampled_from("a1 *_~`<>|:&;@#!\n")))
def test_no_markup_crashes_the_reader_or_grows_the_text(text):
    assert len(plain_text(text)) <= len(text)


@pytest.mark.parametrize(
    ("text", "is_aside"),
    [
        ("<@USAM> should I block it?", True),
        ("hey <@USAM|sam>, ask <@UBOT> to block it", True),
        ("what do you think <!subteam^S01|@billing>", True),
        ("send it to <@USAM> and <@UKIM>", False),
        ("<@USAM> <@UBOT> block it", False),
        ("pay <@USAM> $5 <@UBOT>", False),
        ("block it", False),
    ],
)
def test_a_colleague_who_is_spoken_to_is_told_from_one_who_is_spoken_of(text, is_aside):
    assert is_for_a_colleague(text, ["UBOT"]) == is_aside


def test_only_the_bots_own_mention_is_removed():
    assert without_mentions("<@UBOT>: pay <@UBOTH> now <@UBOT|bank>", ["UBOT"]) == "pay <@UBOTH> now"
