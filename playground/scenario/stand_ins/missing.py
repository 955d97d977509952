"""Templates and libraries that a complete workflow refers to and lacks, where it gets no stand-ins for them.

Argo refuses such a workflow. Each fact has a stub that a fix can add to the text.
"""

import re
import textwrap
from collections.abc import Iterator

from playground.model.location import Location
from playground.model.reading import MissingDefinition
from playground.scenario.file.writing import dump_data
from playground.scenario.repository.index import Definition
from playground.scenario.repository.resolution import Resolution
from playground.scenario.stand_ins.templates import Stubs


def missing_references(resolution: Resolution) -> Iterator[MissingDefinition]:
    graph, stubs = resolution.graph, Stubs(resolution.graph)
    for missing in graph.missing.values():
        holder = graph.libraries.get(missing.library) if missing.library else graph.main
        if holder and (definition := resolution.definition_of(holder)):
            listed = holder.spec.at("templates")
            indent = re.match(" *(?=- )", definition.file.log.line(listed.items[0].line)) if listed.items else None
            stub = textwrap.indent(dump_data([stubs.template(missing)]), indent[0] if indent else "")
            position = _end_of_line(definition, listed.last) if indent else None
            location = resolution.locate(missing.referrer, missing.reference)
            yield MissingDefinition(location, "template", missing.name, stub, position)
    for key, templates in graph.absent_libraries().items():
        stub = f"---\n{dump_data(stubs.library(key, templates))}"
        position = _end_of_line(resolution.main, resolution.main.file.documents[-1].last)
        location = resolution.locate(templates[0].referrer, templates[0].reference)
        yield MissingDefinition(location, key.kind, key.name, stub, position)


def _end_of_line(definition: Definition, number: int) -> Location | None:
    """None if lines added there would fall outside a `>` quotation or a code fence."""
    line = definition.file.log.line(number)
    return None if re.search("^ *>|```", line) else Location(number, len(line) + 1, definition.path)
