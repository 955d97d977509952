"""Any expression, evaluated as it is typed with the variables of the chosen attempt."""

import json

from playground.analysis import console
from playground.analysis.console import Scope
from playground.app.state.jobs import Job
from playground.app.state.run import Run
from playground.app.views.base import Tab
from playground.explain import nodes
from playground.lang.expr import Evaluation
from playground.model.document import Json
from playground.model.result import Node, Result
from playground.support.work import Work

_MOST_LISTED = 200
_MOST_COMPARED = 12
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

    def reset(self) -> None:
        self.source = ""
        self._scope_key = ""

    def context(self) -> Json:
        run, series, node = self.store.run, self.store.series, self._node()
        if run is None or node is None:
            return {"node": None}
        scopes = console.scopes(run.result, node.name)
        scope = next((one for one in scopes if one.key == self._scope_key), scopes[0])
        rows = series.rows[:_MOST_LISTED] if series else ()
        is_listed = any(row.node is node for row in rows)
        compared = rows[:_MOST_COMPARED] if is_listed and len(rows) > 1 else ()
        names = (node.name, *(row.node.name for row in compared if row.node is not node))
        # The start time comes in some twenty formats, which would bury the rest.
        listed = sorted(scope.variables, key=lambda name: ".creationTimestamp." in name)[:_MOST_LISTED]
        return {
            "node": node,
            "node_title": nodes.title(run.result, node),
            "rows": rows,
            "is_listed": is_listed,
            "compared": compared,
            "scopes": scopes,
            "scope": scope,
            "variables": [(spelling(name), scope.variables[name]) for name in listed],
            "examples": [one for name, examples in _EXAMPLES.items() if name in scope.variables for one in examples],
            "written": _written,
            "job": self._answers(names, scope.key) if self.source.strip() else None,
        }

    def _node(self) -> Node | None:
        """The chosen node, else the first attempt in the plot."""
        run, node, series = self.store.run, self.store.node, self.store.series
        if run is None:
            return None
        if node and node.type == "Retry":
            return (nodes.attempts_of(run.result, node) or [node])[-1]
        return node or (series.rows[0].node if series else next(iter(run.result.nodes), None))

    def _answers(self, names: tuple[str, ...], scope_key: str) -> Job[dict[str, Evaluation]]:
        source = self.source

        def work(run: Run) -> Work[dict[str, Evaluation]]:
            answers = {}
            for name in names:
                yield "Evaluating"
                if scope := _scope(run.result, name, scope_key):
                    answers[name] = console.evaluate(source, scope)
                    if answers[name].stage == "budget":
                        break
            return answers

        return self.store.later("console", work, (source, names, scope_key), pause=0)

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


def spelling(name: str) -> str:
    """A variable as an expression must write it, since `a.b-c` would be a subtraction."""
    first, *rest = name.split(".")
    return first + "".join(f".{part}" if part.isidentifier() else f"[{_quoted(part)}]" for part in rest)


def _written(answer: Evaluation) -> str:
    """Text goes in quotes, so that "137" cannot be taken for 137."""
    return json.dumps(answer.text, ensure_ascii=False) if answer.type == "string" else answer.text or ""


def _quoted(text: str) -> str:
    return json.dumps(text) if "'" in text or "\\" in text else f"'{text}'"


def _scope(result: Result, name: str, key: str) -> Scope | None:
    return next((scope for scope in console.scopes(result, name) if scope.key == key), None)
