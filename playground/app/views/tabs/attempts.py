"""The table of attempts: what each got, how it ended, what Argo decided, and the variables on both sides."""

from playground.app.views.base import Tab
from playground.explain import details, evaluations, rounds
from playground.explain.attempts import AttemptRow
from playground.model.document import Json

_PAGE_SIZE = 25
_MAX_LISTED = 200


class Attempts(Tab):
    name = "attempts"
    title = "Attempts"
    template = "tabs/attempts.html"

    def reset(self) -> None:
        self._shown = _PAGE_SIZE

    def context(self) -> Json:
        rows = series.rows if (series := self.store.series) else ()
        chosen = self._chosen()
        # The last attempt says why Argo stopped, so it is never left out.
        shown = [row for row in rows if row.number <= self._shown or row is chosen or row is rows[-1]]
        names = (name for row in shown for name in (*row.expression_variables, *row.body_variables))
        variables = sorted(dict.fromkeys(names), key=_column_order)
        steps = list(series.steps[:_MAX_LISTED]) if series else []
        if series and not any(step is series.shown for step in steps):
            steps.append(series.shown)
        ended = chosen if chosen and not chosen.is_replaced else None  # a node's records are of its last pod
        return {
            "series": series,
            "rows": shown,
            "left_out": len(rows) - len(shown),
            "steps": steps,
            "heading": rounds.heading,
            "memory_change": rounds.memory_change,
            "variables": [name for name in variables if name != "lastRetry.message"],  # it gets a line of its own
            "has_expression": any(row.node.attempt and row.node.attempt.expression_ran for row in rows),
            "chosen": chosen,
            "details": details.of(ended.node) if ended else None,
            "conditions": evaluations.conditions(ended.round.result, ended.node) if ended else (),
            "formulas": evaluations.formulas(ended.round.result, ended.node) if ended else {},
        }

    def _chosen(self) -> AttemptRow | None:
        rows = self.store.series.rows if self.store.series else ()
        return next((row for row in rows if row.key == self.store.selected_name), None)

    def on_member(self, value: str) -> None:
        self.store.select(value, show_lines=False)

    def on_toggle(self, name: str) -> None:
        series = self.store.series
        if series and name == self.store.selected_name:
            head = series.shown.head.name
            self.store.select(head if head != name else None, show_lines=False)
        else:
            self.on_show(name)

    def on_show(self, name: str) -> None:
        self.store.result_tab = self.name
        self.store.select(name, show_lines=False)
        if row := self._chosen():
            self.store.send_command("scroll", id="attempt-details")
            self.store.send_command("scroll", id=f"attempt-{row.number}")
            if row.location:
                self.store.show_lines(row.location.line, file=row.location.file)

    def on_more(self) -> None:
        self._shown += 4 * _PAGE_SIZE


def _column_order(name: str) -> tuple[bool, ...]:
    """`retries` first, then the exit code."""
    return "." in name, "exitCode" not in name
