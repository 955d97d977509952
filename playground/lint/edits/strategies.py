"""Remedies in a `retryStrategy`, or in where it stands."""

import re
from collections.abc import Iterator, Sequence

from playground.argo.templates import template_type
from playground.lint.edits import candidates as drafts
from playground.lint.edits.changes import FixProposal, Put, Remove, Rename, Splice
from playground.model.document import Json, Place
from playground.model.errors import ScenarioError
from playground.model.releases import Release
from playground.model.submission import Submission
from playground.scenario.outline import calls_in, each, spec_of
from playground.support.yaml import tree as yaml_text

_LIMIT = "3"


def add_limit(strategy: Place) -> Iterator[FixProposal]:
    yield FixProposal(f"Add limit: {_LIMIT}", [Put(strategy.at("limit"), _LIMIT)])


def retry_always(place: Place) -> Iterator[FixProposal]:
    """`place` is the policy, or the strategy where it sets none."""
    title = "Use retryPolicy: Always"
    if isinstance(place.value, str):
        yield FixProposal(title, [Splice(place, 0, len(place.value), "Always")])
    else:
        yield FixProposal(title, [Put(place.at("retryPolicy"), "Always")])


def cap_each_wait(max_duration: Place, backoff: Json, release: Release) -> Iterator[FixProposal]:
    if release.honours_backoff_cap and "cap" not in backoff:
        yield FixProposal("Change maxDuration to cap", [Rename(max_duration, "cap")])
    else:
        yield FixProposal("Remove maxDuration", [Remove(max_duration)])


def in_hours(place: Place) -> Iterator[FixProposal]:
    """Go's durations have no days."""
    if days := re.fullmatch(r"(\d{1,6})d", str(place.value)):
        hours = f"{int(days[1]) * 24}h"
        yield FixProposal(f"Write {hours}", [Splice(place, *days.span(), hours)])


def drop_fail_fast(place: Place | None) -> Iterator[FixProposal]:
    if place:
        yield FixProposal("Remove failFast", [Remove(place)])


def spare_wrappers(submission: Submission) -> Iterator[FixProposal]:
    """A strategy of its own keeps a default from repeating a steps or DAG template."""
    named = list(_templates(submission))
    inline = [call.at("inline") for template in named for call in calls_in(template) if "inline" in call.value]
    wrappers = [one for one in (*named, *inline) if template_type(one.value) in ("steps", "dag")]
    changes = [Put(one.at("retryStrategy"), {"limit": "0"}) for one in wrappers if "retryStrategy" not in one.value]
    yield FixProposal("Set limit: 0 on the steps and DAG templates", changes)


def copy_to(strategy: Place, templates: Sequence[Place]) -> Iterator[FixProposal]:
    changes = [Put(template.at("retryStrategy"), strategy.value) for template in templates]
    yield FixProposal("Copy the strategy to the templates", changes)


def move_to_template(submission: Submission, line: int) -> Iterator[FixProposal]:
    """The strategy on that line belongs to a step or task. The decoder dropped it, so it is read from the text."""
    calls = (call for template in _templates(submission) for call in calls_in(template))
    on_line = [call for call in calls if call.span and call.span.first <= line <= call.span.last]
    if len(on_line) != 1 or (template := _callee(submission, on_line[0])) is None or "retryStrategy" in template.value:
        return
    for lines in drafts.field_texts(submission.scenario.manifest, "retryStrategy", line):
        try:
            fields = yaml_text.parse_value("\n".join(lines))
        except ScenarioError:
            continue
        if isinstance(fields, dict) and isinstance(strategy := fields.get("retryStrategy"), dict):
            put = Put(template.at("retryStrategy"), strategy, lines)
            yield FixProposal("Move the strategy to the template", [Remove(on_line[0].at("retryStrategy")), put])


def _templates(submission: Submission) -> Iterator[Place]:
    return (template for document in submission.documents for template in each(spec_of(document).at("templates")))


def _callee(submission: Submission, call: Place) -> Place | None:
    reference = call.value.get("templateRef", {})
    name = reference.get("template") or call.value.get("template")
    for template in _templates(submission):
        is_there = template.document.name == reference.get("name") if reference else template.document is call.document
        if is_there and template.value.get("name") == name:
            return template
    return None
