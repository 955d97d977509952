"""The dialog in which a recipe is chosen, filled in and previewed, and the failures that are offered afterwards."""

from typing import Any

from playground.app.components import fix_curves
from playground.app.state.jobs import Job, JobContext
from playground.app.state.store import Store
from playground.app.views import fields
from playground.app.views.base import FieldState, View
from playground.app.views.fields import FieldType
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.recipes import RECIPES, drafting
from playground.recipes.drafting import Draft, Proposal, Request
from playground.recipes.recipe import Question, Recipe
from playground.recipes.strategy import MAX_LIMIT
from playground.support import words

_FIELD_TYPES: dict[str, FieldType[Any]] = {
    "count": fields.whole_number(1, MAX_LIMIT),
    "size": fields.SIZE,
    "duration": fields.DURATION,
    "choice": fields.TEXT,
}
_NEW_WORKFLOW = ""  # in the list of templates


class RecipeDemonstrations(View):
    """A bar under the editor. It shows for as long as the text is as a recipe left it."""

    name = "recipe-demos"
    template = "recipe_demos.html"

    def reset(self) -> None:
        self._written: Proposal | None = None

    def offer(self, proposal: Proposal) -> None:
        self._written = proposal

    def context(self) -> Json:
        scenario, proposal = self.store.scenario, self._written
        if proposal is None or proposal.after.texts != scenario.texts:
            return {"offered": ()}
        shown = [proposal.failures(one, scenario.failures) == scenario.failures for one in proposal.plan.demonstrations]
        return {"offered": list(zip(proposal.plan.demonstrations, shown, strict=True))}

    def on_show(self, position: int) -> None:
        if proposal := self._written:
            self.store.select(None)
            self.store.load_failures(
                proposal.failures(proposal.plan.demonstrations[position], self.store.scenario.failures)
            )

    def on_close(self) -> None:
        self._written = None
        self.store.send_command("focus", id="open-recipes")


class Recipes(View):
    name = "recipes"
    template = "recipes.html"

    def __init__(self, store: Store, context: JobContext) -> None:
        self._drafting: Job[Draft] = Job(context)
        self._checking: Job[tuple[Finding, ...] | None] = Job(context)
        self.demonstrations = RecipeDemonstrations(store)
        self._is_open = False
        self._template: str | None = None
        super().__init__(store)
        store.param.watch(self._draft, "scenario")

    def reset(self) -> None:
        if self._is_open:
            self.store.send_command("dialog", id=self.name, open=False)
        self.on_closed()

    def context(self) -> Json:
        draft = self._drafting.value
        proposal = draft and draft.proposal
        return {
            "is_open": self._is_open,
            "recipes": RECIPES.values(),
            "recipe": self._recipe,
            "is_new": self._is_new,
            "templates": self._templates,
            "job": self._drafting,
            "draft": draft,
            "check": self._checking,
            "is_valid": not self._read_answers()[1],
            "charts": [fix_curves.chart(one) for one in proposal.curves] if proposal else (),
        }

    def answer_field(self, question: Question) -> FieldState:
        """The text of a question's field: as typed, or else its default."""
        usual = _FIELD_TYPES[question.kind].format(question.default)
        return FieldState(self._typed.get(question.key, usual), self._read_answers()[1].get(question.key, ""))

    def on_open(self, fresh: bool = False) -> None:
        """With `fresh`, or an empty editor, the recipe starts a new workflow."""
        self.on_closed()
        self._is_open, self._is_new = True, fresh or not self.store.scenario.manifest.strip()
        series = self.store.series
        self._template = series.rows[0].node.qualified_template if series and series.rows else None
        self.store.send_command("dialog", id=self.name)

    def on_closed(self) -> None:
        """The browser sends this once it has closed the dialog."""
        self._is_open = self._is_new = False
        self._template = None
        self._templates: tuple[str, ...] = ()  # those of the visitor's workflow
        self._choose(None)

    def on_choose(self, key: str) -> None:
        self._choose(RECIPES[key])
        self.store.send_command("focus", id="recipe-title")

    def on_back(self) -> None:
        if self._recipe:
            self.store.send_command("focus", id=f"recipe-{self._recipe.key}")
        self._choose(None)

    def on_template(self, value: str) -> None:
        self._is_new, self._template = value == _NEW_WORKFLOW, value
        self._draft()

    def on_start_new(self) -> None:
        self.on_template(_NEW_WORKFLOW)
        self.store.send_command("focus", id="recipe-title")

    def on_answer(self, key: str, value: str) -> None:
        if self._typed.get(key) != value:
            self._typed[key] = value
            self._draft()

    def on_review(self) -> None:
        """Enter in a field only leads to the button, so that the lines are seen before they are written."""
        self.store.send_command("focus", id="apply-recipe")

    def on_apply(self) -> None:
        """Write the proposal that is on show. If a newer one is on its way, it is written when it comes."""
        store, draft = self.store, self._drafting.value
        self._applies_when_ready = self._drafting.running
        if (
            not (self._drafting.fresh and draft and draft.proposal and draft.proposal.changes)
            or self._read_answers()[1]
        ):
            return
        recipe, proposal = draft.request.recipe, draft.proposal
        self.reset()
        if draft.request.is_new:
            store.open(proposal.after)
        else:
            message = f"Written: {words.sentence(recipe.title)}"
            store.change_with_undo(message, manifest=proposal.after.manifest, files=proposal.after.files)
            file, changed = next(iter(proposal.changes.items()))
            store.show_change(changed, file)
        self.demonstrations.offer(proposal)
        store.send_command("focus", id="recipe-demo-0")

    def _choose(self, recipe: Recipe | None) -> None:
        self._recipe = recipe
        self._typed: dict[str, str] = {}
        self._drafting.value = None
        self._draft()

    def _read_answers(self) -> tuple[Json, dict[str, str]]:
        """The values that were typed, and what is wrong with the others, each by its question's key."""
        values, errors = {}, {}
        for question in self._drafting.value.questions if self._drafting.value else ():
            try:
                if question.key in self._typed:
                    values[question.key] = _FIELD_TYPES[question.kind].parse(self._typed[question.key])
            except ScenarioError as error:
                errors[question.key] = error.message
        return values, errors

    def _draft(self, *_: object) -> None:
        self._applies_when_ready = False
        self._checking.cancel()
        if self._recipe is None:
            self._drafting.cancel()
            return
        answers, result = self._read_answers()[0], self.store.run.result if self.store.run else None
        request = Request(self._recipe, self.store.scenario, self._is_new, self._template, answers, result)
        self._drafting.start(drafting.draft(request), on_done=self._take_draft)

    def _take_draft(self) -> None:
        if not (self._drafting.fresh and (draft := self._drafting.value)):
            return
        if not draft.request.is_new:
            self._templates = draft.templates
        if draft.proposal and draft.proposal.changes:
            self._checking.start(drafting.new_warnings(draft.proposal))
        if self._applies_when_ready:
            self.on_apply()
