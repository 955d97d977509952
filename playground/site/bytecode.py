"""Compiles Python for the browser, which would otherwise spend most of its start-up doing so.

Bytecode must come from Pyodide's Python version: this interpreter if it matches, otherwise Pyodide under Node.
"""

import json
import logging
import subprocess
import sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from playground.site import downloads

# Libraries are compiled without docstrings, which are much of their size.
_COMPILE = """
import pathlib, py_compile
for source in list(pathlib.Path().rglob("*.py")):
    py_compile.compile(
        str(source), f"{source}c", doraise=True, optimize=0 if "playground" in source.parts else 2,
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
"""
_IN_PYODIDE = """
const { loadPyodide } = await import(%s);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/files", ".");
pyodide.FS.chdir("/files");
pyodide.runPython(%s);
"""

_log = logging.getLogger(__name__)


def compile_in_place(folder: Path, pyodide: Path) -> None:
    """Replace each `.py` under `folder` with a `.pyc`, or warn that it cannot be done here."""
    if subprocess.run(_compiler(pyodide), cwd=folder, capture_output=True, check=False).returncode == 0:
        for source in list(folder.rglob("*.py")):
            source.unlink()
    else:
        _log.warning(
            "The site will work, but take nearly three times as long to start as it could. "
            "For a quicker one, run this command on Python 3.14, or with Node 20 or later on PATH."
        )


def _compiler(pyodide: Path) -> list[str]:
    if MAGIC_NUMBER == downloads.MAGIC_NUMBER:
        return [sys.executable, "-I", "-c", _COMPILE]
    script = _IN_PYODIDE % (json.dumps((pyodide / "pyodide.mjs").as_uri()), json.dumps(_COMPILE))
    return [downloads.node(), "--input-type=module", "--eval", script]
