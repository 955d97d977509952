"""Small workflows for the tests of what explains a run."""

from pathlib import Path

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
    """Each group is a list of steps; a step is its fields, or the name of a step that calls `work`."""
    written = [
        [{"name": one, "template": "work"} if isinstance(one, str) else one for one in group] for group in groups
    ]
    return {"name": name, "steps": written, **fields}


def shards(count):
    return steps([{"name": "shard", "template": "work", "withSequence": {"count": str(count)}}])


def manifest(*templates, **spec):
    spec = {"entrypoint": templates[0]["name"], **spec, "templates": list(templates)}
    workflow = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "wf"}, "spec": spec}
    return yaml.safe_dump(workflow, sort_keys=False, width=200)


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
