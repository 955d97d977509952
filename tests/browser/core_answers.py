"""What the core answers to recorded inputs. The same source runs under CPython and in the site's Pyodide."""

import hashlib
import json
from pathlib import Path

import playground
from playground.argo import tags
from playground.cluster import quantity
from playground.lang import when
from playground.lang.go import duration, regex
from playground.lang.go.json import marshal
from playground.model.errors import ArgoError, NotSimulated, OverBudget, ScenarioError
from playground.model.releases import RELEASES

PATTERNS = [
    *(".*OOMKilled.*|.*imminent node shutdown.*|.*exit code 1.*", "(?i)oom(?P<rest>\\pL+)", "(a+)+$", "\\b|x*", "."),
    *("[[:digit:]]{2,}", "(?m)^.", "(", "*OOM*", "(?!a)", "(?<=a)b", "a{1001}", "[z-a]", "\\1", "a\\", "\\B", "\\C"),
]
TEXTS = ["main: OOMKilled (exit code 137)", "é😀\n" + "a" * 40 + "!", ""]


def cases(conformance: Path, every: int):
    """[kind, source, release] for each `every`th recording and vector, and for all that use a regular expression."""
    found = [
        ["scenario", path.read_text(encoding="utf-8"), release]
        for path in sorted(conformance.glob("*/*.yaml"))
        if path.parent.name in ("retry", "flow", "reports", "mixed")
        for recording in json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        for release in recording["argo"]
    ]
    for path in sorted(conformance.glob("vectors/*.jsonl")):
        sources = [json.loads(line)["source"] for line in path.read_bytes().splitlines()]
        releases = RELEASES if path.stem in ("expr", "tags") else ["4.1"]
        found += [[path.stem, source, release] for release in releases for source in sources]
    uses_regex = ("matches", "egex", "=~", "!~", "ransient")
    sample = [
        case
        for index, case in enumerate(found)
        if index % every == 0 or (case[2] == "4.1" and any(word in case[1] for word in uses_regex))
    ]
    return sample + [["regex", [pattern, text], ""] for pattern in PATTERNS for text in TEXTS]


def answers(request: str) -> str:
    """JSON in and out: from the variables and the cases to the answer to each."""
    variables, asked = json.loads(request)
    return json.dumps([_answer_or_error(*case, variables) for case in asked])


def _answer_or_error(kind, source, release, variables):
    try:
        return _answer(kind, source, release, variables)
    except (ArgoError, NotSimulated, OverBudget, ScenarioError) as error:
        return f"{type(error).__name__}: {error}"


def _answer(kind, source, release, variables):
    match kind:
        case "scenario":
            result = playground.simulate(playground.load(source), argo=release)
            return [result.message, hashlib.sha256(json.dumps(result.to_dict()).encode()).hexdigest()]
        case "expr":
            return playground.evaluate(source, variables, argo=release).to_dict()
        case "tags":
            return tags.replace(marshal(source), variables, RELEASES[release])
        case "when":
            return when.should_execute(source)
        case "duration":
            return duration.parse(source)
        case "quantity":
            return [quantity.parse(source).canonical, str(quantity.parse(source).value)]
        case "regex":
            return "".join(regex.replace_all(*source, "<$0|$1>"))
    raise ValueError(kind)
