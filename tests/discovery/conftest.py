import json

import pytest

from rasa_topid.cli import main
from rasa_topid.discovery.reader import Reader
from rasa_topid.message import Analyser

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
