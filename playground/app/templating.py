"""Templates to HTML. Every value is escaped, and these filters are the only ways in which text becomes markup."""

import json
import posixpath
from collections.abc import Callable, MutableMapping
from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from playground.model.location import Location
from playground.support import words

_MAX_MARKDOWN_LENGTH = 20_000
_MAX_MEMOIZED_LENGTH = 1_000


def _link_to_new_tab(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    tokens[index].attrs.update(target="_blank", rel="noopener noreferrer")
    return renderer.renderToken(tokens, index, options, env)


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


# An image would be a request to somebody else's server.
_markdown = _SafeMarkdown("commonmark", {"html": False}).disable("image")
_markdown.add_render_rule("link_open", _link_to_new_tab)


@lru_cache(maxsize=64)
def _render_markdown(text: str) -> Markup:
    return Markup(_markdown.render(text))


def markdown(text: str) -> Markup:
    """Untrusted Markdown as HTML, with no raw HTML and no images."""
    return _render_markdown(text if len(text) <= _MAX_MARKDOWN_LENGTH else text[:_MAX_MARKDOWN_LENGTH] + "…")


def memoize(function: Callable[..., Markup]) -> Callable[..., Markup]:
    """Cache a macro or filter whose output depends only on its arguments. Long arguments bypass the cache."""
    cached = lru_cache(maxsize=512, typed=True)(function)

    def wrapper(*parts: Any, **named: Any) -> Markup:
        return (cached if len(str((parts, named))) < _MAX_MEMOIZED_LENGTH else function)(*parts, **named)

    return wrapper


@memoize
def prose(sentence: str) -> Markup:
    """One of our own sentences, in which backticks mark code."""
    return Markup().join(Markup("<code>%s</code>") % text if code else text for text, code in words.spans(sentence))


def act(action: str, /, **args: Any) -> Markup:
    """The attribute that makes an element call `on_ACTION(**args)` on its view. A field adds its `value`."""
    return data("action", [action, args])


def go_to(location: Location) -> Markup:
    """The attribute that makes an element show a line in the editor, in the file that it is in."""
    return act("go_to_line", line=location.line, **({"file": location.file} if location.file else {}))


def where(location: Location) -> str:
    """`line 12` in the manifest, and `line 12 of library.yaml` in another file."""
    name = location.file and words.shorten(posixpath.basename(location.file), 40)
    return f"line {location.line} of {name}" if name else f"line {location.line}"


def file_label(path: str) -> str:
    """A path with its name first, since a narrow field cuts off the end."""
    folder, name = posixpath.split(path)
    return f"{name} · {folder}" if folder else name


def data(name: str, value: Any) -> Markup:
    """A `data-` attribute that holds JSON, as static/js/actions.js reads it."""
    return Markup(f'data-{name}="{escape(json.dumps(value))}"')


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A plain dict. Jinja's default ChainMap is slow to copy, and every render and import copies it."""
        return {**self.globals, **(d or {})}


_environment = _Environment(
    loader=PackageLoader("playground.app"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(act=act, data=data, go_to=go_to)
_environment.filters.update(
    markdown=markdown,
    prose=prose,
    where=where,
    capitalized=lambda text: text[:1].upper() + text[1:],
    file_label=file_label,
    memoize=memoize,
    plain=words.plain,
    memory=words.memory,
    duration=words.duration,
    outcome=words.outcome,
    counted=words.count,
    shorten=words.shorten,
)


def compile_all() -> None:
    for name in _environment.list_templates():
        _environment.get_template(name)


def render(template: str, /, **context: Any) -> Markup:
    return Markup(_environment.get_template(template).render(context))
