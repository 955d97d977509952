"""The table of attempts: what each got, how it ended, what Argo decided, and the variables on both sides."""

from playground.app.views.base import Tab
from playground.explain import details, evaluations
from playground.explain.attempts import AttemptRow
from playground.model.document import Json

_PAGE_SIZE = 25


class Attempts(Tab):
    name = "attempts"
    title = "Attempts"
    template = "tabs/attempts.html"

    def reset(self) -> None:
        self._shown = _PAGE_SIZE

    def context(self) -> Json:
        rows = series.rows if (series := self.store.series) else ()
        run, chosen = self.store.run, self._chosen()
        # The last attempt says why Argo stopped, so it is never left out.
        shown = [row for row in rows if row.number <= self._shown or row is chosen or row is rows[-1]]
        names = (name for row in shown for name in (*row.expression_variables, *row.body_variables))
        variables = sorted(dict.fromkeys(names), key=_column_order)
        return {
            "series": series,
            "rows": shown,
            "left_out": len(rows) - len(shown),
            "variables": variables,
            "columns": lambda seen: map(seen.get, variables),
            "chosen": chosen,
            "details": details.of(chosen.node) if chosen else None,
            "conditions": evaluations.conditions(run.result, chosen.node) if run and chosen else (),
            "formulas": evaluations.formulas(run.result, chosen.node) if run and chosen else {},
        }

    def _chosen(self) -> AttemptRow | None:
        """The row of the chosen node or, if that is one of a group, the row that stands for it."""
        series, node = self.store.series, self.store.node
        if series is None or node is None:
            return None
        if own := next((row for row in series.rows if row.node is node), None):
            return own
        if node.attempt and node.name in series.members:
            return next((row for row in series.rows if row.number == node.attempt.index + 1), None)
        return None

    def on_toggle(self, name: str) -> None:
        chosen = self._chosen()
        if chosen and chosen.node.name == name:
            series = self.store.series
            self.store.select(series.key if series and series.key != name else None, show_lines=False)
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
    """`retries` first, then the exit codes; the long message comes last."""
    return "." in name, "exitCode" not in name, name.endswith("message")
