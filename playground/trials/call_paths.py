"""Call paths: the chain of templates from a workflow's entrypoint, or one of its hooks, down to one pod template."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playground.argo import templates, workflow
from playground.argo.templates import LEAF_TYPES, Library, TemplateScope, template_type
from playground.explain import nodes
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.result import Node, Result
from playground.model.submission import Submission


class Link(NamedTuple):
    """One template of a call path."""

    template: Place
    call: Place | None = None  # the step, task or hook that calls it; None for the entrypoint
    is_hook: bool = False
    inputs: Mapping[str, str] | None = None  # as a run gave them

    @property
    def call_data(self) -> Json:
        """The call's fields. An `onExit` is only the name of a template."""
        value = self.call.value if self.call else None
        return {"template": value} if isinstance(value, str) else value or {}


CallPath = tuple[Link, ...]
"""Outermost first."""


def of_pod(result: Result, pod: Node) -> CallPath:
    """The path by which a run reached a pod."""
    links = []
    hook_owner = None
    for node in (pod, *nodes.ancestors(result, pod)):
        if node.name == hook_owner:  # a hook is drawn under its step, but belongs to the template around that
            continue
        call = nodes.call_of(result, node)
        if node.place and (node is pod or node.type in nodes.PARENT_TYPES):
            links.append(
                Link(node.place, call.call_place if call.parent or call.is_hook else None, call.is_hook, call.inputs)
            )
        if call.is_hook:
            hook_owner = call.parent
    return tuple(reversed(links))


def as_written(submission: Submission) -> Iterator[CallPath]:
    """The shortest path to each pod template, whatever the conditions. One that nothing calls is a path of its own."""
    try:
        submitted = workflow.submit(submission)
    except ArgoError:
        return
    library, seen = Library(submitted), set[Place]()
    roots = [submitted.place("entrypoint"), submitted.place("onExit")]
    roots += (submitted.place("hooks", name) for name in submitted.spec.get("hooks", ()))
    yield from _below(library, [((), library.root, place, place is not roots[0]) for place in roots], seen)
    for template in [] if submission.scenario.entrypoint else list(library.root.templates.values()):
        if template.place not in seen:
            yield from _below(library, [((), library.root, template.place.at("name"), True)], seen)


def _below(
    library: Library, pending: list[tuple[CallPath, TemplateScope, Place, bool]], seen: set[Place]
) -> Iterator[CallPath]:
    for above, scope, call, is_hook in pending:
        link = Link(call, call, is_hook)
        try:
            template = library.find(scope, link.call_data, call)
        except ArgoError:  # there is no such call, or a tag decides what it calls
            continue
        if template.place in seen:
            continue
        seen.add(template.place)
        path = (*above, link._replace(template=template.place, call=call if above or is_hook else None))
        if template_type(template.data) in LEAF_TYPES:
            yield path
        for data, place in templates.calls(template.data, template.place):
            hooks = (place.at("onExit"), *(place.at("hooks", name) for name in data.get("hooks", ())))
            pending += [(path, template.scope, one, one is not place) for one in (place, *hooks) if one.value]
