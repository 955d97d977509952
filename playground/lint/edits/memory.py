"""The edits of a `podSpecPatch` that the fixes for memory findings are made of."""

import re
from collections.abc import Iterable
from decimal import ROUND_DOWN, Decimal

from playground.argo import tags
from playground.cluster import quantity
from playground.lint.edits import formulas
from playground.lint.edits.changes import Splice
from playground.lint.edits.formulas import Formula, Variables
from playground.lint.edits.patch_text import PatchText
from playground.model.document import Place
from playground.model.releases import Release
from playground.support import words
from playground.trials import inspection
from playground.trials.inspection import Edit

_UNIT = r"(?P<unit>[KMGT]i|[kMGT]|)"
_TAG_AND_UNIT = re.compile(r"\{\{(?P<is_expression>=?)\s*(?P<source>(?:(?!\}\}).)*?)\s*\}\}" + _UNIT, re.DOTALL)
_QUANTITY = re.compile(r"\d{1,15}(?:\.\d{1,9})?" + _UNIT)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def splices(place: Place, edits: Iterable[Edit]) -> list[Splice]:
    """Edits of a field's string as changes. The last is made first, so that none moves another."""
    return [Splice(place, *edit) for edit in sorted(edits, reverse=True)]


def key_on_retries(text: str, first: Variables, after_oom: Variables, release: Release, *, shorten: bool) -> list[Edit]:
    """Edits that make the memory formulas in a field follow `retries`. See `Formula.keyed_on_retries`.

    In a patch that names its memory fields, only those change. In any other text, every tag does.
    """
    patch = PatchText(text)
    sizes = [size for section in ("requests", "limits") if (size := patch.memory(section))]
    edits = []
    for start, end in [size[:2] for size in sizes] or [(0, len(text))]:
        for tag in dict.fromkeys(tags.find(text[start:end])):
            own = Formula(inspection.source_of(tag), release).keyed_on_retries(first, after_oom, shorten=shorten)
            for found in re.compile(re.escape(tag)).finditer(text, start, end):
                at = found.start() + len("{{=")
                edits += [Edit(at + one.start, at + one.end, one.new) for one in own]
    return edits


def raise_limit(text: str, first: Variables, request: int, limit: int, release: Release) -> Edit | None:
    """The edit that makes a patch's limit grow by as much as its request. The first attempt keeps its limit.

    `request` and `limit` are the bytes that the first attempt of one call has.
    """
    patch = PatchText(text)
    if (requested := patch.memory("requests")) is None:
        return None
    written = patch.memory("limits")
    size = _growing_limit(requested.text, written.text if written else str(limit), first, limit - request, release)
    size = size or (requested.text if limit == request else None)
    return patch.set_memory("limits", size) if size else None


def cap_request(text: str, most: int) -> list[Edit]:
    """Edits that keep a patch's request at or below `most` bytes. A limit that is the same formula follows it."""
    patch = PatchText(text)
    sizes = [size for section in ("requests", "limits") if (size := patch.memory(section))]
    if not sizes or (found := _TAG_AND_UNIT.fullmatch(sizes[0].text)) is None or not found["is_expression"]:
        return []
    if not (unit := found["unit"]):
        return []
    bound = Decimal(_in_unit(most, unit)).quantize(Decimal("0.01"), ROUND_DOWN).normalize()
    capped = f"{{{{=min({found['source']}, {bound:f})}}}}{unit}"
    return [Edit(size.start, size.end, capped) for size in sizes if size.text == sizes[0].text]


def _growing_limit(request: str, limit: str, first: Variables, gap: int, release: Release) -> str | None:
    """The text of a limit that is the fixed `limit` plus the growth of `request` since the first attempt."""
    if (found := _TAG_AND_UNIT.fullmatch(request)) is None or not found["is_expression"]:
        return None
    formula, unit = Formula(found["source"], release), found["unit"]
    if not unit and (sizes := [one for one in formula.string_literals() if _has_unit(one.new)]):
        larger = (one._replace(new=_exact(quantity.parse(one.new).value + gap)) for one in sizes)
        return "{{=" + formulas.apply(formula.source, larger) + "}}"

    fixed, start = _as_number(limit, unit, release), formula.on_first_attempt(first)
    if fixed is None or start is None:
        return None
    if _NUMBER.fullmatch(fixed) and _NUMBER.fullmatch(start):
        extra = Decimal(fixed) - Decimal(start)
        return f"{{{{={formula.as_operand()} + {extra.normalize():f}}}}}{unit}" if extra else request
    if fixed == start or (not gap and not _NUMBER.fullmatch(fixed)):
        return request
    subtracted = Formula(start, release).as_operand(of_product=True)
    return f"{{{{={formula.as_operand()} - {subtracted} + {fixed}}}}}{unit}"


def _as_number(size: str, unit: str, release: Release) -> str | None:
    """A size as an expression that counts in `unit`: a constant, or a tag that is followed by the same unit."""
    if _QUANTITY.fullmatch(size):
        return _in_unit(quantity.parse(size).value, unit)
    if (found := _TAG_AND_UNIT.fullmatch(size)) is None or not unit or found["unit"] != unit:
        return None
    if found["is_expression"]:
        return Formula(found["source"], release).as_operand()
    scope, _, name = found["source"].rpartition(".")
    return f"asFloat({scope}.{name})" if name.isidentifier() else f"asFloat({scope}['{name}'])"


def _has_unit(text: str) -> bool:
    return bool((found := _QUANTITY.fullmatch(text)) and found["unit"])


def _in_unit(size: int, unit: str) -> str:
    return f"{(Decimal(size) / quantity.parse(f'1{unit}').value).normalize():f}"


def _exact(size: int) -> str:
    """A quantity of just so many bytes."""
    short = words.memory(size)
    return short if _QUANTITY.fullmatch(short) and quantity.parse(short).value == size else str(size)
