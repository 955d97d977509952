"""A memory ladder, which gives each attempt its own size, written as a short `podSpecPatch`."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

from playground.lint.edits import formulas
from playground.lint.edits.changes import Change, FixProposal, Put, Splice
from playground.lint.edits.editor import Editor
from playground.lint.edits.patch_text import PatchText
from playground.model.document import Place
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.support import words
from playground.support.work import Work

_SECTIONS = ("requests", "limits")


def size_text(sizes: Sequence[int]) -> str:
    """The shortest usual text that gives attempt N `sizes[N]` bytes, and every later attempt the last of them.

    Sizes are rounded up to whole Mi. It uses nothing that any release lacks, and no floats, which 3.5 writes badly.
    """
    in_mi = [ceil(size / words.MI) for size in sizes]
    while len(in_mi) > 1 and in_mi[-1] == in_mi[-2]:
        in_mi.pop()
    steps, unit = ([size // 1024 for size in in_mi], "Gi") if all(size % 1024 == 0 for size in in_mi) else (in_mi, "Mi")
    if len(steps) == 1:
        return f"{steps[0]}{unit}"
    if len(steps) == 2:
        formula = f"asInt(retries) == 0 ? {steps[0]} : {steps[1]}"
    elif len(steps) > 4 and len({after - before for before, after in pairwise(steps)}) == 1 and steps[1] > steps[0]:
        formula = f"min({steps[0]} + {steps[1] - steps[0]} * asInt(retries), {steps[-1]})"
    else:
        formula = f"{steps}[min(asInt(retries), {len(steps) - 1})]"
    return f"{{{{={formula}}}}}{unit}"


def patch(sizes: Sequence[int]) -> str:
    """A `podSpecPatch` that sets the request and the limit of `main` to the ladder."""
    lines = (f'    {section}: {{memory: "{size_text(sizes)}"}}\n' for section in _SECTIONS)
    return "containers:\n- name: main\n  resources:\n" + "".join(lines)


def write(submission: Submission, template: Place, sizes: Sequence[int]) -> Work[Scenario | None]:
    """The scenario with the ladder in a template, in whichever file that is. Comments and layout are kept.

    None if the text cannot be edited so. The template's `retryStrategy` is left as it is, and no run is made.
    """
    edited = yield from Editor(submission).apply(FixProposal("Write the ladder", changes(template, sizes) or ()))
    return edited.scenario if edited else None


def changes(template: Place, sizes: Sequence[int]) -> list[Change] | None:
    """The changes that give a template the ladder. The rest of a patch that it has is kept.

    None if that patch cannot be extended, because it is one tag or lists containers and none is `main`.
    """
    place = template.at("podSpecPatch")
    if not (text := place.value):
        return [Put(place, patch(sizes))]
    made: list[Change] = []
    for section in _SECTIONS:
        if (edit := PatchText(text).set_memory(section, size_text(sizes))) is None:
            return None
        made.append(Splice(place, *edit))
        text = formulas.apply(text, [edit])
    return made
