"""What the editor shows inside the text, and the actions that it offers there. Its browser side is static/js/editor/.

The browser counts in UTF-16 code units, and its text has only `\\n` line ends.
"""

from collections.abc import Callable, Sequence

from playground.app import lessons
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.templating import prose, render
from playground.app.views.base import View
from playground.assist import tag_values
from playground.assist.completion import complete
from playground.assist.hover import hover
from playground.assist.suggestion import CARET, Suggestion
from playground.assist.tag_values import Evaluated
from playground.assist.underlines import underline
from playground.explain import attempts, nodes
from playground.model.document import Json
from playground.model.findings import Finding
from playground.model.location import Location
from playground.support import words
from playground.support.lines import split_lines
from playground.support.work import Work

_MAX_MARKERS = 200
_MAX_FORMULAS = 500
_MAX_SUGGESTIONS = 5000


class EditorAssistant(View):
    """It has no region. It answers the editor's requests, and gives the renderer its markers and formula values."""

    name = "editor"

    def __init__(self, store: Store, findings_tab: View, hides_run: Callable[[], bool]) -> None:
        """While `hides_run()`, a lesson waits for a prediction, and nothing here may give its answer away."""
        super().__init__(store)
        self._findings_tab = findings_tab
        self._hides_run = hides_run
        self._values = store.derive(_tag_values, lambda: (self._file, store.series and store.series.shown.head.name))

    @property
    def _file(self) -> str | None:
        """The file in the editor; None for the manifest."""
        return self.store.editor.file

    @property
    def _text(self) -> str:
        return self.store.scenario.text_of(self._file)

    # Decorations. While newer ones are being computed there are none to send, and the browser moves the old ones along.

    def commands(self) -> dict[str, Json]:
        """The arguments of the commands `markers` and `values`, as far as they are known for the present text."""
        store = self.store
        if store.busy:
            return {}
        lines = split_lines(self._text)
        # So that the browser can tell if it shows another text by now.
        text = {"file": self._file, "length": _utf16_length("\n".join(lines))}
        markers = None
        if (found := self._markers()) is not None:
            markers = [marker | _range(lines, at) for at, marker in found if at and at.file == self._file]
        commands: dict[str, Json] = {"markers": {**text, "markers": markers, "isError": bool(store.error)}}
        if (values := self._formula_values()) is not None:
            commands["values"] = {**text, "values": values}
        return commands

    def _markers(self) -> list[tuple[Location | None, Json]] | None:
        store, job = self.store, self.store.findings
        if not self._text.strip():
            return []
        if error := store.error:
            return [(error.location, {"severity": "error", "message": prose(error.message)})]
        if self._hides_run():
            return []
        if job.fresh and job.value is not None:
            return [(each.location, _marker(each, place)) for place, each in enumerate(job.value[:_MAX_MARKERS])]
        if store.run is None or (job.running and job.value is not None):
            return None
        return [(each.location, _marker(each, None)) for each in store.findings_of_run[:_MAX_MARKERS]]

    def _formula_values(self) -> list[Json] | None:
        if self._hides_run():
            return []
        if not self._values.fresh:
            return None
        formulas = [each for each in self._values.value or () if each.is_formula]
        return [{"line": each.end.line, "text": each.summary} for each in formulas[:_MAX_FORMULAS]]

    # Requests. Each has the text before and after a position, which may be newer than the scenario's.

    def complete(self, before: str, after: str, explicit: bool) -> Json:
        completion = complete(before, after, self.store.scenario, explicit)
        return {
            "typed": completion.typed,
            "replacedBefore": completion.replaced_before,
            "replacedAfter": completion.replaced_after,
            "options": [self._option(each) for each in completion.suggestions[:_MAX_SUGGESTIONS]],
        }

    def _option(self, suggestion: Suggestion) -> Json:
        before_caret, _, after_caret = suggestion.text.partition(CARET)
        explained = {} if self._hides_run() else {"detail": suggestion.detail, "help": prose(suggestion.help)}
        return {
            "label": suggestion.label,
            "kind": suggestion.kind,
            "beforeCaret": before_caret,
            "afterCaret": after_caret,
            "continues": suggestion.continues,
            **explained,
        }

    def hover(self, before: str, after: str) -> Json | None:
        store, text, hidden = self.store, before + after, self._hides_run()
        is_current = self._values.fresh and not hidden and text == "\n".join(split_lines(self._text))
        found = hover(text, len(before), store.scenario, (self._values.value or ()) if is_current else ())
        if found is None:
            return None
        wanted = found.help and found.help.lesson
        lesson = next((example for example in lessons.lessons() if example.name == wanted), None)
        step = ""
        if found.evaluated and found.evaluated.other_steps and store.run:
            step = nodes.title(store.run.result, nodes.call_of(store.run.result, found.evaluated.values[0].node))
        return {
            "from": _utf16_length(text[: found.start]),
            "to": _utf16_length(text[: found.end]),
            "html": render("hover.html", hover=found, lesson=lesson, step=step, hidden=hidden),
        }

    # Actions

    def on_preview(self, place: int, code: str) -> None:
        self.store.result_tab = self._findings_tab.name
        self._findings_tab.handle("preview", {"place": place, "code": code})

    def on_lesson(self, name: str) -> None:
        self.store.open(lessons.lesson(name))


def _tag_values(run: Run, file: str | None, series_key: str | None) -> Work[Sequence[Evaluated]]:
    series = attempts.series_of(run.series, run.result, series_key) if series_key else None
    return tag_values.evaluate(
        run.result, file, next((row.node for row in series.current_rows), None) if series else None
    )


def _marker(finding: Finding, place: int | None) -> Json:
    """`place` is the finding's index in the Findings tab, where its fix is shown and applied."""
    marker: Json = {"severity": finding.severity, "message": prose(finding.message)}
    if finding.fix and place is not None:
        marker["fix"] = {
            "title": prose(words.sentence(finding.fix.title)),
            "args": {"place": place, "code": finding.code},
        }
    return marker


def _range(lines: Sequence[str], location: Location) -> Json:
    line, start, end = underline(lines, location)
    return {"line": line, "from": _utf16_length(lines[line - 1][:start]), "to": _utf16_length(lines[line - 1][:end])}


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
