"""What an export does to its folder. The site itself is tried in tests/browser/test_site.py."""

import sys

import pytest

from playground.site import bytecode, downloads, export, index_page, runtime


def listing(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def no_runtime(monkeypatch):
    monkeypatch.setattr(runtime, "write", lambda folder: 0)
    monkeypatch.setattr(index_page, "write", lambda site, _: (site / "index.html").write_text("new"))


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(OSError, match="not from an earlier export"):
        export(tmp_path)
    assert listing(tmp_path) == {"index.html"}
    assert (tmp_path / "index.html").read_text() == "mine"


def test_an_earlier_export_is_replaced_and_what_lies_beside_it_is_kept(tmp_path):
    (tmp_path / ".git").write_text("")
    export(tmp_path)
    first = listing(tmp_path)
    assert {".git", "index.html", "assets/site/worker.js", "docs/hosting.html"} <= first
    (tmp_path / "assets/old.js").write_text("")
    (tmp_path / "CNAME").write_text("")
    export(tmp_path)
    assert listing(tmp_path) == first | {"CNAME"}


def test_a_failed_export_leaves_the_earlier_one(tmp_path, monkeypatch):
    def offline(folder):
        raise OSError("offline")

    export(tmp_path)
    before = listing(tmp_path)
    monkeypatch.setattr(runtime, "write", offline)
    with pytest.raises(OSError, match="offline"):
        export(tmp_path)
    assert listing(tmp_path) == before


def test_with_nothing_to_compile_them_the_sources_stay_and_the_user_is_told(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(downloads, "MAGIC_NUMBER", b"none")
    monkeypatch.setattr(downloads, "node", lambda: sys.executable)  # which fails, as an old Node would
    (tmp_path / "module.py").write_text("x = 1")
    bytecode.compile_in_place(tmp_path, tmp_path)
    assert listing(tmp_path) == {"module.py"}
    assert "Python 3.14" in caplog.text
