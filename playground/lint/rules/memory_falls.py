"""After an OOM, a later attempt gets less memory than an earlier one.

## Why it matters
`lastRetry` holds only the latest failure. If an OOM is followed by any other failure, a formula that tests the exit
code drops back to the size that was already too small. Nor is 137 a sure sign: an evicted pod has it too, and on
cgroup v1 an OOM can end with the job's own code.

## Example
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        limits: {memory: "{{=lastRetry.exitCode == '137' ? 200 : 100}}Mi"}
  container: {image: alpine, command: [run]}
```

## Instead
Test `retries`, which never goes down, in place of `lastRetry`. The fix does that and leaves the rest of the formula as
it is, so each retry gets what it would get after nothing but OOMs.
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        limits: {memory: "{{=asInt(retries) > 0 ? 200 : 100}}Mi"}
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from playground.cluster import quantity
from playground.explain import nodes
from playground.lint.common import memory, memory_fixes
from playground.lint.common.memory import MemoryHistory
from playground.lint.edits import ladder
from playground.lint.engine.run_index import RunIndex, name_of, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.phases import Phase
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for _, pods in memory.retried_pods(run):
        yield from _first_fall(run, pods)
    for pods in (*_restarted_calls(run), *_recursive_calls(run)):
        if pods and not memory.is_placeholder(run, pods[0]):
            yield from _first_fall(run, pods)


def _restarted_calls(run: RunIndex) -> Iterable[list[Node]]:
    """The pods of each call that a retried steps or DAG template made again. Identical calls are kept once."""
    if not any(len(retry.attempts) > 1 and retry.attempts[0].type in nodes.PARENT_TYPES for retry in run.retries):
        return ()
    sites: dict[str, list[Node]] = {}
    for node in run.result.nodes:
        if node.pod:
            sites.setdefault(node.site, []).append(node)
    again = (pods for pods in sites.values() if pods[0].parent != pods[-1].parent)
    return {(pods[0].place, *((memory.sizes(pod), outcome_kind(pod)) for pod in pods)): pods for pods in again}.values()


def _recursive_calls(run: RunIndex) -> Iterator[list[Node]]:
    """The pods of a step that a recursive template calls again after it has failed. A success ends such a series."""
    outermost: dict[str | None, dict[Place, str]] = {None: {}}  # for each node, the first run of each template above it
    roots = set()
    for node in run.result.nodes:
        around = outermost.get(node.parent, {})
        if node.type in nodes.PARENT_TYPES and node.place:
            if node.place in around:
                roots.add(around[node.place])
            around = {node.place: node.name, **around}
        outermost[node.name] = around
    series: dict[Hashable, list[list[Node]]] = {}
    for node in run.result.nodes if roots else ():
        if node.pod and (above := roots.intersection(outermost[node.name].values())):
            own = series.setdefault((min(above), node.call_place, node.item), [[]])
            own[-1].append(node)
            if node.phase == Phase.SUCCEEDED:
                own.append([])
    return (pods for own in series.values() for pods in own if pods and pods[0].site != pods[-1].site)


def _first_fall(run: RunIndex, pods: Sequence[Node]) -> Iterator[Diagnostic]:
    """The first fall of the limit or, if that never falls, of the request."""
    sizes = [memory.sizes(pod) for pod in pods]
    limits, requests = [size.limit for size in sizes], [size.request for size in sizes]
    for values, falls in ((limits, MemoryHistory.limit_falls), (requests, MemoryHistory.request_falls)):
        history = MemoryHistory()
        for index, pod in enumerate(pods):
            if falls(history, sizes[index]):
                message = _message(run, pods[index - 1], pod, values[: index + 1])
                diagnostic = memory.diagnostic(RULE, run, pod, message)
                advice = _advice(run, pods[index - 1], pod, diagnostic.about)
                yield replace(diagnostic, fixes=partial(memory_fixes.grow_with_retries, run, pods), advice=advice)
                return
            history = history.after(sizes[index], outcome_kind(pod) == "oom")


def _message(run: RunIndex, previous: Node, pod: Node, values: Sequence[int]) -> str:
    message = (
        f"{name_of(pod)} has been OOM-killed, and yet after {memory.describe_failure(previous)} its memory falls from "
        f"{words.memory(max(values))} to {words.memory(values[-1])} ({memory.describe_series(values)})."
    )
    if pod.attempt and pod.parent != previous.parent and pod.site == previous.site:
        return f"{message} A template around it was retried, and its own attempts start again from the first."
    if memory.saw_itself(pod):
        return f"{message} The quota was full, and on Argo's next try `lastRetry` is the waiting attempt itself."
    if any(inspection.reads_last_retry(use.tag, run.release) for use in pod.tags):
        return f"{message} `lastRetry` holds only the latest failure, so the OOM is forgotten."
    return message


def _advice(run: RunIndex, previous: Node, pod: Node, formula: str) -> str:
    if pod.site != previous.site:
        return "Hand the current size to the next call, and add to it only after an OOM."
    if pod.parent != previous.parent:
        return 'Retry only the pod: give the template around it `retryStrategy: {limit: "0"}`.'
    start = "Write the request and the limit as formulas of `retries` alone that never go down"
    names = inspection.names_in(formula, run.release) if formula.startswith("{{") else ()
    if any(name.startswith(("inputs.", "workflow.")) for name in names):
        return f"{start}: keep the parameter, and multiply it by `[1, 2, 4][min(asInt(retries), 2)]`."
    first = memory.sizes(nodes.attempts_of(run.result, nodes.call_of(run.result, pod))[0])
    largest = run.submission.scenario.node_memory
    doubling = ((max(first) or 512 * words.MI) * 2**index for index in range(4))
    sizes = [min(size, quantity.parse(largest).value) if largest else size for size in doubling]
    return f"{start}, such as `{ladder.size_text(sizes)}`, or retry nothing but OOMs."


RULE = Rule(
    code="memory-falls",
    severity="warning",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="Memory falls after an OOM",
)
