"""An inherited `retryStrategy` also retries a steps or DAG template.

## Why it matters
A default applies to every template, not only to pods. When a pod runs out of retries, the template around it starts
again from the top, finished steps included, so the limits multiply.

## Example
```yaml
spec:
  entrypoint: main
  templateDefaults:
    retryStrategy: {limit: "2"}
  templates:
  - name: main
    steps:
    - - {name: first, template: work}
    - - {name: second, template: work}
  - name: work
    container: {image: alpine, command: [run]}
```

## Instead
Move the strategy to the pods' templates, or set `limit: 0` on the steps and DAG templates, as the fix does.
```yaml
spec:
  entrypoint: main
  templateDefaults:
    retryStrategy: {limit: "2"}
  templates:
  - name: main
    retryStrategy: {limit: "0"}
    steps:
    - - {name: first, template: work}
    - - {name: second, template: work}
  - name: work
    container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator
from functools import partial
from math import prod

from playground.argo.controller.retry.decision import policy_of
from playground.argo.templates import template_type
from playground.explain import nodes
from playground.lint.common import inheritance
from playground.lint.edits import strategies
from playground.lint.edits.changes import FixProposal, Put
from playground.lint.engine.placeholders import is_written
from playground.lint.engine.run_index import Retry, RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.document import Place
from playground.model.phases import NodeType
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.scenario.outline import calls_in
from playground.trials import inspection

_ADVICE = 'Give the steps and DAG templates `retryStrategy: {limit: "0"}`.'
_CAVEAT = "Each pod then has only its own retries. For those to cover a deleted pod, set `retryPolicy: Always`."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    wrappers: dict[Place, list[Retry]] = {}
    for retry in run.retries:
        if retry.attempts and retry.attempts[0].type in nodes.PARENT_TYPES and _repeats_by_default(retry):
            wrappers.setdefault(retry.strategy.place(), []).append(retry)
    for place, found in wrappers.items():
        outermost = found[0]
        kind = "DAG" if outermost.attempts[0].type == NodeType.DAG else "steps"
        message = (
            f"The `retryStrategy` in {inheritance.origin(place)} also wraps the {kind} template "
            f"{name_of(outermost.node)}, which then starts again from the top, finished steps included. "
            f"{_describe_limits(run.result, outermost)}"
        ).rstrip()
        reads = inspection.inspect(outermost.strategy.data.get("expression", ""), run.release).variables
        if "lastRetry.exitCode" in reads:
            message += f' For {name_of(outermost.node)} the `expression` sees the exit code "-1".'
        fixes = partial(_disable_on_parents, run.submission)
        occurred = any(len(retry.attempts) > 1 for retry in found)
        yield Diagnostic(RULE, place, message, fixes=fixes, node=outermost.node, occurred=occurred, advice=_ADVICE)


def _repeats_by_default(retry: Retry) -> bool:
    """Whether an inherited strategy has repeated a steps or DAG template, or is sure to if that fails."""
    data = retry.strategy.data
    if not retry.strategy.place().origin or retry.limit == 0 or not (retry.node.place and is_written(retry.node.place)):
        return False
    return len(retry.attempts) > 1 or ("expression" not in data and policy_of(data) in ("OnFailure", "Always"))


def _describe_limits(result: Result, wrapper: Retry) -> str:
    """The limits on the way to the pod that has the most. Only the worst case knows how many pods they come to."""
    longest: dict[str, int] = {}
    pending: list[tuple[Node, dict[str, int]]] = [(wrapper.node, {})]
    while pending:
        node, limits = pending.pop()
        if node.strategy:
            if (allowed := nodes.allowed_attempts(node)) is None:
                return f"No `limit` bounds the attempts of {name_of(node)}."
            limits = {**limits, node.name: allowed}
        if node.type in nodes.WORK_TYPES and prod(limits.values()) > prod(longest.values()):
            longest = limits
        pending += [(child, limits) for child in result.children.get(node.name, ()) if not child.is_hook]
    factors = [f"{allowed:,} of {name_of(result.by_name[name])}" for name, allowed in longest.items() if allowed > 1]
    if len(factors) < 2:
        return ""
    return f"The attempts that the limits allow multiply: {' × '.join(factors)}. The worst case counts the pods."


def _disable_on_parents(submission: Submission) -> Iterator[FixProposal]:
    """A strategy of its own keeps a default from repeating a steps or DAG template."""
    named = list(strategies.all_templates(submission))
    inline = [call.at("inline") for template in named for call in calls_in(template) if "inline" in call.value]
    wrappers = [one for one in (*named, *inline) if template_type(one.value) in ("steps", "dag")]
    changes = [Put(one.at("retryStrategy"), {"limit": "0"}) for one in wrappers if "retryStrategy" not in one.value]
    yield FixProposal("Set limit: 0 on the steps and DAG templates", changes, _CAVEAT)


RULE = Rule(
    code="retries-multiply",
    severity="warning",
    category=Category.RETRIES,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
    # A run that succeeds has met the limits of every step, which a failed trial has not.
    trials=TrialPolicy(keeps_first_message=True),
)
