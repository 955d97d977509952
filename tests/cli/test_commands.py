"""`serve`, `link` and `export`, with stand-ins for the page's server and the site's writer."""

import errno
import random
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import playground
from tests.helpers.runs import manifest, pod


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setitem(sys.modules, "playground.app.server", server := SimpleNamespace(serve=Mock()))
    return server.serve


@pytest.fixture
def export(monkeypatch):
    monkeypatch.setitem(sys.modules, "playground.site", site := SimpleNamespace(export=Mock()))
    return site.export


def test_with_no_command_it_serves_on_loopback(command, serve):
    assert command().exit_code == 0
    serve.assert_called_once_with(None, port=5006, host="127.0.0.1", allow_origins=(), open_browser=True)


def test_serve_opens_a_manifest_that_is_still_broken(command, write, serve):
    write("wf.yaml", "kind: Workflow\nspec: [")
    command(
        "serve",
        "wf.yaml",
        "--port",
        "80",
        "--host",
        "::1",
        "--allow-origin",
        "a",
        "--allow-origin",
        "b",
        "--no-browser",
    )
    assert serve.call_args.args[0].manifest == "kind: Workflow\nspec: ["
    assert serve.call_args.kwargs == {"port": 80, "host": "::1", "allow_origins": ("a", "b"), "open_browser": False}


def test_a_port_in_use(command, serve):
    serve.side_effect = OSError(errno.EADDRINUSE, "Address already in use")
    done = command("serve")
    assert done.exit_code == 2
    assert "127.0.0.1:5006: Address already in use" in done.stderr


def test_stopping_the_server_is_no_error(command, serve):
    serve.side_effect = KeyboardInterrupt
    assert command("serve").exit_code == 0


def test_a_link_holds_the_scenario(command, write):
    text = write("s.yaml", manifest(pod()), failures=[{"sequence": ["oom"]}])
    link = command("link", "s.yaml").stdout.strip()
    assert link.startswith("http://localhost:5006/#1.")
    assert playground.load(link) == playground.load(text)
    assert command("link", "s.yaml", "--base", "https://example.org/a/").stdout.startswith("https://example.org/a/#1.")


@pytest.mark.parametrize(("size", "warning"), [(10, ""), (9_000, "cut off"), (2_000_000, "Chrome")])
def test_a_long_link_comes_with_a_warning(command, write, size, warning):
    write("s.yaml", f"retryStrategy: {{}}\n# {random.Random(0).randbytes(size).hex()}\n")
    result = command("link", "s.yaml")
    assert result.stdout.startswith("http://")
    assert warning in result.stderr
    assert bool(result.stderr) == bool(warning)


def test_export(command, export):
    assert command("export", "site").exit_code == 0
    export.assert_called_once_with(Path("site"))


@pytest.mark.parametrize("error", [OSError("The download failed."), playground.ScenarioError("The download failed.")])
def test_an_export_that_fails(command, export, error):
    export.side_effect = error
    done = command("export", "site")
    assert (done.exit_code, done.stderr) == (2, "Error: The download failed.\n")
