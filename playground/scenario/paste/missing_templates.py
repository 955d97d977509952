"""A whole workflow gets no stand-ins. For each template that it misses, it gets an offer to add one to its text."""

import re
import textwrap
from typing import Any

from playground.model.findings import Fix
from playground.scenario.file.writing import dump_data
from playground.scenario.references import Library, Missing, Object, Reach, library_of, stand_in_library
from playground.scenario.remarks import Remarks
from playground.support.words import truncate
from playground.support.yaml.tree import YamlNode


def offer_missing(main: Object, objects: list[Object], last: YamlNode, remarks: Remarks) -> None:
    """`last` is the last document of the text."""
    reach = Reach(main, objects)
    absent: dict[Library, list[Missing]] = {}
    for missing in reach.missing.values():
        if missing.library and missing.library not in reach.libraries:
            absent.setdefault(missing.library, []).append(missing)
        elif not remarks.full:
            listed = (reach.libraries[missing.library] if missing.library else main).spec.at("templates")
            dash = listed.items and re.match(" *(?=- )", remarks.line(listed.items[0].line))
            title = f"Add the template {truncate(missing.name)}"
            fix = _insert(remarks, title, listed.last, dash[0], [reach.stand_in(missing)]) if dash else None
            message = f"The template `{truncate(missing.name)}` is not in the text. "
            message += "Paste it, or add a pod to stand in for it."
            remarks.assume(missing.line, message, fix)
    for library, templates in absent.items():
        if remarks.full:
            return
        kind, name = library[0], truncate(library[1])
        is_entry = library == library_of(main.spec.at("workflowTemplateRef"))
        document = stand_in_library(library, [reach.stand_in(missing) for missing in templates], is_entry)
        message = f"The {kind} `{name}` is not in the text. Paste it after a line of `---`, or add a stand-in for it."
        remarks.assume(templates[0].line, message, _insert(remarks, f"Add the {kind} {name}", last.last, "", document))


def _insert(remarks: Remarks, title: str, after: int, indent: str, data: Any) -> Fix | None:
    """Add list items, or a document, below a line."""
    if re.search("^ *>|```", remarks.line(after)):  # new lines would fall outside the quotation or the fence
        return None
    block = textwrap.indent(dump_data(data), indent) if isinstance(data, list) else f"---\n{dump_data(data)}"
    return remarks.insert(title, after, block)
