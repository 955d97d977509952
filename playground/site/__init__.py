"""The page as a static site, on which Python runs in the visitor's browser.

index.html    the page, with the opening scenario's run pre-rendered
embed.html    the compact page for an iframe
assets/       static/, of which static/site/ starts Python and replaces the websocket
docs/         the manual
vendor/       the JavaScript of Bokeh and Panel
runtime/      Pyodide, the Python that it runs, and RE2
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playground.app import manual
from playground.app.resources import DOCS, STATIC
from playground.site import index_page, runtime

# Marks a folder as an earlier export, which may be replaced.
_MARKER_FILE = "retry-playground-site.txt"
_MARKER_TEXT = """This site was written by `retry-playground export`, which replaces it as long as this file is here.

runtime/ holds Pyodide (https://pyodide.org/), Python's standard library, re2js and Python packages, with their
licences (packages.tar.packed is a .tar.gz). vendor/ holds the scripts of Bokeh, Panel and es-module-shims, and
assets/vendor/ those of CodeMirror and idiomorph, with their licences.
"""


def export(directory: Path) -> None:
    """Write the site to a folder, which is untouched until the build has succeeded.

    Raises OSError with a message for the user.
    """
    if directory.exists() and not (directory / _MARKER_FILE).exists() and any(_visible(directory)):
        raise OSError(f"{directory} holds files that are not from an earlier export. Name a new or an empty folder.")
    with TemporaryDirectory() as scratch:
        site = Path(scratch)
        _build(site)
        directory.mkdir(parents=True, exist_ok=True)
        for part in sorted(site.iterdir(), key=lambda part: part.name != _MARKER_FILE):
            if part.is_dir() and (directory / part.name).exists():
                shutil.rmtree(directory / part.name)
            shutil.move(part, directory / part.name)


def _visible(directory: Path) -> list[Path]:
    """The entries other than dotfiles, so that a fresh clone with only `.git` counts as empty."""
    return [path for path in directory.iterdir() if not path.name.startswith(".")]


def _build(site: Path) -> None:
    download_size = runtime.write(site / "runtime")
    index_page.write(site, download_size)
    shutil.copytree(STATIC, site / "assets")
    shutil.copytree(DOCS, site / "docs", ignore=shutil.ignore_patterns("*.md"))
    for name in manual.pages():
        (site / "docs" / f"{name}.html").write_text(manual.render_page(name), encoding="utf-8")
    (site / _MARKER_FILE).write_text(_MARKER_TEXT, encoding="utf-8")
