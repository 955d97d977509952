"""The pages of docs/ as HTML, in the look of the playground."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from playground.app import lessons
from playground.app.resources import DOCS
from playground.app.templating import render
from playground.scenario.file import links

_markdown = MarkdownIt("commonmark").enable("table")


class Entry(NamedTuple):
    section: str
    title: str
    name: str


def contents() -> list[Entry]:
    """The pages in the order of docs/index.md, where each starts a list item under its section's heading."""
    _, *sections = (DOCS / "index.md").read_text(encoding="utf-8").split("\n## ")
    return [
        Entry(section.partition("\n")[0], title, name)
        for section in sections
        for title, name in re.findall(r"^- \[(.+?)\]\(([\w-]+)\.md\)", section, re.MULTILINE)
    ]


def pages() -> list[str]:
    """Their names. Each is served as `docs/NAME.html`, beside the pictures of docs/."""
    return sorted(file.stem for file in DOCS.glob("*.md"))


def render_page(name: str) -> str:
    tokens = _markdown.parse((DOCS / f"{name}.md").read_text(encoding="utf-8"))
    headings = [
        (token, tokens[index + 1].content) for index, token in enumerate(tokens) if token.type == "heading_open"
    ]
    for token, text in headings:
        token.attrs["id"] = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
    for token in tokens:
        for child in token.children or ():
            if child.type == "link_open":
                _redirect(child)
    body = Markup(_markdown.renderer.render(tokens, _markdown.options, {}))
    title = headings[0][1] if headings else name
    return str(render("manual.html", name=name, title=title, contents=contents(), body=body))


def _redirect(link: Token) -> None:
    """A link to another page of the manual leads to its HTML, and one to a lesson opens it in the playground."""
    href = str(link.attrs["href"])
    if lesson := re.fullmatch(r"\.\./examples/\d+-([\w-]+)\.yaml", href):
        link.attrs["href"] = links.encode(lessons.lesson(lesson[1]), "../")
    elif href.startswith("../"):
        del link.attrs["href"]  # the rest of the repository is not served
    else:
        link.attrs["href"] = re.sub(r"^([\w-]+)\.md\b", r"\1.html", href)
