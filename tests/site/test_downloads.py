"""Fetching the runtime with the real clients, from mirrors of the tests' own."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile

import platformdirs
import pytest

from playground.site import downloads
from tests.site.hosting import hosting

WHEEL = "tiny-1.0-py3-none-any.whl"


def wheel(summary):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("tiny-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n\n{summary}")
        files.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    return archive.getvalue()


def tarball():
    archive, manifest = io.BytesIO(), json.dumps({"name": "tiny", "version": "1.0.0"}).encode()
    with tarfile.open(fileobj=archive, mode="w:gz") as files:
        entry = tarfile.TarInfo("package/package.json")
        entry.size = len(manifest)
        files.addfile(entry, io.BytesIO(manifest))
    return archive.getvalue()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    if not shutil.which("npm"):  # take the one that an export on this machine would use
        npm = downloads._npm()
        monkeypatch.setattr(downloads, "_npm", lambda: npm)
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def mirror(tmp_path, monkeypatch, cache):
    folder = tmp_path / "mirror"
    (folder / "simple/tiny").mkdir(parents=True)
    for constant, package, name, content in (
        ("PYODIDE", "tiny@1.0.0", "tiny-1.0.0.tgz", tarball()),
        ("NUMPY", "tiny==1.0", WHEEL, wheel("the real thing")),
    ):
        (folder / name).write_bytes(content)
        monkeypatch.setattr(downloads, constant, downloads.Pin(package, name, hashlib.sha256(content).hexdigest()))
    (folder / "simple/tiny/index.html").write_text(f'<a href="../../{WHEEL}">{WHEEL}</a>')
    with hosting(folder) as address:
        version = {"name": "tiny", "version": "1.0.0", "dist": {"tarball": f"{address}tiny-1.0.0.tgz"}}
        (folder / "tiny").write_text(json.dumps({"name": "tiny", "versions": {"1.0.0": version}}))
        for name in [name for name in os.environ if name.upper().startswith(("PIP_", "NPM_CONFIG_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", address)
        monkeypatch.setenv("NPM_CONFIG_CACHE", str(tmp_path / "npm"))
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"{address}simple".replace("//", "//me:hunter2@"))
        yield folder


@pytest.mark.parametrize("fetch", [downloads.pyodide, downloads.numpy])
def test_a_file_is_fetched_once_and_a_damaged_copy_again(mirror, cache, fetch):
    path = fetch()
    content = (mirror / path.name).read_bytes()
    assert (list(cache.iterdir()), path.read_bytes()) == ([path], content)
    path.write_bytes(content[:5])
    assert fetch().read_bytes() == content
    mirror.rename(mirror.with_name("gone"))
    assert fetch() == path


def test_other_content_is_refused_and_not_kept(mirror, cache):
    (mirror / WHEEL).write_bytes(wheel("something else"))
    with pytest.raises(OSError, match=rf"was not used: its SHA-256 checksum is \w+, not {downloads.NUMPY.sha256}"):
        downloads.numpy()
    assert list(cache.iterdir()) == []


def test_a_failed_download_says_where_to_put_the_file_and_holds_no_password(mirror, cache):
    (mirror / WHEEL).unlink()
    with pytest.raises(OSError, match=f"{WHEEL} could not be downloaded: pip ended") as refusal:
        downloads.numpy()
    assert f"put that file in {cache}" in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
