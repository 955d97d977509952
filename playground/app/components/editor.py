"""The manifest editor, a CodeMirror 6 component. Its browser side is static/js/editor/."""

from playground.app.panel_compat import MessageComponent
from playground.app.resources import STATIC

_STYLESHEET = (STATIC / "editor.css").read_text(encoding="utf-8")


class ManifestEditor(MessageComponent):
    """Hands its element and model to static/js/editor/editor.js.

    The text is not a parameter: it belongs to the browser, and its edits travel with the visitor's other actions,
    so that they stay in order.
    """

    _esm = """
    export function render({ model, el }) {
      dispatchEvent(new CustomEvent("playground:editor", { detail: { model, el } }));
    }
    """

    def __init__(self) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0, stylesheets=[_STYLESHEET])  # type: ignore[no-untyped-call]
