"""The files that are packed for Pyodide. Each function yields their paths and contents.

Libraries are copied from the current environment, so that Bokeh's Python and JavaScript versions match.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

import playground
from playground.app.resources import EXAMPLES, STATIC

Files = Iterator[tuple[str, bytes]]

# Panel and Bokeh also ask for pandas, Pillow, Tornado and more, for features that the page does not use.
_LIBRARIES = """
    bokeh jinja2 lark markdown-it-py markupsafe mdurl packaging panel param pathspec pyviz-comms pyyaml
    typing-extensions
"""
_UNUSED_IN_LIBRARIES = """
    ../* *.pyc *.pyi *.c *.so *.pyd */tests/* */RECORD */direct_url.json
    bokeh/_sri/[0-2]* bokeh/command/* bokeh/plotting/* bokeh/sampledata/* bokeh/server/* bokeh/sphinxext/*
    lark/__pyinstaller/* lark/tools/*
    panel/dist/* panel/package-lock.json panel/*.ts panel/*.less panel/command/*
"""
_UNUSED_IN_NUMPY = """
    *.pyi *.pxd */tests/* *_tests.* */RECORD numpy/_core/include/* numpy/_core/lib/*
    numpy/f2py/* numpy/fft/* numpy/ma/* numpy/polynomial/* numpy/random/* numpy/testing/*
    numpy/linalg/lapack_lite.* numpy/_core/_simd.*
"""
_UNUSED_IN_STANDARD_LIBRARY = """
    _pyrepl/* dbm/* multiprocessing/* sqlite3/* wsgiref/* xml/* xmlrpc/*
    encodings/cp[0-35-9]* encodings/euc* encodings/iso* encodings/koi* encodings/mac_* http/cookiejar.py http/server.py
    _pydatetime.py _pyio.py bdb.py doctest.py ftplib.py imaplib.py mailbox.py optparse.py pdb.py pickletools.py
    pydoc.py smtplib.py tarfile.py
"""
_UNUSED_IN_PLAYGROUND = "*.pyc cli/* docs/* examples/* site/* static/*"


def libraries() -> Files:
    for name in _LIBRARIES.split():
        if not (files := metadata.files(name)):
            raise OSError(f"{name} was installed with no list of its files. Install the playground with uv or pip.")
        for file in files:
            if _is_used(file.as_posix(), _UNUSED_IN_LIBRARIES.split()):
                yield file.as_posix(), file.read_binary()


def numpy(wheel: Path) -> Files:
    return _unzipped(wheel, _UNUSED_IN_NUMPY.split())


def standard_library(archive: Path) -> Files:
    return _unzipped(archive, _UNUSED_IN_STANDARD_LIBRARY.split())


def own_package() -> Files:
    """The playground's own files, laid out as in a wheel."""
    yield from of_folder(Path(playground.__file__).parent, "playground/", _UNUSED_IN_PLAYGROUND.split())
    yield from of_folder(EXAMPLES, "playground/examples/")
    yield "playground/static/editor.css", (STATIC / "editor.css").read_bytes()
    yield "pyodide_http.py", b"def patch_all(): pass"  # without it, Panel imports pandas to patch its HTTP calls
    yield "browser_page.py", (Path(__file__).parent / "browser_page.py").read_bytes()


def of_folder(folder: Path, prefix: str = "", unused: Sequence[str] = ()) -> Files:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and _is_used(name := path.relative_to(folder).as_posix(), unused):
            yield prefix + name, path.read_bytes()


def _unzipped(path: Path, unused: Sequence[str]) -> Files:
    with ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir() and _is_used(member.filename, unused):
                yield member.filename, archive.read(member)


def _is_used(name: str, unused: Sequence[str]) -> bool:
    return not any(fnmatchcase(name, pattern) for pattern in unused)
