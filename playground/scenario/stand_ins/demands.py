"""What the place in which a variable is read demands of its value: a list, a duration, one side of a condition."""

import re
from enum import IntEnum
from typing import NamedTuple


class Rank(IntEnum):
    """Where demands conflict, the lowest is met."""

    FIELD = 1  # the field takes nothing else
    JSON = 2  # it is parsed
    MEMORY_LIMIT = 3  # large, so that it is not below a fixed request, unless it is the request too
    ENDS_RECURSION = 4
    RUNS_STEP = 5
    ANY = 6


class Wants(NamedTuple):
    text: str
    rank: Rank


class Avoids(NamedTuple):
    text: str


ANY_VALUE = Wants("1", Rank.ANY)

# For a variable that makes up a whole field.
_BY_FIELD = {
    "podSpecPatch": "{}",
    "retryPolicy": "OnFailure",
    "imagePullPolicy": "IfNotPresent",
    "activeDeadlineSeconds": "3600",
    "duration": "10s",
    "action": "create",
    "image": "stand-in",
    **dict.fromkeys(("path", "mountPath"), "/stand-in"),
    "manifest": "{apiVersion: v1, kind: ConfigMap, metadata: {name: stand-in}}",
    **dict.fromkeys(("timeout", "pendingTimeout", "maxDuration", "cap"), "1h"),
    **dict.fromkeys(("count", "end"), "2"),
    **dict.fromkeys(("limit", "factor", "start"), "1"),
}
_QUANTITY_KEY = re.compile(r"""\b(?:memory|ephemeral-storage|storage)[\\"']*+ *+: *+[\\"']*+$""")
_MAPPING_KEY = re.compile(r"""\b(?:resources|limits|requests|nodeSelector|affinity|securityContext)["']?: *+$""")
_LIST_KEY = re.compile(r"""\b(?:tolerations|env|envFrom|volumes|volumeMounts|imagePullSecrets)["']?: *+$""")
_RESOURCE_SIDE = re.compile(r"limits|requests")
_SMALL_UNIT = re.compile(r"Mi?\b")
_UNIT = re.compile(r"[A-Za-z]")
_LITERAL = r"""(?:'(?P<single>[^']*+)'|"(?P<double>[^"]*+)"|(?P<bare>-?[\w:/-]++(?:\.\d++)?)(?![.(\[]))"""
_COMPARED = re.compile(rf"""['"]?[\s)]*+(?P<operator>==|!=|=~|>=|<=|>|<|matches|contains)\s*+{_LITERAL}""")
_COMPARED_FROM_LEFT = re.compile(rf"""(?<![\w.]){_LITERAL}\s*+(?P<operator>==|!=)\s*+['"]?$""")
_ORDERED = re.compile(r"[\s)]*+([<>])")
_ALONE = re.compile(r"\s*+(?:$|&&|\|\||\))")
_PATTERN_WORD = re.compile(r"[\w-]++")
_STEP_FROM_BOUND = {">": (1, 0), ">=": (0, -1), "<": (-1, 0), "<=": (0, 1)}  # to be true, and to be false


def of_field(field: str, before: str, after: str) -> Wants | None:
    """The demand on a tag in a field, with the text around the tag. None if the value decides nothing."""
    if not before.strip() and not after.strip():
        return Wants(_BY_FIELD[field], Rank.FIELD) if field in _BY_FIELD else None
    if _SMALL_UNIT.match(after):
        return Wants("100", Rank.FIELD)
    if field == "podSpecPatch" and _QUANTITY_KEY.search(before) and not _UNIT.match(after):
        is_limit = _RESOURCE_SIDE.findall(before)[-1:] == ["limits"]
        return Wants("64Gi", Rank.MEMORY_LIMIT) if is_limit else Wants("100Mi", Rank.FIELD)
    if field == "podSpecPatch" and (_MAPPING_KEY.search(before) or _LIST_KEY.search(before)):
        return Wants("[]" if _LIST_KEY.search(before) else "{}", Rank.FIELD)
    return ANY_VALUE if field in _BY_FIELD else None


def of_condition(before: str, after: str, should_hold: bool) -> Wants | Avoids:
    """The demand on an operand of a condition, so that its step runs or, if the step recurses, does not."""
    rank = Rank.RUNS_STEP if should_hold else Rank.ENDS_RECURSION
    if not (match := _COMPARED.match(after) or _COMPARED_FROM_LEFT.search(before)):
        if ordered := _ORDERED.match(after):  # with another variable
            return Wants("1000" if should_hold == (ordered[1] == ">") else "0", rank)
        if before.rstrip().endswith(("<", ">", "=", "~")):  # the other operand decides
            return ANY_VALUE
        is_negated = before.rstrip().endswith("!")
        return Wants(str(should_hold != is_negated).lower(), rank) if _ALONE.match(after) else ANY_VALUE
    operator, literal = match["operator"], match["single"] or match["double"] or match["bare"] or ""
    if operator in _STEP_FROM_BOUND:
        is_whole = re.fullmatch(r"-?\d{1,9}", literal)
        return Wants(str(int(literal) + _STEP_FROM_BOUND[operator][not should_hold]), rank) if is_whole else ANY_VALUE
    if operator in ("=~", "matches") and (word := _PATTERN_WORD.search(literal)):
        literal = word[0]
    return Wants(literal, rank) if should_hold == (operator != "!=") else Avoids(literal)
