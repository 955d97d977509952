"""Templates and libraries that a complete workflow refers to and its text lacks.

Argo refuses such a workflow, so it gets no stand-ins. Each fact has a stub that a fix can add to the text.
"""

import re
import textwrap

from playground.model.location import Location
from playground.model.reading import MissingReference
from playground.scenario.file.writing import dump_data
from playground.scenario.log import ReadingLog
from playground.scenario.references import (
    CallGraph,
    KubeObject,
    LibraryKey,
    MissingTemplate,
    library_of,
    stand_in_library,
)
from playground.support.yaml.tree import YamlNode


def record_missing(main: KubeObject, objects: list[KubeObject], last_document: YamlNode, log: ReadingLog) -> None:
    graph = CallGraph(main, objects)
    absent: dict[LibraryKey, list[MissingTemplate]] = {}
    for missing in graph.missing.values():
        if missing.library and missing.library not in graph.libraries:
            absent.setdefault(missing.library, []).append(missing)
        elif not log.is_full:
            listed = (graph.libraries[missing.library] if missing.library else main).spec.at("templates")
            indent = re.match(" *(?=- )", log.line(listed.items[0].line)) if listed.items else None
            stub = textwrap.indent(dump_data([graph.stand_in(missing)]), indent[0] if indent else "")
            position = _end_of_line(log, listed.last) if indent else None
            log.add(MissingReference(log.locate(missing.reference), "template", missing.name, stub, position))
    for library, templates in absent.items():
        if log.is_full:
            return
        is_entry = library == library_of(main.spec.at("workflowTemplateRef"))
        document = stand_in_library(library, [graph.stand_in(missing) for missing in templates], is_entry)
        stub, position = f"---\n{dump_data(document)}", _end_of_line(log, last_document.last)
        log.add(MissingReference(log.locate(templates[0].reference), library.kind, library.name, stub, position))


def _end_of_line(log: ReadingLog, number: int) -> Location | None:
    """None if lines added there would fall outside a `>` quotation or a code fence."""
    line = log.line(number)
    return None if re.search("^ *>|```", line) else Location(number, len(line) + 1, log.file)
