"""Any expression, evaluated as it is typed with the variables of the chosen attempt."""

import json
from collections.abc import Sequence

from playground.analysis import console
from playground.analysis.console import ConsoleScope
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.views.base import Tab
from playground.explain import nodes
from playground.explain.attempts import AttemptRow
from playground.lang.expr import Evaluation
from playground.model.document import Json
from playground.model.phases import NodeType
from playground.model.result import Node, Result
from playground.support.work import Work

_MAX_LISTED = 200
_MAX_COMPARED = 12
_EXAMPLES = {
    "lastRetry.exitCode": ("lastRetry.exitCode == '137'", "lastRetry.exitCode == 137"),
    "lastRetry.message": ("lastRetry.message matches 'OOM'",),
    "retries": ("100 * 2 ** asInt(retries)",),
    "workflow.name": ("sprig.trunc(8, workflow.name)",),
}


class Console(Tab):
    name = "console"
    title = "Console"
    template = "tabs/console.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._evaluations = self.derive(_evaluate, self._inputs, pause=0)

    def reset(self) -> None:
        self.source = ""
        self._scope_key = ""

    def context(self) -> Json:
        run, node = self.store.run, self._node()
        if run is None or node is None:
            return {"node": None}
        scopes = console.scopes(run.result, node.name)
        scope, rows = self._selected_scope(scopes), self._rows()
        # The start time comes in some twenty formats, which would bury the rest.
        listed = sorted(scope.variables, key=lambda name: ".creationTimestamp." in name)[:_MAX_LISTED]
        return {
            "node": node,
            "node_title": nodes.title(run.result, node),
            "rows": rows,
            "is_listed": any(row.node is node for row in rows),
            "compared": self._compared(node),
            "scopes": scopes,
            "scope": scope,
            "variables": [(as_expression(name), scope.variables[name]) for name in listed],
            "examples": [one for name, examples in _EXAMPLES.items() if name in scope.variables for one in examples],
            "display": _display,
            "job": self._evaluations if self.source.strip() else None,
        }

    def _node(self) -> Node | None:
        """The chosen node, else the first attempt in the plot."""
        run, node, series = self.store.run, self.store.node, self.store.series
        if run is None:
            return None
        if node and node.type == NodeType.RETRY:
            return (nodes.attempts_of(run.result, node) or [node])[-1]
        return node or (series.rows[0].node if series else next(iter(run.result.nodes), None))

    def _selected_scope(self, scopes: list[ConsoleScope]) -> ConsoleScope:
        return next((scope for scope in scopes if scope.key == self._scope_key), scopes[0])

    def _rows(self) -> Sequence[AttemptRow]:
        return self.store.series.rows[:_MAX_LISTED] if self.store.series else ()

    def _compared(self, node: Node) -> Sequence[AttemptRow]:
        """The attempts in which the expression is evaluated too, if `node` is one of several."""
        rows = self._rows()
        return rows[:_MAX_COMPARED] if len(rows) > 1 and any(row.node is node for row in rows) else ()

    def _inputs(self) -> tuple[str, tuple[str, ...], str] | None:
        run, node = self.store.run, self._node()
        if run is None or node is None or not self.source.strip():
            return None
        names = (node.name, *(row.node.name for row in self._compared(node) if row.node is not node))
        return self.source, names, self._selected_scope(console.scopes(run.result, node.name)).key

    def on_source(self, value: str) -> None:
        self.source = value

    def on_example(self, source: str) -> None:
        self.source = source
        self.store.send_command("focus", id="expression")

    def on_insert(self, text: str) -> None:
        self.store.send_command("insert", id="expression", text=text)

    def on_attempt(self, value: str) -> None:
        self.store.select(value, show_lines=False)

    def on_scope(self, value: str) -> None:
        self._scope_key = value


def _evaluate(run: Run, source: str, node_names: Sequence[str], scope_key: str) -> Work[dict[str, Evaluation]]:
    evaluations = {}
    for name in node_names:
        yield "Evaluating"
        if scope := _scope(run.result, name, scope_key):
            evaluations[name] = console.evaluate(source, scope)
            if evaluations[name].stage == "budget":
                break
    return evaluations


def as_expression(name: str) -> str:
    """A variable as an expression must write it, since `a.b-c` would be a subtraction."""
    first, *rest = name.split(".")
    return first + "".join(f".{part}" if part.isidentifier() else f"[{_quoted(part)}]" for part in rest)


def _display(answer: Evaluation) -> str:
    """Text goes in quotes, so that "137" cannot be taken for 137."""
    return json.dumps(answer.text, ensure_ascii=False) if answer.type == "string" else answer.text or ""


def _quoted(text: str) -> str:
    return json.dumps(text) if "'" in text or "\\" in text else f"'{text}'"


def _scope(result: Result, name: str, key: str) -> ConsoleScope | None:
    return next((scope for scope in console.scopes(result, name) if scope.key == key), None)
