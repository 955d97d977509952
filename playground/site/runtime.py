"""Writes what static/site/worker.js loads: Pyodide, its standard library, RE2 and our packages."""

import gzip
import shutil
import tarfile
from collections.abc import Container
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from playground.site import bytecode, contents, downloads

_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
_RE2JS_FILES = {"build/index.js": "re2js.js", "LICENSE": "re2js.LICENSE.txt"}


def write(folder: Path) -> int:
    """Write the runtime folder, and return the number of bytes to download, for the progress bar."""
    tarball, wheel = downloads.pyodide(), downloads.numpy()
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        pyodide, python = Path(scratch, "pyodide"), Path(scratch, "python")
        _save(_untarred(tarball, _PYODIDE_FILES), pyodide)
        _save(contents.standard_library(pyodide / "python_stdlib.zip"), python / "stdlib")
        _save(chain(contents.libraries(), contents.numpy(wheel), contents.own_package()), python / "packages")
        bytecode.compile_in_place(python, pyodide)
        _zip(python / "stdlib", folder / "python_stdlib.zip")
        _write_packed(folder / "packages.tar", _tar(python / "packages"))
        _write_packed(folder / "pyodide.asm.wasm", (pyodide / "pyodide.asm.wasm").read_bytes())
        # Some hosts do not know that .mjs is JavaScript.
        shutil.copy(pyodide / "pyodide.mjs", folder / "pyodide.js")
        shutil.copy(pyodide / "pyodide.asm.mjs", folder / "pyodide.asm.js")
        shutil.copy(pyodide / "pyodide-lock.json", folder)
    _save(((_RE2JS_FILES[name], content) for name, content in _untarred(downloads.re2js(), _RE2JS_FILES)), folder)
    return sum(file.stat().st_size for file in folder.iterdir() if file.suffix not in (".js", ".txt"))


def _untarred(tarball: Path, names: Container[str]) -> contents.Files:
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            if name in names and (file := archive.extractfile(member)):
                yield name, file.read()


def _save(files: contents.Files, folder: Path) -> None:
    for name, content in files:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _write_packed(path: Path, content: bytes) -> None:
    """Write a gzip file named `.packed`: some hosts do not compress, and others make browsers unpack a `.gz`."""
    path.with_name(f"{path.name}.packed").write_bytes(gzip.compress(content, compresslevel=6, mtime=0))


# Neither archive holds a date, so that an export changes only when what is in it does.


def _zip(folder: Path, target: Path) -> None:
    with ZipFile(target, "w") as archive:
        for name, content in contents.of_folder(folder):
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)


def _tar(folder: Path) -> bytes:
    buffer = BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in contents.of_folder(folder):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return buffer.getvalue()
