"""The manifest editor, a CodeMirror 6 component. Its browser side is static/js/editor/."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from playground.app.panel_compat import MessageComponent
from playground.app.resources import STATIC

_STYLESHEET = (STATIC / "editor.css").read_text(encoding="utf-8")


class ManifestEditor(MessageComponent):
    """Hands its element and model to static/js/editor/editor.js, and answers its requests for completion and hover.

    The text is not a parameter: it belongs to the browser, and its edits travel with the visitor's other actions,
    so that they stay in order. A request changes nothing, so it is answered at once, without rendering the page.
    """

    _esm = """
    export function render({ model, el }) {
      dispatchEvent(new CustomEvent("playground:editor", { detail: { model, el } }));
    }
    """

    def __init__(self, methods: Mapping[str, Callable[..., object]]) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0, stylesheets=[_STYLESHEET])  # type: ignore[no-untyped-call]
        self._methods = methods
        self.on_msg(self._answer)

    def _answer(self, event: Any) -> None:
        request = json.loads(event.data)
        result = self._methods[request["method"]](**request["args"])
        self.send(json.dumps({"id": request["id"], "result": result}))
