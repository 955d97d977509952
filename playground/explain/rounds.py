"""The rounds of a run: the first, and one more for each `argo retry` that Argo accepted."""

from dataclasses import dataclass
from itertools import takewhile

from playground.explain import nodes
from playground.model.phases import FAILED_OR_ERROR, NodeType
from playground.model.result import AppliedAction, Node, Result
from playground.model.scenario import Action
from playground.support import words

# The only rule by which `argo retry` keeps a failed pod: see `followed_by_success`.
WHY_LEFT_FAILED = (
    "Argo passes over a failure if a step after it succeeded, unless you select it with `--restart-successful` and "
    "`--node-field-selector`."
)
WHY_LEFT_WITHOUT_POD = "Argo goes back only to failed pods, so it misses a step that failed with no pod."


@dataclass(frozen=True)
class Round:
    """The workflow from its start, or from an `argo retry`, to its next end."""

    number: int  # from 0, as in `PodRun.round`
    result: Result  # as the round ended
    retry: AppliedAction | None  # that began it

    @property
    def started_at(self) -> int:
        return self.retry.at if self.retry else 0

    @property
    def stops(self) -> list[AppliedAction]:
        """The `argo stop` and `terminate` that were run during it."""
        since = takewhile(lambda applied: applied.before is None, reversed(self.result.actions))
        return [applied for applied in since if applied.action.do != "retry"][::-1]

    def kept(self, node: Node) -> bool:
        """Whether `argo retry` left this node as it was, so that it did not run in this round."""
        retry = self.retry
        if retry is None or retry.before is None or node.name in retry.deleted or node.name in retry.reset:
            return False
        earlier = retry.before.by_name.get(node.name)
        return earlier is not None and (earlier.phase, earlier.finished_at) == (node.phase, node.finished_at)


def of(result: Result) -> list[Round]:
    retries = [applied for applied in result.actions if applied.before]
    ends = [applied.before for applied in retries if applied.before] + [result]
    return [Round(number, *pair) for number, pair in enumerate(zip(ends, [None, *retries], strict=True))]


def command(action: Action) -> str:
    """The action as it would be typed, without the workflow's name."""
    options = [f"-p {name}={value}" for name, value in action.parameters.items()]
    if action.restart_successful:
        options.append("--restart-successful")
    if action.node_field_selector:
        options.append(f"--node-field-selector {action.node_field_selector}")
    return " ".join(["argo", action.do, *options])


def heading(this: Round) -> str:
    """The round's number, how it began and how it ended."""
    result = this.result
    took = words.duration(result.duration - this.started_at)
    ending = "does not end" if result.unfinished else f"{result.phase} after {took}"
    if this.retry is None:
        return f"Round 1: {ending}"
    began = f"{words.code(command(this.retry.action), 300)} at {words.duration(this.started_at)}"
    return f"Round {this.number + 1}, from {began}: {ending}"


def account(this: Round) -> str:
    """Sentences on what the `argo retry` that began a round kept and ran again, and with how much memory."""
    if this.retry is None or (before := this.retry.before) is None:
        return ""
    result, earlier = this.result, _last_by_site(before)
    again = _run_again(this, earlier)
    repeated = {node.site for node in again}
    left = {node.site: node for node in result.nodes if node.type in nodes.WORK_TYPES and this.kept(node)}
    kept = [node for node in left.values() if node.site not in repeated]
    clauses = [f"kept {nodes.code_titles(result, kept)}"] if kept else []
    clauses.append(f"ran {nodes.code_titles(result, again)} again" if again else "repeated no step")
    sentences = [f"{words.code(command(this.retry.action), 300)} {', and '.join(clauses)}."]
    if failed := [node for node in kept if node.phase in FAILED_OR_ERROR]:
        sentences.append(f"It did not go back to {nodes.code_titles(result, failed)}, which had failed.")
        sentences.append(WHY_LEFT_FAILED)
    if podless := left_without_pod(this):
        sentences.append(f"It left {nodes.code_titles(result, podless)} failed. {WHY_LEFT_WITHOUT_POD}")
    return " ".join(filter(None, [*sentences, memory_change(this)]))


def left_without_pod(this: Round) -> list[Node]:
    """The steps that `argo retry` left failed and that never had a pod, such as one stopped while it awaited a lock."""
    result = this.result
    failed = (node for node in result.nodes if node.phase in FAILED_OR_ERROR and node.name not in result.children)
    return [node for node in failed if node.type in (NodeType.RETRY, NodeType.SUSPEND) and this.kept(node)]


def memory_change(this: Round) -> str:
    """A sentence on a step that `argo retry` started with other memory than it last had. A fall comes first."""
    if this.retry is None or this.retry.before is None:
        return ""
    earlier, changes = _last_by_site(this.retry.before), []
    for node in _run_again(this, earlier):
        old, new = nodes.memory_of(earlier[node.site]), nodes.memory_of(node)
        if old and new and old != new:
            changes.append((new > old, node, old, new))
    if not changes:
        return ""
    has_grown, node, old, new = min(changes, key=lambda change: change[0])
    text = f"{nodes.code_title(this.result, node)} started again with {words.memory(new)}"
    if has_grown:
        return f"{text}, up from {words.memory(old)}."
    last = earlier[node.site].attempt
    why = ", because `retries` is 0 again" if last and last.index and node.attempt and not node.attempt.index else ""
    return f"{text}, down from {words.memory(old)}{why}."


def _last_by_site(result: Result) -> dict[str, Node]:
    return {node.site: node for node in result.nodes if node.type in nodes.WORK_TYPES}


def _run_again(this: Round, earlier: dict[str, Node]) -> list[Node]:
    """The first node, in this round, of each step that had run before."""
    first: dict[str, Node] = {}
    for node in this.result.nodes:
        if node.type in nodes.WORK_TYPES and node.site in earlier and not this.kept(node):
            first.setdefault(node.site, node)
    return list(first.values())
