"""A real Chromium. Import the fixture into a test module to use it."""

import base64
import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

from tests.servers import HOST, free_port, listens, require, serving

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
]
ENTER = "\ue007"


class Browser:
    """The little of the WebDriver protocol that these tests need."""

    def __init__(self, port, binary):
        self.port, self.url = port, "/session"
        options = {"goog:chromeOptions": {"binary": binary, "args": FLAGS}}
        self.url += "/" + self.send("", capabilities={"alwaysMatch": options})["sessionId"]

    def send(self, path, method="POST", **body):
        with closing(HTTPConnection(HOST, self.port, timeout=120)) as connection:
            connection.request(method, self.url + path, json.dumps(body) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def open(self, page, width=1280):
        """`page` is a file or an address."""
        self.send("/window/rect", width=width, height=900)
        self.send("/url", url=page if isinstance(page, str) else page.as_uri())

    def value(self, expression, *arguments):
        return self.send("/execute/sync", script=f"return {expression}", args=arguments)

    def texts(self, selector):
        return self.value("[...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector)

    def wait_for(self, selector, text="", seconds=20):
        """The first element that matches and holds the text, once there is one."""
        deadline = time.monotonic() + seconds
        find = "[...document.querySelectorAll(arguments[0])].find(n => n.textContent.includes(arguments[1]))"
        while not (element := self.value(find, selector, text)):
            assert time.monotonic() < deadline, f"No {selector} with {text!r}. Errors: {self.texts('.error')}"
            time.sleep(0.05)
        return element

    def click(self, selector, text=""):
        self.send(f"{self._path(selector, text)}/click")

    def type(self, selector, keys):
        """Select all, and type over it."""
        self.send(f"{self._path(selector)}/value", text=f"\ue009a\ue000\ue003{keys}")

    def screenshot(self):
        return base64.b64decode(self.send("/screenshot", "GET"))

    def _path(self, selector, text=""):
        element = self.wait_for(selector, text)
        self.value("arguments[0].scrollIntoView({block: 'center'})", element)
        return f"/element/{next(iter(element.values()))}"


@contextmanager
def chromium():
    driver = require("chromedriver", package="chromium-driver")
    binary, port = require("chromium", package="chromium"), free_port()
    with serving([driver, f"--port={port}"], lambda: listens(port)):
        opened = Browser(port, binary)
        try:
            yield opened
        finally:
            opened.send("", "DELETE")


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened
