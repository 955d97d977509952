"""The invisible component that carries actions from the browser to Python, and updates back."""

from playground.app.panel_compat import MessageComponent


class Bridge(MessageComponent):
    """Hands its model to static/js/page.js, which sends and receives the messages."""

    _esm = """
    export function render({ model, view }) {
      dispatchEvent(new CustomEvent("playground:connect", { detail: { model, view } }));
    }
    """
