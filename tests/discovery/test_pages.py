"""The pages, in a real Chromium."""

import socket

import pytest
import requests

from tests.discovery.conftest import UNMET
from tests.servers import HOST, free_port, require, serving

MARKUP = 'book a table <script>document.title="run"</script><img src=x onerror="document.title=1"> {{ 7*7 }}'
FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    """The little of the WebDriver protocol that these tests need."""

    def __init__(self, port, binary):
        self.url = f"http://{HOST}:{port}/session"
        options = {"goog:chromeOptions": {"binary": binary, "args": FLAGS}}
        self.url += "/" + self.send("", capabilities={"alwaysMatch": options})["sessionId"]

    def send(self, path, **body):
        response = requests.post(self.url + path, json=body, timeout=120)
        assert response.ok, response.text
        return response.json()["value"]

    def open(self, page, width=1280):
        self.send("/window/rect", width=width, height=900)
        self.send("/url", url=page.as_uri())

    def value(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll('{selector}')].map(node => node.textContent)")

    def click(self, selector):
        (element,) = self.send("/element", using="css selector", value=selector).values()
        self.send(f"/element/{element}/click")


@pytest.fixture(scope="module")
def browser():
    driver, binary = (
        require("chromedriver", package="chromium-driver"),
        require("chromium", package="chromium"),
    )
    port = free_port()

    def is_ready():
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    with serving([driver, f"--port={port}"], is_ready):
        opened = Browser(port, binary)
        yield opened
        requests.delete(opened.url, timeout=120)


def assert_self_contained_and_fitting(browser, page):
    for width in (500, 1280):
        browser.open(page, width)
        assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.texts("script, img, link, iframe") == []


def test_the_discovery_page(browser, command, log, tmp_path):
    command("discover", log([*UNMET, MARKUP, "please find " + "a-very-long-word-" * 30]))
    assert_self_contained_and_fitting(browser, tmp_path / "results/discover.html")
    assert browser.texts("#group-1 h3") == ["1. book table"]
    assert "book" in browser.texts("#group-1 .action")
    assert "table" in browser.texts("#group-1 .object")

    shades = (
        "new Set([...document.querySelectorAll('.said span')].map(s => getComputedStyle(s).background)).size"
    )
    assert browser.value(shades) == 3
    browser.click("#attention")
    assert browser.value(shades) > 10
    browser.click("aside li:nth-child(2) a")
    assert browser.texts(":target h3") == ["2. order pizza"]


def test_users_markup_stays_text(browser, command, log, tmp_path):
    command("discover", log([MARKUP] * 2), "--no-mask")
    assert_self_contained_and_fitting(browser, tmp_path / "results/discover.html")
    assert browser.texts(".said") == [MARKUP]
    assert browser.value("document.title") == "What users want"


def test_the_audit_page_marks_the_setting_on_the_curve(browser, command, example_model, tmp_path):
    command("audit", "--model", example_model)
    assert_self_contained_and_fitting(browser, tmp_path / "results/audit.html")
    point = "new DOMPoint(...['cx', 'cy'].map(name => document.querySelector('circle').getAttribute(name)))"
    assert browser.value(f"document.querySelector('polyline').isPointInStroke({point})")
    assert "block_card ↔ unblock_card" in browser.texts("article h3")
    assert "Unblock your card" in browser.texts(".button")
