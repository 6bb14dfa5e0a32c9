"""The web server of the review page. It answers on loopback only, and only to the page that it served."""

import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.serving import BaseWSGIServer, make_server

from rasa_topid.discovery.review import forms, views
from rasa_topid.discovery.review.sitting import Sitting
from rasa_topid.errors import TopidError
from rasa_topid.running.action_server import LOOPBACK

_HOSTS = (LOOPBACK, "localhost")
_LARGEST_FORM = 5_000_000
"""Bytes. A thousand ticked examples are a tenth of that."""
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(sitting: Sitting, key: str) -> Flask:
    """Every address starts with `key`, which no other site or program is told.

    A cookie would not do: a browser sends it to every port of the host.
    """
    app = Flask(__name__, static_url_path=f"/{key}/static")
    app.config.update(MAX_CONTENT_LENGTH=_LARGEST_FORM, MAX_FORM_MEMORY_SIZE=_LARGEST_FORM, SITTING=sitting)
    for blueprint in (views.pages, forms.edits, forms.runs):
        app.register_blueprint(blueprint, url_prefix=f"/{key}")

    @app.before_request
    def only_our_own_page() -> None:
        # Another site can point a name of its own at loopback. The port may differ through a tunnel.
        if urlsplit(request.host_url).hostname not in _HOSTS:
            abort(403, "Open the address that `rasa-topid review` printed.")
        if request.method not in ("GET", "HEAD") and f"{request.origin}/" != request.host_url:
            abort(403, "Changes are accepted only from the review page itself.")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(404)
    def not_found(_: Exception) -> ResponseReturnValue:
        return Response("Open the address that `rasa-topid review` printed.", 404, mimetype="text/plain")

    @app.errorhandler(TopidError)
    @app.errorhandler(OSError)
    def refused(error: Exception) -> ResponseReturnValue:
        if request.method == "POST":
            return jsonify(error=str(error)), 409
        return Response(f"{error}\n\nThen reload this page.", 409, mimetype="text/plain")

    return app


def listen(port: int) -> socket.socket:
    """Take the port, or any free one for 0. Call it before long work."""
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError):
        raise TopidError(f"Port {port} cannot be used. Give another, or leave out --port.") from None


@contextmanager
def serving(sitting: Sitting, listener: socket.socket) -> Iterator[tuple[BaseWSGIServer, str]]:
    """The server, to be run with `serve_forever`, and the page's address."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # It would print every address, with the key.
    key, port = secrets.token_urlsafe(16), listener.getsockname()[1]
    server = make_server(LOOPBACK, port, create_app(sitting, key), threaded=True, fd=listener.fileno())
    try:
        yield server, f"http://{LOOPBACK}:{port}/{key}/"
    finally:
        server.server_close()
