"""The Console tab: any expression, tag or `when`, evaluated as it is typed with the variables of the chosen node."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from playground.analysis import console
from playground.analysis.console import Answer
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.views.base import Tab
from playground.explain import nodes, scopes
from playground.explain.attempts import AttemptRow
from playground.explain.scopes import ScopeKey, Variables
from playground.explain.variable_hints import as_expression
from playground.model.document import Json
from playground.model.phases import NodeType
from playground.model.result import Node
from playground.support.work import Work

_MAX_LISTED = 200
_MAX_COMPARED = 12
_MAX_EXAMPLES = 4
_SCOPE_TITLES: Mapping[ScopeKey, str] = {
    "expression": "retryStrategy.expression",
    "tags": "The template's tags",
    "when": "when",
}
_EXAMPLES = {
    "lastRetry.exitCode": ("lastRetry.exitCode == '137'", "lastRetry.exitCode == 137"),
    "lastRetry.message": ("lastRetry.message matches 'OOM'",),
    "retries": ("100 * 2 ** asInt(retries)",),
    "workflow.name": ("sprig.trunc(8, workflow.name)",),
}
_WHEN_EXAMPLE = "'{{workflow.name}}' =~ '^[a-m]' && 2 > 1"


class _Answers(NamedTuple):
    by_node: Mapping[str, Answer]
    better_scope: ScopeKey | None  # for the chosen node


class Console(Tab):
    name = "console"
    title = "Console"
    template = "tabs/console.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._answers = self.derive(_evaluate, self._inputs, pause=0)

    def reset(self) -> None:
        self.source = ""
        self._scope_key: ScopeKey = "expression"  # the choice of an attempt never changes it

    def context(self) -> Json:
        run, node, key = self.store.run, self._node(), self._scope_key
        if run is None or node is None:
            return {"node": None}
        scope, rows = scopes.of(run.result, node).get(key), self._rows()
        variables = scope.variables if scope else {}
        # The start time comes in some twenty formats, which would bury the rest.
        listed = sorted(variables, key=lambda name: ".creationTimestamp." in name)[:_MAX_LISTED]
        return {
            "node": node,
            "node_title": nodes.title(run.result, node),
            "rows": rows,
            "is_listed": any(row.node is node for row in rows),
            "compared": self._compared(node),
            "scope_titles": _SCOPE_TITLES,
            "key": key,
            "no_scope": "" if scope else console.why_no_expression(node),
            "variables": [(self._spelling(name), variables[name]) for name in listed],
            "unlisted": len(variables) - len(listed),
            "examples": self._examples(console.own_text(run.result, node, key), variables),
            "job": self._answers if self.source.strip() else None,
        }

    def _node(self) -> Node | None:
        """The chosen node, else the first attempt in the plot. A Retry node stands for its last attempt."""
        run, node = self.store.run, self.store.node
        if run is None:
            return None
        if node and node.type == NodeType.RETRY:
            return (nodes.attempts_of(run.result, node) or [node])[-1]
        return node or next((row.node for row in self._rows()), None) or next(iter(run.result.nodes), None)

    def _rows(self) -> Sequence[AttemptRow]:
        return self.store.series.current_rows[:_MAX_LISTED] if self.store.series else ()

    def _compared(self, node: Node) -> Sequence[AttemptRow]:
        """The attempts in which the text is evaluated too, if `node` is one of several. All share one `when`."""
        rows = self._rows()
        is_one_of_several = len(rows) > 1 and any(row.node is node for row in rows)
        return rows[:_MAX_COMPARED] if is_one_of_several and self._scope_key != "when" else ()

    def _spelling(self, name: str) -> str:
        return "{{" + name + "}}" if self._scope_key == "when" else as_expression(name)

    def _examples(self, own: str, variables: Variables) -> list[str]:
        general = [one for name, examples in _EXAMPLES.items() if name in variables for one in examples]
        if self._scope_key == "when":
            general = [_WHEN_EXAMPLE] if "workflow.name" in variables else []
        return list(dict.fromkeys(filter(None, (own, *general))))[:_MAX_EXAMPLES]

    def _inputs(self) -> tuple[str, tuple[str, ...], ScopeKey] | None:
        node = self._node()
        if node is None or not self.source.strip():
            return None
        names = (node.name, *(row.node.name for row in self._compared(node) if row.node is not node))
        return self.source, names, self._scope_key

    def on_source(self, value: str) -> None:
        if (named := console.scope_named(value)) and named != console.scope_named(self.source):
            self._scope_key = named
        self.source = value

    def on_example(self, source: str) -> None:
        self.source = source
        self.store.send_command("focus", id="expression")

    def on_insert(self, text: str) -> None:
        self.store.send_command("insert", id="expression", text=text)

    def on_attempt(self, value: str) -> None:
        self.store.select(value, show_lines=False)

    def on_scope(self, value: str) -> None:
        self._scope_key = next((key for key in _SCOPE_TITLES if key == value), self._scope_key)


def _evaluate(run: Run, source: str, node_names: Sequence[str], key: ScopeKey) -> Work[_Answers]:
    """The answer in each node, of which the first is the chosen one."""
    result, source, answers = run.result, console.without_yaml(source), {}
    for name in node_names:
        yield "Evaluating"
        answers[name] = console.evaluate(source, result, result.by_name[name], key)
        if answers[name].problem == "budget":
            break
    chosen = result.by_name[node_names[0]]
    return _Answers(answers, console.better_scope(source, answers[chosen.name], result, chosen, key))
