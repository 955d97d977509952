"""The tabs around the editor: the manifest's parameters, and the settings of the cluster that it runs on."""

from dataclasses import replace

import yaml

from playground.app.views import fields
from playground.app.views.base import View
from playground.lang.go import regex
from playground.model.document import Json
from playground.model.errors import ArgoError, NotSimulated, OverBudget, ScenarioError
from playground.support.yaml.tree import parse_value


class Source(View):
    name = "source"
    template = "source.html"

    def reset(self) -> None:
        self._defaults_typed: tuple[object, str] = (None, "")  # so that the visitor's layout and comments stay

    def context(self) -> Json:
        scenario, run = self.store.scenario, self.store.run
        declared = run.outline.parameters if run else ()
        controller = scenario.controller
        return {
            "declared": declared,
            "extra": [name for name in scenario.parameters if all(name != one.name for one in declared)],
            "unset": [one.name for one in declared if one.value is None and one.name not in scenario.parameters],
            "settings": sum(
                map(bool, (scenario.node_memory, controller.transient_error_pattern, controller.workflow_defaults))
            ),
            "defaults": self._defaults_text() if self.store.source_tab == "cluster" else "",
        }

    def _defaults_text(self) -> str:
        defaults = self.store.scenario.controller.workflow_defaults
        value, text = self._defaults_typed
        if value == defaults:
            return text
        return yaml.safe_dump(dict(defaults), sort_keys=False, allow_unicode=True) if defaults else ""

    def on_tab(self, name: str) -> None:
        self.store.source_tab = name

    def on_parameter(self, name: str, value: str) -> None:
        self.store.change(parameters={**self.store.scenario.parameters, name: value})

    def on_unset(self, name: str, field: str) -> None:
        self.store.send_command("focus", id=field)
        self.store.change(parameters={key: text for key, text in self.store.scenario.parameters.items() if key != name})

    def on_node_memory(self, value: str) -> None:
        self.store.change(node_memory=fields.size(value) if value.strip() else None)

    def on_pattern(self, value: str) -> None:
        try:
            regex.check(value)
        except (ArgoError, NotSimulated, OverBudget) as error:
            raise ScenarioError(str(error)) from None
        self.store.change(controller=replace(self.store.scenario.controller, transient_error_pattern=value))

    def on_defaults(self, value: str) -> None:
        try:
            defaults = parse_value(value)
        except ScenarioError as error:
            raise ScenarioError(str(error)) from None
        if not isinstance(defaults, dict | None):
            raise ScenarioError("Give a mapping that starts with `spec:`.")
        self.store.change(controller=replace(self.store.scenario.controller, workflow_defaults=defaults))
        self._defaults_typed = (defaults, value)
