"""Remedies in a `podSpecPatch`. It is text with tags in it, and is YAML or JSON only once they are replaced."""

import re
from collections.abc import Iterator, Sequence

from playground.argo import tags
from playground.argo.pod import patch as pod_patch
from playground.cluster import quantity
from playground.lint.edits.changes import FixProposal, Splice
from playground.lint.edits.expressions import last_first
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.records import PatchUse, TagUse
from playground.support import words

_MEMORY = r"""["']?\s*:[^{}]*?\{?[^{}]*?\bmemory["']?\s*:\s*(?P<quote>["']?)(?P<size>[\w.]+)"""
_SECTION = r"""(?P<key>(?P<mark>["']?)\b{}(?P=mark)\s*:)\s*(?P<brace>\{{)?"""
_FORMULA = re.compile(r"\{\{=\s*(.*?)\s*\}\}([KMGT]i?|)", re.DOTALL)
_NUMBER_AND_UNIT = re.compile(r"(\d{1,18})([KMGT]i?|)")
_BYTES_SUFFIX = re.compile(r"(?<=[\d}])(?:[KMGT]i?B|[kmgt]i?[bB]|[kmgt]i)\b")


def repair(place: Place, uses: Sequence[PatchUse]) -> Iterator[FixProposal]:
    written = str(place.value)
    for use in uses:
        try:
            names = [container.get("name") for container in pod_patch.read(use.text).get("containers", ())]
        except ArgoError:
            continue
        strangers = [name for name in names if name and name not in ("main", "wait")]
        if len(strangers) == 1 and "main" not in names:
            found = re.search(rf"""\bname["']?\s*:\s*["']?({re.escape(strangers[0])})(?![\w-])""", written)
            if found:
                yield FixProposal("Name the container main", [Splice(place, *found.span(1), "main")])
    units = _BYTES_SUFFIX.finditer(written)
    yield from last_first(
        "Use Kubernetes' units", (Splice(place, *one.span(), f"{one[0][0].upper()}i") for one in units)
    )


def raise_limit(place: Place | None, request: int, limit: int) -> Iterator[FixProposal]:
    """The limit follows the request, with as much room above it as the first attempt has."""
    if place is None or not isinstance(written := place.value, str):
        return
    masked = written
    for tag in tags.find(written):
        masked = masked.replace(tag, "x" * len(tag))
    asked = re.search(f"requests{_MEMORY}", masked)
    size = asked and _with_room(written[slice(*asked.span("size"))], limit - request)
    if not asked or not size:
        return

    quote = asked["quote"]
    limits, requests = (re.search(_SECTION.format(key), masked) for key in ("limits", "requests"))
    section = limits or requests
    if section is None:
        return
    mark, held = section["mark"], re.search(f"limits{_MEMORY}", masked)
    field = f"{mark}memory{mark}: {quote}{size}{quote}"
    margin = " " * (section.start() - masked.rfind("\n", 0, section.start()) - 1)
    if held and held.start("size") != asked.start("size"):
        splice = Splice(place, *held.span("size"), size)
    elif limits and limits["brace"]:
        splice = Splice(place, *limits.span("brace"), f"{{{field}, ")
    elif limits:
        inner = " " * (limits.end() - masked.rfind("\n", 0, limits.end()) - 1)
        splice = Splice(place, *limits.span("key"), f"{limits['key']}\n{inner}{field}")
    elif masked[: section.start()].rstrip().endswith(("{", ",")):
        splice = Splice(place, *section.span("key"), f"{mark}limits{mark}: {{{field}}}, {section['key']}")
    else:
        splice = Splice(place, *section.span("key"), f"limits:\n{margin}  {field}\n{margin}{section['key']}")
    yield FixProposal("Raise the limit with the request", [splice])


def _with_room(size: str, room: int) -> str | None:
    if not room:
        return size
    if (formula := _FORMULA.fullmatch(size)) is None or "}}" in formula[1]:
        return None
    unit = quantity.parse(f"1{formula[2].replace('K', 'k').replace('ki', 'Ki')}").value
    return f"{{{{=({formula[1]}) + {-(-room // unit)}}}}}{formula[2]}"


def key_on_retries(place: Place | None, attempts: Sequence[Sequence[TagUse]]) -> Iterator[FixProposal]:
    """Every tag that reads `lastRetry` gives way to one that takes its first step up on each retry."""
    if place is None or not isinstance(written := place.value, str):
        return
    splices = []
    for tag in dict.fromkeys(tags.find(written)):
        values = [use.value for uses in attempts for use in uses if use.tag == tag and use.value]
        if "lastRetry" in tag and (formula := _by_retries(list(dict.fromkeys(values))[:2])):
            splices += [Splice(place, *found.span(), formula) for found in re.finditer(re.escape(tag), written)]
    yield from last_first("Grow memory with retries", splices)


def _by_retries(values: Sequence[str]) -> str | None:
    parts = [found for value in values if (found := _NUMBER_AND_UNIT.fullmatch(value))]
    if len(parts) != 2:
        return None
    first, second, unit = int(parts[0][1]), int(parts[1][1]), parts[0][2]
    if unit != parts[1][2]:
        try:
            first, second = (quantity.parse(value).value // words.MI for value in values)
        except ArgoError:
            return None
        unit = "Mi"
    return f"{{{{={first} + {second - first} * asInt(retries)}}}}{unit}" if second > first else None
