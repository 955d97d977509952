"""Writes index.html and embed.html, and copies the scripts and styles that a Panel server would provide."""

import asyncio
import shutil
from pathlib import Path
from types import SimpleNamespace

import bokeh
import panel
from bokeh.document import Document
from jinja2 import DictLoader, Environment
from markupsafe import Markup
from panel.io.resources import JS_VERSION

from playground.app import lessons
from playground.app.components.plot import MemoryPlot
from playground.app.page import frame_source
from playground.app.renderer import Renderer
from playground.app.state.jobs import JobContext
from playground.app.views.session import EMBED_PAGE
from playground.model.document import Json
from playground.scenario.file import links

_BOKEH = Path(bokeh.__file__).parent / "server" / "static" / "js"
_PANEL = Path(panel.__file__).parent / "dist"

# In the order in which they must run.
_SCRIPTS = (
    (_BOKEH, "bokeh.min.js"),
    (_PANEL, "bundled/reactiveesm/*/dist/es-module-shims.min.js"),
    (_BOKEH, "bokeh-widgets.min.js"),
    (_BOKEH, "bokeh-tables.min.js"),
    (_PANEL, "panel.min.js"),
)
_STYLES = ("css/loading.css", "css/listpanel.css", "bundled/theme/default.css", "bundled/theme/native.css")

# Placeholders for the Bokeh roots, which a server would embed in the page template.
_MACROS = '{% macro embed(name) %}<div data-root="{{ name }}"></div>{% endmacro %}'
_LOADER = Path(__file__).with_name("loader.html")


def write(site: Path, download_size: int) -> None:
    scripts = [next(folder.glob(pattern)) for folder, pattern in _SCRIPTS]
    for script in scripts:
        _copy(script, site / "vendor" / script.name)
    for style in _STYLES:  # where Panel looks for them, given the PANEL_CDN_ROOT that worker.js sets
        _copy(_PANEL / style, site / "vendor" / JS_VERSION / "dist" / style)

    environment = Environment(loader=DictLoader({"macros": _MACROS}), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {}  # Bokeh defines a model where it first names it, so keep the order

    def write_page(name: str, frame: str, preview: Json | None) -> None:
        loader = environment.from_string(_LOADER.read_text(encoding="utf-8")).render(
            scripts=[script.name for script in scripts],
            download_size=download_size,
            preview=preview,
            example_link=links.encode(lessons.opening(), base=""),
        )
        page = environment.from_string(frame_source(frame)).render(
            macros="macros",
            roots=SimpleNamespace(editor="editor", plot="plot", bridge="bridge"),
            plot_script=Markup(loader),
        )
        (site / name).write_text(page, encoding="utf-8")

    write_page("index.html", "page.html", asyncio.run(_preview()))
    write_page(EMBED_PAGE, "embed.html", None)


async def _preview() -> Json:
    """The rendered state of a first visit with its run and findings, shown while Python loads."""
    renderer = Renderer(JobContext(notify=lambda: None))
    renderer.handle("session", "start", {"link": "", "own": None, "latest": None})
    while renderer.store.busy or renderer.store.findings.running:
        await asyncio.sleep(0.01)
    update = renderer.update()
    assert update
    plot = MemoryPlot(on_select=lambda _: None)
    plot.show(renderer.plot_data)
    document = Document()
    document.add_root(plot.figure)
    drawing = document.to_json(deferred=False)
    return {"regions": update["regions"], "manifest": renderer.store.scenario.manifest, "plot": drawing}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
