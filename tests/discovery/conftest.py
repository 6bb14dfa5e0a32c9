import json

import pytest

from rasa_topid import Clarifier
from rasa_topid.cli import main
from rasa_topid.discovery.reader import Reader
from rasa_topid.message import Analyser
from tests.discovery.browser import browser  # noqa: F401
from tests.discovery.hotel import hotel, trained_hotel  # noqa: F401

REQUESTS = {
    "table": [
        "I want to book a table",
        "book a table for two",
        "can I book a table for tonight?",
        "please book a table at the restaurant",
        "I'd like to reserve a table",
        "reserve a table for Friday",
    ],
    "pizza": [
        "I want to order a pizza",
        "order a large pizza",
        "can I order a pizza for delivery?",
        "please order two pizzas",
        "I'd like to order a vegetarian pizza",
    ],
    "taxi": [
        "I need to call a taxi",
        "call a taxi to the airport",
        "can you call me a taxi?",
        "please get a taxi",
    ],
}
UNMET = [text for texts in REQUESTS.values() for text in texts]


BANK = {
    "open_savings_account": [
        "I want to open a savings account",
        "can I get a savings account",
        "set up an account for my savings",
        "I'd like to start saving with you",
        "sign me up for a high interest savings account",
    ],
    "open_checking_account": [
        "I want to open a checking account",
        "can I get a checking account",
        "set up a current account for my salary",
        "I'd like an everyday account with a debit card",
        "sign me up for checking",
    ],
    "block_card": [
        "block my card",
        "please freeze my debit card",
        "I need to lock my credit card",
        "can you block my card",
        "stop my card right now",
    ],
    "check_balance": [
        "what is my balance",
        "how much money do I have",
        "show my account balance",
        "how much is in my account",
        "tell me my balance",
    ],
}


@pytest.fixture(scope="session")
def bank():
    return Clarifier.fit(BANK)


@pytest.fixture
def reader():
    return Reader(Analyser.default())


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `rasa-topid` in an empty folder. Gives its output, or its error if it is meant to fail."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, error = capsys.readouterr()
        assert status == int(fails), error
        if fails:
            return error
        return [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out

    return run


@pytest.fixture
def log(tmp_path):
    def write(texts):
        (tmp_path / "log.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return tmp_path / "log.jsonl"

    return write
