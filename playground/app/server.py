"""Serves the page, its static files and the manual. This is the only part of the app that needs a server."""

import gc
import secrets
import socket
import sys
import webbrowser
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import panel as pn
from panel.io.server import get_server
from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.web import HTTPError, OutputTransform, RedirectHandler, RequestHandler, StaticFileHandler

from playground.app import lessons, manual, panel_compat, templating
from playground.app.page import TITLE, EmbeddedPage, Page
from playground.app.resources import DOCS, STATIC
from playground.app.served_folder import ServedFolder
from playground.app.state.folder import Folder
from playground.app.state.run import run_scenario
from playground.app.views.session import EMBED_PAGE
from playground.model.scenario import Scenario
from playground.support.work import run_to_end
from playground.support.yaml.tree import MAX_CHARACTERS

_LOOPBACK = ("localhost", "127.0.0.1")
_ALL_INTERFACES = ("0.0.0.0", "::", "")
_EMBED_PATH = f"/{EMBED_PAGE}"


class _StaticFiles(StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        """File names stay the same across upgrades, so the browser must revalidate its cached copies."""
        self.set_header("Cache-Control", "no-cache")


class _ManualPage(RequestHandler):
    def get(self, name: str = "index") -> None:
        if name not in manual.pages():
            raise HTTPError(404)
        self.write(manual.render_page(name))


class _FramePolicy(OutputTransform):
    """Other sites may frame only the embedded page. The full one shows drafts and served files, and acts on clicks."""

    def __init__(self, request: HTTPServerRequest) -> None:
        self._is_framable = request.path == _EMBED_PATH

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        if not self._is_framable:
            headers["Content-Security-Policy"] = "frame-ancestors 'self'"
        return status_code, headers, chunk


def _is_trusted_host(host: str, allow_origins: Sequence[str]) -> bool:
    """Whether this visitor may see the file or folder that is served.

    Any website can point its own name at 127.0.0.1 (DNS rebinding), so on loopback only known names are trusted.
    """
    asked_for = urlsplit(f"//{pn.state.headers.get('Host', '')}").hostname
    known = {*_LOOPBACK, *(origin.partition(":")[0].lower() for origin in allow_origins)}
    return host not in _LOOPBACK or asked_for in known or "*" in known


def _warm_up() -> None:
    """Fill the caches before the first visit, and tune the process so that one long job does not delay others."""
    run_to_end(run_scenario(lessons.opening()))
    templating.compile_all()
    sys.setswitchinterval(0.0002)  # the event loop waits this long for the GIL at each read and write
    # Garbage collection stops every thread, so keep young collections small and full collections rare. Rarer
    # still, and the odds' finished runs would pile up to gigabytes.
    gc.freeze()
    gc.set_threshold(5_000, 2, 80)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def serve(
    served: Scenario | ServedFolder | None, *, port: int, host: str, allow_origins: Sequence[str], open_browser: bool
) -> None:
    """Serve until interrupted. Port 0 picks a free one. Raises OSError if the address cannot be listened on."""
    pages: set[Page] = set()

    def visit() -> pn.Template:
        shown = served.current if isinstance(served, ServedFolder) else served
        # The thread ends when the page is dropped, and the executor with it.
        page = Page(shown if _is_trusted_host(host, allow_origins) else None, ThreadPoolExecutor(max_workers=1))
        pages.add(page)
        pn.state.on_session_destroyed(lambda _: leave(page))
        return page.template

    def visit_embedded() -> pn.Template:
        page = EmbeddedPage(ThreadPoolExecutor(max_workers=1))
        pn.state.on_session_destroyed(lambda _: page.close())
        return page.template

    def leave(page: Page) -> None:
        pages.discard(page)
        page.close()

    def pass_on(folder: Folder) -> None:
        for page in pages:
            page.follow(folder)

    port = port or _free_port()
    server = get_server(
        {"/": visit, _EMBED_PATH: visit_embedded},
        port=port,
        address=host,
        title=TITLE,
        location=False,
        ico_path="none",
        # Only ids that this process made are accepted, so nobody can steer a visitor into a session they also hold.
        sign_sessions=True,
        secret_key=secrets.token_bytes(32),
        unused_session_lifetime_milliseconds=60_000,  # a slow line needs this long to fetch the scripts
        check_unused_sessions_milliseconds=5_000,
        websocket_max_message_size=8 * MAX_CHARACTERS,
        websocket_origin=[*allow_origins, *(f"{name}:{port}" for name in {*_LOOPBACK, host} - {*_ALL_INTERFACES})],
        transforms=[_FramePolicy],
        extra_patterns=[
            (r"/assets/(.*)", _StaticFiles, {"path": STATIC}),
            (r"/docs", RedirectHandler, {"url": "docs/"}),  # relative, since a proxy may put the page under a path
            (r"/docs/", _ManualPage),
            (r"/docs/([\w-]+)\.html", _ManualPage),
            (r"/docs/(.*)", _StaticFiles, {"path": DOCS}),
        ],
    )
    panel_compat.disable_nagle(server)
    _warm_up()
    server.start()
    if isinstance(served, ServedFolder):
        server.io_loop.add_callback(served.watch, pass_on)
    address = f"http://{'localhost' if host in (*_LOOPBACK, *_ALL_INTERFACES) else host}:{server.port}/"
    print(f"The playground is at {address}", flush=True)
    if open_browser:
        webbrowser.open(address)
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        server.stop()
