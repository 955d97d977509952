"""Serves the page, its static files and the manual. This is the only part of the app that needs a server."""

import gc
import secrets
import socket
import sys
import webbrowser
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import panel as pn
from panel.io.server import get_server
from tornado.web import HTTPError, RequestHandler, StaticFileHandler
from tornado.websocket import WebSocketHandler

from playground.app import lessons, manual, templating
from playground.app.page import TITLE, Page
from playground.app.resources import DOCS, STATIC
from playground.app.state.run import run_scenario
from playground.model.scenario import Scenario
from playground.support.work import run_to_end
from playground.support.yaml.tree import MAX_CHARACTERS

_LOOPBACK = ("localhost", "127.0.0.1")
_EVERYWHERE = ("0.0.0.0", "::", "")


class _Files(StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        """The names of our files do not change with an upgrade, so the browser must ask whether they have."""
        self.set_header("Cache-Control", "no-cache")


class _Manual(RequestHandler):
    def get(self, name: str) -> None:
        if name not in manual.pages():
            raise HTTPError(404)
        self.write(manual.render_page(name))


def _is_expected(host: str, allow_origins: Sequence[str]) -> bool:
    """Whether this visitor may see the file that is served.

    Any website can point a name of its own at 127.0.0.1, so on loopback only the names that we know count.
    """
    asked_for = urlsplit(f"//{pn.state.headers.get('Host', '')}").hostname
    known = {*_LOOPBACK, *(origin.partition(":")[0].lower() for origin in allow_origins)}
    return host not in _LOOPBACK or asked_for in known or "*" in known


def _get_ready() -> None:
    """Do now what the first visitor would wait for, and keep one visitor's long work from holding up the rest."""
    run_to_end(run_scenario(lessons.opening()))
    templating.compile_all()
    sys.setswitchinterval(0.0002)  # the loop waits this long for a busy thread, at each read and write
    # A collection stops every thread, so young ones are kept small. A full one, long after a large run, is kept rare.
    gc.freeze()
    gc.set_threshold(5_000, 2, 300)


def _send_at_once(application: Any) -> None:
    """Bokeh writes a message as three frames. By default TCP would hold the last ones back for 40 ms."""
    connect = application.new_connection

    def new_connection(protocol: Any, websocket: WebSocketHandler, *more: Any) -> Any:
        websocket.set_nodelay(True)
        return connect(protocol, websocket, *more)

    application.new_connection = new_connection


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def serve(scenario: Scenario | None, *, port: int, host: str, allow_origins: Sequence[str], open_browser: bool) -> None:
    """Serve until interrupted. Port 0 picks a free one. Raises OSError if the address cannot be listened on."""

    def visit() -> pn.Template:
        # The thread ends when the page is dropped, and the executor with it.
        page = Page(scenario if _is_expected(host, allow_origins) else None, ThreadPoolExecutor(max_workers=1))
        pn.state.on_session_destroyed(lambda _: page.close())
        return page.template

    port = port or _free_port()
    pn.extension("codeeditor")
    server = get_server(
        {"/": visit},
        port=port,
        address=host,
        title=TITLE,
        location=False,
        ico_path="none",
        # Only ids that this process made are accepted, so nobody can steer a visitor into a session they also hold.
        sign_sessions=True,
        secret_key=secrets.token_bytes(32),
        unused_session_lifetime_milliseconds=60_000,  # a slow line needs this long to fetch the scripts
        websocket_max_message_size=8 * MAX_CHARACTERS,
        websocket_origin=[*allow_origins, *(f"{name}:{port}" for name in {*_LOOPBACK, host} - {*_EVERYWHERE})],
        extra_patterns=[
            (r"/assets/(.*)", _Files, {"path": STATIC}),
            (r"/docs/([\w-]+)\.html", _Manual),
            (r"/docs/(.*)", _Files, {"path": DOCS}),
        ],
    )
    _send_at_once(server._tornado)
    _get_ready()
    server.start()
    address = f"http://{'localhost' if host in (*_LOOPBACK, *_EVERYWHERE) else host}:{server.port}/"
    print(f"The playground is at {address}", flush=True)
    if open_browser:
        webbrowser.open(address)
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        server.stop()
