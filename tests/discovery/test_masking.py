import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid.discovery.masking import mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("write to jo.b+bank@example.co.uk, please", "write to xx.x+xxxx@xxxxxxx.xx.xx, please"),
        ("it is jo (at) example.com", "it is xx (xx) xxxxxxx.xxx"),
        ("<mailto:zoë@example.com|zoë@example.com>", "<mailto:xxx@xxxxxxx.xxx|xxx@xxxxxxx.xxx>"),
        ("call +1 (202) 555-0143 now", "call +0 (000) 000-0000 now"),
        ("card 4111 1111 1111 1111 is lost", "card 0000 0000 0000 0000 is lost"),
        ("4111\u00a01111\n1111–1111", "0000\u00a00000\n0000–0000"),
        ("send it to GB82 WEST 1234 5698 7654 32 today", "send it to xx00 xxxx 0000 0000 0000 00 today"),
        ("4111,1111,1111,1111 or 202, 555, 0143", "0000,0000,0000,0000 or 000, 000, 0000"),
        ("4111 -- 1111 -- 1111", "0000 -- 0000 -- 0000"),
        ("the number was 48213, last four are 1234", "the number was 00000, last four are 0000"),
        ("account: AB12CD34EF56", "account: AB00xx00xx00"),
        ("card xxxx-xxxx-xxxx-1234", "card xxxx-xxxx-xxxx-0000"),
        ("it's jo at example dot com", "it's xx xx xxxxxxx xxx xxx"),
        ("DE89370400440532013000", "DE00000000000000000000"),
        ("FR14 2004 1010 0505 0001 3M02 606", "FR00 0000 0000 0000 0000 0x00 000"),
        ("sort code 12-34-56", "sort code 00-00-00"),
        ("my card ending in 4242", "my card ending in 0000"),
        ("account no. AB-1234", "account no. AB-0000"),
        ("it's five five five oh one", "it's xxxx xxxx xxxx xx xxx"),
        ("電話は０３１２３４５６７８です", "電話は0000000000です"),
        ("pay $20 4111111111111111", "pay $00 0000000000000000"),
    ],
)
def test_private_details_are_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "send $250000 or 1,500.50 by 10:30 on 3 May 2025",
        "I have two cards, one 401k",
        "a loan of $250,000 or 1,250,000",
        "meet @ noon",
        "ask @support",
        "I forgot my password",
        "my password is wrong and the code is not working",
        "my pin is blocked since 10:30 on the 21st",
        "reset my password to log in",
        "the 6-digit code for 2FA never came",
        "my iPhone15 has covid-19 news and/or ads",
        "what is my password?",
        "see https://example.com",
    ],
)
def test_amounts_times_and_plain_words_stay(text):
    assert mask(text) == text


@given(st.text() | st.text("a1 @.-(²$"))
def test_every_character_keeps_its_offset(text):
    assert len(mask(text)) == len(text)


@given(st.text(), st.from_regex(r"[1-9]{3,4}([ .-]?[1-9]{3,4}){2,3}", fullmatch=True), st.text())
def test_a_long_number_is_masked_wherever_it_stands(before, number, after):
    start = len(before)
    assert not set(mask(before + number + after)[start : start + len(number)]) & set("123456789")


@pytest.mark.parametrize(
    "marked",
    [
        "my pin is <4821>",
        "PIN:<4821>",
        "pin <4 8 2 1>",
        "<4821> is my pin",
        "I tried <4821> and <1284> but the PIN is refused",
        "change my pin from <4821> to <9034>",
        "my pin is <four eight two one>",
        "the otp you sent, <48213>, has run out",
        "cvv <731> exp <11>/<29>",
        "the verification code is <KQWRTZ>",
        "my code is <G7K2P>",
        "<4821>",
        "<Hunter22>",
        "my password is <sunshine>",
        "my password is <sunshine> and it fails",
        "password: <Tr0ub4dor&3>",
        "password=<hunter2>",
        "pw <hunter2> does not work",
        "my password was <p@ss_w!rd>.",
        "the password for my savings account is <letmein>",
        "please change my password to <tulip> today",
        "I forgot my password, it was <tulip>",
        'my password is "<not my dog>" ok',
        "<tulip> is my password",
        "my passphrase is <blue horse battery staple>, please help",
        "my mother's maiden name is <Okafor>",
        "login is jo and <Wint3r!x>",
        "open https://shop.example/<reset>?<token>=<qzvwk> now",
        "shop.example/<r>/<Qzvwk> is dead",
        "https://<jo>:<tulip>@shop.example",
        "my api key is <sk-test-qzvwk>",
        "it shows <a8f3k29dj2kq7b1m> twice",
        "Bearer <eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmVk>",
    ],
)
def test_secrets_are_masked_and_the_words_before_them_stay(marked):
    text = marked.replace("<", "").replace(">", "")
    masked, position = mask(text), 0
    for number, piece in enumerate(marked.replace(">", "<").split("<")):
        shown = masked[position : position + len(piece)]
        position += len(piece)
        if number % 2:
            assert set(shown) <= set("x0 ")
        elif number == 0:
            assert shown == piece


@pytest.mark.parametrize(
    "piece", ["a", "a.", "1 ", "a1", "pin ", "password is ", "http://", "a@", "set a ", "'"]
)
def test_masking_takes_time_in_step_with_the_text(piece):
    start = time.process_time()
    mask("pin " + piece * (50_000 // len(piece)) + "/")
    assert time.process_time() - start < 2
