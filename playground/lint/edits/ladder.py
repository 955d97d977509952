"""A memory ladder, which gives each attempt its own size, written as a short `podSpecPatch`."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

from playground.lint.edits import formulas
from playground.lint.edits.changes import Change, Put, Splice
from playground.lint.edits.patch_text import PatchText
from playground.model.document import Place
from playground.support import words

_SECTIONS = ("requests", "limits")


def in_one_unit(sizes: Sequence[int]) -> tuple[list[int], str]:
    """The sizes as whole Gi or else Mi, without the repeats of the last."""
    in_mi = [ceil(size / words.MI) for size in sizes]
    while len(in_mi) > 1 and in_mi[-1] == in_mi[-2]:
        in_mi.pop()
    return ([size // 1024 for size in in_mi], "Gi") if all(size % 1024 == 0 for size in in_mi) else (in_mi, "Mi")


def size_text(sizes: Sequence[int]) -> str:
    """The shortest usual text that gives attempt N `sizes[N]` bytes, and every later attempt the last of them.

    Sizes are rounded up to whole Mi. It uses nothing that any release lacks, and no floats, which 3.5 writes badly.
    """
    steps, unit = in_one_unit(sizes)
    if len(steps) == 1:
        return f"{steps[0]}{unit}"
    if len(steps) == 2:
        formula = f"asInt(retries) == 0 ? {steps[0]} : {steps[1]}"
    elif len(steps) > 4 and len({after - before for before, after in pairwise(steps)}) == 1 and steps[1] > steps[0]:
        formula = f"min({steps[0]} + {steps[1] - steps[0]} * asInt(retries), {steps[-1]})"
    else:
        formula = f"{steps}[min(asInt(retries), {len(steps) - 1})]"
    return f"{{{{={formula}}}}}{unit}"


def changes(template: Place, size: str, inherited: str = "") -> list[Change] | None:
    """The changes that make `size`, such as a `size_text`, the memory request and limit of a template's `main`.

    The rest of its patch is kept, or else of the one that it has `inherited`. None if that patch cannot be extended,
    because it is one tag or lists containers and none is `main`.
    """
    place = template.at("podSpecPatch")
    if not (text := place.value or inherited):
        lines = (f'    {section}: {{memory: "{size}"}}\n' for section in _SECTIONS)
        return [Put(place, "containers:\n- name: main\n  resources:\n" + "".join(lines))]
    made: list[Change] = []
    for section in _SECTIONS:
        if (edit := PatchText(text).set_memory(section, size)) is None:
            return None
        made.append(Splice(place, *edit))
        text = formulas.apply(text, [edit])
    return made if place.value else [Put(place, text)]
