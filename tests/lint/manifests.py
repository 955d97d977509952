"""Builders of manifests as text, and small manifests with one mistake each."""

from functools import partial
from textwrap import indent

from playground.model.scenario import FailureRule
from tests.helpers import runs

POD = "container: {image: alpine, command: [run]}"

workflow = partial(runs.manifest, name="demo")


def pod(strategy="limit: 3", *, name="main", resources="", container=POD, patched="main"):
    lines = [f"name: {name}"]
    if strategy:
        lines += ["retryStrategy:", indent(strategy, "  ")]
    if resources:
        lines += [
            "podSpecPatch: |",
            "  containers:",
            f"  - name: {patched}",
            "    resources:",
            indent(resources, " " * 6),
        ]
    return "\n".join([*lines, container])


def memory(formula, kind="limits"):
    return f'{kind}:\n  memory: "{{{{={formula}}}}}Mi"'


def with_expression(source, more=""):
    return workflow(pod(f"limit: 3\n{more}expression: >-\n  {source}"))


def dag(*tasks):
    return "name: main\ndag:\n  tasks:\n" + "".join("  - " + indent(task, "    ").strip() + "\n" for task in tasks)


def called_with(sizes, resources, strategy="limit: 3", container=POD):
    """A template `work` with the input `mem`, which one step after another calls with each of the sizes."""
    call = "- - {{name: size-{}, template: work, arguments: {{parameters: [{{name: mem, value: '{}'}}]}}}}"
    steps = "\n".join(call.format(*pair) for pair in enumerate(sizes))
    work = pod(strategy, name="work", resources=resources, container=container)
    return workflow(f"name: main\nsteps:\n{steps}", f"{work}\n{TAKES_MEM}")


TAKES_MEM = "inputs: {parameters: [{name: mem}]}"
WORK = pod("", name="work")
STEPS = "name: main\nsteps:\n- - {name: first, template: work}\n- - {name: second, template: work}"
GROWING = "100 + 100 * asInt(retries)"
CAPPED = "container:\n  image: alpine\n  command: [run]\n  resources: {limits: {memory: 250Mi}}"
ECHO = "container: {{image: alpine, command: [echo], args: ['{}']}}"
LOOP = "name: sync\ntemplate: work\nwithItems: [eu, us]\ncontinueOn: {failed: true}"

FORGETFUL = workflow(pod(resources=memory("lastRetry.exitCode == '137' ? 200 : 100")))
OVER_LIMIT = workflow(pod(resources=memory(GROWING, "requests"), container=CAPPED))
UNCAST = workflow(pod(resources=memory("(retries + 1) * 100")))
WRONG_CONTAINER = workflow(pod(resources=memory(GROWING), patched="worker"))
WINDOW = workflow(pod("limit: 5\nbackoff:\n  duration: 30s\n  factor: 2\n  maxDuration: 2m"))
MULTIPLIED = workflow(STEPS, WORK, spec="templateDefaults:\n  retryStrategy:\n    limit: 2\n")
UNBOUNDED = workflow(pod("retryPolicy: Always"))
HIDDEN = workflow(
    dag(
        "name: backup\ntemplate: work",
        "name: announce\ntemplate: work\ndependencies: [backup]\ncontinueOn: {failed: true}",
    ),
    WORK,
)
LOOP_EXIT_CODE = workflow(
    dag(LOOP, 'name: revert\ntemplate: work\ndependencies: [sync]\nwhen: "{{tasks.sync.exitCode}} != 0"'), WORK
)
ON_TASK = workflow(dag("name: probe\ntemplate: work\nretryStrategy:\n  limit: 2  # flaky"), WORK)
FAIL_FAST = workflow(f"{STEPS}\nfailFast: true", pod(name="work"))
LIBRARY = (
    workflow("name: main\nsteps:\n- - name: build\n    templateRef: {name: library, template: work}")
    + "---\nkind: WorkflowTemplate\nmetadata: {name: library}\nspec:\n  retryStrategy: {limit: 2}\n  templates:\n"
    + f"  - name: work\n    {POD}\n"
)
NEEDS_300MI = (FailureRule(needs={"memory": "300Mi"}),)
