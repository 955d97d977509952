"""Carrying failure rules over to another version of a manifest, in which templates or steps have other names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.model.scenario import FailureRule
from playground.model.submission import Submission
from playground.scenario.outline import TemplateOutline, outline


class CarriedOver(NamedTuple):
    failures: tuple[FailureRule, ...]  # in their order, with the other version's names
    renamed: dict[str, str]  # the names that were replaced in them, each with its new one


def carry_over(failures: Sequence[FailureRule], old: Submission, new: Submission) -> CarriedOver:
    """A name is replaced only if `new` lacks it, and has just one new name that can have taken its place."""
    pairs = _pairs(outline(old).templates, outline(new).templates)
    templates: dict[str, str] = {}
    steps: dict[str, str] = {}
    kept_steps = {step for template in outline(new).templates for step in template.steps}
    for before, after in pairs:
        if before.name != after.name:
            templates |= {before.name: after.name, _bare(before.name): _bare(after.name)}
        gone, added = set(before.steps) - kept_steps, set(after.steps) - set(before.steps)
        if len(gone) == len(added) == 1:
            steps[gone.pop()] = added.pop()

    renamed: dict[str, str] = {}

    def rename(name: str, names: dict[str, str]) -> str:
        if names.get(name, name) != name:
            renamed[name] = names[name]
        return names.get(name, name)

    rules = tuple(
        replace(
            rule,
            template=rule.template and rename(rule.template, templates),
            step=rule.step and rename(rule.step, steps),
            site=rule.site and re.sub(r"(?<=\.)[\w-]+", lambda match: rename(match[0], steps), rule.site),
        )
        for rule in failures
    )
    return CarriedOver(rules, renamed)


def _pairs(
    old: Sequence[TemplateOutline], new: Sequence[TemplateOutline]
) -> list[tuple[TemplateOutline, TemplateOutline]]:
    """Each named template with its counterpart: by name, else by a step that calls both, else by being the only one."""
    gone, added = ({one.name: one for one in templates if one.name} for templates in (old, new))
    pairs = [(gone.pop(name), added.pop(name)) for name in list(gone) if name in added]
    for is_alike in (_share_a_step, _have_one_type):
        for before in list(gone.values()):
            matches = [after for after in added.values() if is_alike(before, after)]
            if len(matches) == 1 and sum(is_alike(other, matches[0]) for other in gone.values()) == 1:
                pairs.append((gone.pop(before.name), added.pop(matches[0].name)))
    return pairs


def _share_a_step(one: TemplateOutline, other: TemplateOutline) -> bool:
    return _have_one_type(one, other) and not set(one.steps).isdisjoint(other.steps)


def _have_one_type(one: TemplateOutline, other: TemplateOutline) -> bool:
    """Whether both call other templates, or neither does."""
    return (one.type.lower() in ("steps", "dag")) == (other.type.lower() in ("steps", "dag"))


def _bare(name: str) -> str:
    return name.rpartition("/")[2]
