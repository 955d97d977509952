"""Builders of the small workflows and scenarios that the tests run."""

import json
from pathlib import Path
from textwrap import indent

import yaml

import playground

CONFORMANCE = Path(__file__).parents[1] / "conformance"

GROWING = '{"containers":[{"name":"main","resources":{"limits":{"memory":"{{=100 * (asInt(retries) + 1)}}Mi"}}}]}'


def pod(name="work", memory=None, **fields):
    resources = {"resources": {"limits": {"memory": memory}}} if memory else {}
    return {"name": name, "container": {"image": "job", "command": ["job"], **resources}, **fields}


def growing(limit=3, **strategy):
    """A pod template that gets 100Mi more with each attempt."""
    return pod(retryStrategy={"limit": limit, **strategy}, podSpecPatch=GROWING)


def steps(*groups, name="main", **fields):
    """Each group is a list of steps; a step is its name or its fields, and by default calls `work`."""
    return {"name": name, "steps": [[_step(one) for one in group] for group in groups], **fields}


def _step(given):
    step = {"name": given} if isinstance(given, str) else given
    return step if {"template", "templateRef", "inline"} & step.keys() else {**step, "template": "work"}


def shards(count):
    return steps([{"name": "shard", "template": "work", "withSequence": {"count": str(count)}}])


def manifest(*templates, name="wf", spec="", **fields):
    """A Workflow's text. The entrypoint is the first template, or `main` if that is given as text.

    A template is a mapping, or YAML text that is kept as written. Likewise `fields`, and the text `spec`, add to
    the workflow's spec.
    """
    entrypoint = "main" if isinstance(templates[0], str) else templates[0]["name"]
    return (
        f"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata:\n  name: {name}\nspec:\n"
        + indent(_as_yaml({"entrypoint": entrypoint, **fields}) + spec, "  ")
        + "  templates:\n"
        + "".join(f"  - {indent(_as_yaml(template), '    ').strip()}\n" for template in templates)
    )


def _as_yaml(value):
    if isinstance(value, str):
        return value
    return yaml.safe_dump(json.loads(json.dumps(value)), sort_keys=False, width=200)  # through JSON: no aliases


def scenario(text, *failures, **fields):
    """A failure is a rule, or the sequence of a rule for all pods."""
    rules = [rule if isinstance(rule, dict) else {"sequence": rule} for rule in failures]
    return playground.load(yaml.safe_dump({"scenario": 1, "manifest": text, "failures": rules, **fields}))


def run(text, *failures, **fields):
    return playground.simulate(scenario(text, *failures, **fields))


def recorded(name):
    return playground.load((CONFORMANCE / f"{name}.yaml").read_text(encoding="utf-8"))


def line_of(text, words):
    return next(number for number, line in enumerate(text.splitlines(), 1) if words in line)
