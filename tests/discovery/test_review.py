"""Whole jobs on the review page, in a real Chromium, against the real command."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import datetime, timedelta

import psutil
import pytest
import requests

from rasa_topid.discovery.log import Utterance
from rasa_topid.discovery.review.decisions import FILE
from rasa_topid.discovery.review.server import listen, serving
from rasa_topid.discovery.review.sitting import Sitting
from rasa_topid.discovery.review.unmet import Weeks
from rasa_topid.discovery.review.worker import Worker
from rasa_topid.discovery.sources import read_source
from rasa_topid.running.files import read_yaml
from rasa_topid.running.project import Project
from tests.discovery.browser import ENTER
from tests.discovery.hotel import ANSWERED, MARKUP, MISLABELLED, SECRET, UNMET, write_log

PAGES = ("", "answers", "examples", "questions", "train")


@contextmanager
def review(bot, unmet=UNMET, worker_code=""):
    """The page's address, served from this process. The worker runs the given Python."""
    log = read_source(write_log(bot.parent / "log.jsonl", unmet))
    model = max(bot.glob("models/*.tar.gz"), key=lambda path: path.stat().st_mtime)
    worker = Worker([sys.executable, "-c", worker_code])
    sitting = Sitting(Project.find(bot), model, log, worker, source="log.jsonl")
    with listen(0) as listener, worker, serving(sitting, listener) as (server, address):
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield address
        finally:
            server.shutdown()


def write(browser, expected_line):
    browser.wait_for("dialog[open] .diff div", expected_line)
    browser.click("dialog .primary")
    browser.wait_for("body:not(:has(dialog[open])) .notice")


def chat(browser, text, seconds=20):
    turns = len(browser.texts(".turn"))
    browser.type("#say input", text + ENTER)
    browser.wait_for(f".turn:nth-child({turns + 1})", seconds=seconds)
    return browser.texts(".turn")[-1]


def test_from_an_unmet_request_to_a_bot_that_serves_it(browser, hotel, tmp_path):
    command = [
        sys.executable,
        "-m",
        "rasa_topid.cli",
        "review",
        write_log(tmp_path / "log.jsonl"),
        "--no-browser",
    ]
    with subprocess.Popen(command, cwd=hotel, stdout=subprocess.PIPE, text=True) as process:
        try:
            browser.open(process.stdout.readline().split()[-1], 1400)
            assert "taxi" in browser.texts("#open .subject")[0]
            assert browser.texts("#open .row:nth-child(2) .chip") == ["new"]
            browser.click("#open .subject", "taxi")
            browser.click("#messages label", "<u>")
            browser.wait_for("#tally", "1 unticked")
            browser.type("#new [name=intent]", "wifi")
            browser.type("#new textarea", "Your taxi is on its way.")
            browser.click("#new .primary")
            browser.wait_for("#new .error", "has an intent 'wifi' already")
            browser.type("#new [name=intent]", "call_taxi" + ENTER)
            browser.wait_for("dialog[open]")
            written = ["data/nlu.yml", "data/rules.yml", "domain.yml", "tests/conversations.yml"]
            assert sorted(browser.texts("dialog h3 code")) == written
            assert "call_taxi" not in (hotel / "domain.yml").read_text()
            assert "+    - please call a taxi for me" in browser.texts(".added")  # A regex only guesses.
            write(browser, "+    - I need a taxi to the [airport](place)")
            browser.wait_for(".done", "call_taxi")
            assert not any(text in (hotel / "data/nlu.yml").read_text() for text in ("<u>", "4111"))

            browser.click(".notice .primary")
            browser.wait_for(".stages .now", "Train")
            browser.wait_for("#result, .error", seconds=240)
            assert browser.texts(".error") == []
            assert "1 passed, 0 failed" in browser.texts("#tests summary")[0]
            assert "call me a taxi" in browser.texts(".better .change bdi")

            turn = chat(browser, "could you call me a taxi please")
            assert "Your taxi is on its way." in turn
            assert "ran call_taxi" in turn
            assert "Nearest example" in turn
            assert "More than one intent fits" in chat(browser, "cancel my booking")
            browser.click(".turn:last-child .bubble button", "assage")
            browser.wait_for(".turn:nth-child(3)", "This is cancel_massage.")
            assert "the answer to the question" in browser.texts(".turn")[-1]
            assert "declined" in chat(browser, "tell me a joke")

            browser.click("nav a", "Requests")
            browser.wait_for("#open")
            assert not any("taxi" in title for title in browser.texts("#open .subject b")[:2])
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert children
    assert psutil.wait_procs(children, timeout=5)[1] == []


def test_decisions_hold_for_next_weeks_messages(browser, hotel):
    with review(hotel) as address:
        browser.open(address)
        browser.click("#open .subject", "joke")
        browser.click(".tabs label", "Dismiss")
        browser.click("#dismiss .primary")
        browser.wait_for("#dismissed", "joke")
        browser.click("#open .subject", "taxi")
        browser.type("#rename .title", "Guest <services>" + ENTER)
        browser.wait_for("title", "Guest <services>")
        browser.click("#messages label", "call me a taxi")
        browser.wait_for("#tally", "1 unticked")
        browser.click("nav a", "Requests")
        browser.click("#open .subject", "wash")
        browser.click(".tabs label", "Merge")
        browser.click("#merge option", "Guest <services>")
        browser.click("#merge .primary")
        browser.wait_for("#tally", "1 unticked")
    assert SECRET[-9:] not in (hotel / FILE).read_text()

    next_week = {
        "taxi": "call me a taxi, order me a taxi, can you call a taxi, I need a taxi now, get us a taxi",
        "laundry": "wash my laundry, can you wash my shirts, I'd like my clothes washed, wash my clothes",
        "joke": "tell me another joke, can you tell a joke, know any jokes, say a joke",
        "parking": "where can I park my car, I need to park my car, where do I park, is there car parking",
    }
    with review(hotel, next_week) as address:
        browser.open(address)
        first, second = browser.texts("#open .subject b")
        assert (first, "park" in second) == ("Guest <services>", True)
        browser.click("#dismissed summary")
        browser.click("#dismissed button")
        browser.wait_for("#open .subject", "joke")
        browser.click("#open .subject", "Guest")
        browser.wait_for("#tally", "8 messages in 8 conversations, and 1 unticked")
        browser.click(".tabs label", "Merge")
        browser.click("#merge button", "Split")
        browser.wait_for("#tally", "4 messages")


def test_examples_labels_and_the_ask_rate_are_edited(browser, hotel):
    nlu, (accepted, rejected) = hotel / "data/nlu.yml", ANSWERED
    with review(hotel) as address:
        browser.open(address + "answers")
        browser.click("#teach li:has([value*='back massage']) button")
        browser.wait_for("#rejected", rejected)
        browser.click("#teach .primary")
        write(browser, f"+    - {accepted}")
        browser.wait_for(".empty")
        assert rejected not in nlu.read_text()

        browser.open(address + "examples")
        line = nlu.read_text().splitlines().index(f"    - {MISLABELLED}") + 1
        browser.wait_for(".suspect header", f"{MISLABELLED}data/nlu.yml:{line}")
        before = nlu.read_text()
        browser.click(".suspect button", "Move to wifi")
        write(browser, f"-    - {MISLABELLED}")
        browser.wait_for(".notice", "from breakfast to wifi")
        assert [b["intent"] for b in read_yaml(nlu)["nlu"] if MISLABELLED in b["examples"]] == ["wifi"]
        browser.click(".notice button", "Undo")
        browser.wait_for(".suspect", MISLABELLED)
        assert nlu.read_text() == before
        browser.click(".suspect button", "It is right")
        browser.wait_for("#confirmed", MISLABELLED)

        browser.open(address + "questions")
        browser.type("[aria-label='The label of cancel_room']", "Cancel: the room" + ENTER)
        write(browser, "Cancel: the room")
        browser.click("#rate label", "at most")
        browser.click("#rate .primary")
        write(browser, "max_ask_rate")
        config = read_yaml(hotel / "config.yml")
        assert config["policies"][-1]["labels"] == {"cancel_room": "Cancel: the room"}
        assert config["pipeline"][-1]["max_ask_rate"] == float(
            browser.value("document.forms.rate.rate.value")
        )

        browser.open(address)
        browser.click("#doubted a", "cancel my booking")
        browser.click("#teach .primary")
        browser.wait_for("#teach .error", "Tick at least one")
        browser.click("#teach label", "cancel my booking")
        browser.click("#teach option", "out_of_scope")
        browser.click("#teach .primary")
        write(browser, "+- intent: out_of_scope")
        browser.click("#open .subject", "wash")
        browser.click(".tabs label", "Add to")
        browser.click("#extend option", "book_room")
        browser.click("#extend .primary")
        browser.wait_for("dialog[open]", "examples to book_room")
        nlu.write_text(mine := nlu.read_text() + "# saved in an editor\n")
        browser.click("dialog .primary")
        browser.wait_for("dialog .error", "data/nlu.yml has changed meanwhile")
        assert nlu.read_text() == mine


def test_pages_fit_load_nothing_from_elsewhere_and_show_text_as_text(browser, hotel):
    with review(hotel) as address:
        browser.open(address)
        taxis = browser.value("arguments[0].href", browser.wait_for("#open .subject", "taxi"))
        for page in (*(address + name for name in PAGES), taxis):
            browser.open(page, 500)
            assert browser.value("document.documentElement.scrollWidth <= innerWidth"), page
            loaded = browser.value("performance.getEntriesByType('resource').map(entry => entry.name)")
            assert loaded == [address + "static/review.js"]
            assert SECRET[-9:] not in requests.get(page, timeout=20).text
        assert MARKUP in browser.texts(".said")
        assert browser.texts("u") == []


def test_only_its_own_page_may_read_and_change(hotel):
    with review(hotel) as address:
        origin = address.rsplit("/", 2)[0]
        assert origin.startswith("http://127.0.0.1:")

        def status(url, **headers):
            form = {"mark": json.dumps(["wifi", "text"])}
            return requests.post(url, form, headers=headers, timeout=20).status_code

        assert requests.get(origin, timeout=20).status_code == 404
        assert requests.get(address, headers={"Host": "other.test"}, timeout=20).status_code == 403
        assert requests.get(address + "reject", timeout=20).status_code == 405
        assert status(f"{origin}/wrong-key/reject", Origin=origin) == 404
        assert status(address + "reject") == 403
        assert status(address + "reject", Origin="http://127.0.0.1:1") == 403
        assert status(address + "reject", Origin="http://other.test", Host="other.test") == 403
        assert not (hotel / FILE).exists()
        assert status(address + "reject", Origin=origin) == 200
        assert (hotel / FILE).exists()


def test_training_can_be_stopped_and_a_dead_worker_is_reported(browser, hotel):
    hangs_in_training = """
import json, time
if json.loads(input())[0] == "train":
    print(json.dumps({"doing": "DIET", "share": None}), flush=True)
    time.sleep(60)
"""
    with review(hotel, worker_code=hangs_in_training) as address:
        browser.open(address + "train")
        browser.click("#start .primary")
        browser.wait_for(".stages .now", "DIET")
        browser.type("#say input", "hello" + ENTER)
        browser.wait_for("#say .error", "being trained")
        browser.click("main button", "Stop")
        browser.wait_for("#start .error", "Stopped")
        browser.type("#say input", "hello" + ENTER)
        browser.wait_for("#say .error", "has ended")


def test_a_trend_is_measured_against_all_traffic():
    def said(per_week):
        first = datetime(2026, 1, 1)
        return [
            Utterance("", time=first + timedelta(weeks=i)) for i, n in enumerate(per_week) for _ in range(n)
        ]

    weeks = Weeks(said([1, 100, 100, 400, 400]))
    assert weeks.of(said([1, 10, 10, 40, 40])) == [10, 10, 40, 40]
    assert weeks.growth([10, 10, 40, 40]) == pytest.approx(0)
    assert weeks.growth([20, 20, 20, 20]) < -2
    assert Weeks(said([5, 5])).count == Weeks([Utterance("no time")]).count == 0


def test_bad_input_is_named(command, hotel, log):
    with listen(0) as taken:
        port = taken.getsockname()[1]
        assert "cannot be used" in command("review", log(["hi"]), "--bot", hotel, "--port", port, fails=True)
    assert "There is no" in command("review", log(["hi"]), fails=True)
    (hotel / "config.yml").write_text("language: en\n")
    assert "Run `rasa-topid add` first" in command("review", log(["hi"]), "--bot", hotel, fails=True)
