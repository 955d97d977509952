"""The items of a loop (`expandSequence`, `Item`). Argo keeps each as raw JSON, so numbers keep their spelling."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from playground.argo.controller.state.budget import RunBudget
from playground.lang.go import duration
from playground.lang.go import fmt as go_format
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.releases import Release

_STRING_OR_SPACE = re.compile(r'("(?:[^"\\]++|\\.)*+")|\s+')
_STRING_OR_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{},:]')
_HTML = {"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"}
_ESCAPE = str.maketrans(_HTML | {"\u2028": "\\u2028", "\u2029": "\\u2029"})
_JSON_KINDS = {"{": "object", '"': "string", "t": "bool", "f": "bool"}


class LoopItem(NamedTuple):
    label: str  # for the node's name
    variables: dict[str, str]


def compact(text: str) -> str:
    """Valid JSON as Go writes a raw message: no white space, and with `<`, `>` and `&` escaped."""
    return _STRING_OR_SPACE.sub(lambda match: match[1] or "", text).translate(_ESCAPE)


def raw_items(step: Json, budget: RunBudget) -> list[str]:
    """Each item as compact JSON."""
    if step.get("withItems"):
        return [go_json.marshal(item) for item in step["withItems"]]
    if step.get("withParam"):
        return _from_list(step["withParam"])
    return _from_sequence(step["withSequence"], budget)


def _from_list(text: str) -> list[str]:
    try:
        go_json.check(text)
        raw = compact(text)
        if raw[0] not in "[n":
            kind = _JSON_KINDS.get(raw[0], "number")
            raise ArgoError(f"json: cannot unmarshal {kind} into Go value of type []v1alpha1.Item")
    except ArgoError as error:
        message = f"withParam value could not be parsed as a JSON list: {text.strip()}: {error.message}"
        raise ArgoError(message, f"`withParam` needs a JSON list, and got `{text.strip()[:80] or ' '}`") from None
    return [] if raw == "null" else list(_parts(raw))


def _from_sequence(sequence: Json, budget: RunBudget) -> list[str]:
    start = _atoi(sequence.get("start", 0))
    if "end" in sequence:
        end = _atoi(sequence["end"])
    elif "count" in sequence:
        if not (count := _atoi(sequence["count"])):
            return []
        end = start + count - 1
    else:
        raise ArgoError("neither end nor count was specified in withSequence")
    budget.check_room(abs(end - start) + 1)
    numbers = range(start, end + 1) if start <= end else range(start, end - 1, -1)
    if "format" not in sequence:
        return [f'"{number}"' for number in numbers]
    budget.spend(len(numbers) * len(go_format.sprintf(sequence["format"], end)) // 100)
    budget.step()
    items = [f'"{go_format.sprintf(sequence["format"], number)}"' for number in numbers]
    go_json.check(items[0])
    return [item.translate(_ESCAPE) for item in items]


def _atoi(value: int | str) -> int:
    if (number := duration.whole_number(str(value))) is None:
        problem = "value out of range" if str(value).lstrip("+-").isdigit() else "invalid syntax"
        raise ArgoError(f"strconv.Atoi: parsing {go_format.quote(str(value))}: {problem}")
    return number


def _parts(raw: str) -> Iterator[str]:
    """The elements of a compact list; of a map, its keys and values in turn."""
    depth, start = 0, 1
    for mark in _STRING_OR_MARK.finditer(raw):
        sign = mark[0]
        depth += (sign in "[{") - (sign in "]}")
        if (depth == 1 and sign in ",:") or (depth == 0 and mark.start() > start):
            yield raw[start : mark.start()]
            start = mark.end()


def _text(raw: str) -> str:
    """`Item.String`: the JSON without its outer quotes, so `"` and `\\` stay escaped."""
    if "\\u" in raw:
        for sign, escape in _HTML.items():
            raw = raw.replace(escape, sign)
    return raw[1:-1] if raw[0] == '"' else raw


def describe(raw: str, release: Release) -> LoopItem:
    """`processItem`."""
    if raw[0] == "{":
        parts = _parts(raw)
        fields = dict(sorted({json.loads(key): value for key, value in zip(parts, parts, strict=True)}.items()))
        whole = "{" + ",".join(f"{go_json.marshal(key)}:{value}" for key, value in fields.items()) + "}"
        label = ",".join(sorted(f"{key}:{_text(value)}" for key, value in fields.items()))
        return LoopItem(label, {"item": whole} | {f"item.{key}": _text(value) for key, value in fields.items()})
    if raw[0] in "[n":  # null passes for an empty list
        return LoopItem(f"[{' '.join(map(_text, _parts(raw)))}]", {"item": raw})
    label = _text(raw)
    decode = raw[0] == '"' and "\\" in raw and release.decodes_string_items
    return LoopItem(label, {"item": json.loads(raw) if decode else label})
