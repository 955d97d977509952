"""Fetching the runtime, from mirrors of the tests' own."""

import hashlib

import platformdirs
import pytest

from playground.site import downloads
from tests.site.hosting import hosting

CONTENT = b"the real thing"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def mirror(tmp_path, monkeypatch, cache):
    folder = tmp_path / "mirror"
    files = {
        "npm/pyodide/-/runtime.tgz": CONTENT,
        "simple/numpy/index.html": b'<a href="../../old.whl">old</a> <a href="../../files/numpy.whl#sha256=0">new</a>',
        "files/numpy.whl": CONTENT,
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(content)
    monkeypatch.setattr(downloads, "PYODIDE", downloads.Pin("runtime.tgz", CHECKSUM))
    monkeypatch.setattr(downloads, "NUMPY", downloads.Pin("numpy.whl", CHECKSUM))
    with hosting(folder) as address:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"{address}npm/")
        monkeypatch.setenv("PIP_INDEX_URL", f"{address}simple")
        monkeypatch.delenv("UV_DEFAULT_INDEX", raising=False)
        yield folder


@pytest.mark.parametrize("fetch", [downloads.pyodide, downloads.numpy])
def test_a_file_is_fetched_once(mirror, cache, fetch):
    path = fetch()
    assert (list(cache.iterdir()), path.read_bytes()) == ([path], CONTENT)
    mirror.rename(mirror.with_name("gone"))
    assert fetch() == path


def test_a_damaged_copy_is_fetched_again(mirror):
    downloads.pyodide().write_bytes(CONTENT[:5])
    assert downloads.pyodide().read_bytes() == CONTENT


def test_other_content_is_refused_and_not_kept(mirror, cache):
    (mirror / "files/numpy.whl").write_bytes(b"something else")
    with pytest.raises(OSError, match=rf"numpy\.whl was not used: its SHA-256 checksum is \w+, not {CHECKSUM}"):
        downloads.numpy()
    assert not cache.exists()


def test_a_mirror_that_lacks_a_file_is_named(mirror):
    (mirror / "npm/pyodide/-/runtime.tgz").unlink()
    (mirror / "simple/numpy/index.html").write_text("")
    with pytest.raises(OSError, match=r"127\.0\.0\.1 answered 404"):
        downloads.pyodide()
    with pytest.raises(OSError, match=r"127\.0\.0\.1 does not list it"):
        downloads.numpy()


def test_with_no_network_the_message_says_where_to_put_the_file_and_holds_no_password(cache, tmp_path, monkeypatch):
    with hosting(tmp_path) as closed:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", closed.replace("//", "//me:hunter2@"))
    with pytest.raises(OSError, match="could not be reached") as refusal:
        downloads.pyodide()
    assert f"put that file in {cache}" in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
