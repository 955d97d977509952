"""The tabs around the editor: the manifest's parameters, and the settings of the cluster that it runs on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground.app.state.run import ScenarioFileInEditor
from playground.app.views import fields
from playground.app.views.base import View, scenario_field
from playground.model.document import Json
from playground.model.scenario import FailedPodRestart
from playground.scenario.file.reading import MAX_NODES
from playground.scenario.reader import read


class Source(View):
    name = "source"
    template = "source.html"

    def context(self) -> Json:
        scenario, run = self.store.scenario, self.store.run
        declared = run.outline.parameters if run else ()
        settings = {
            "node_memory": scenario.node_memory,
            "node_count": scenario.node_count,
            "restarts": _restarts(scenario.controller.failed_pod_restart),
            "main_container": scenario.controller.main_container,
            "executor": scenario.controller.executor,
            "pattern": scenario.controller.transient_error_pattern,
            "defaults": scenario.controller.workflow_defaults,
        }
        shown = [self.field(action, {}, value) for action, value in settings.items()] if scenario.typed else []
        return {
            "declared": declared,
            "extra": [name for name in scenario.parameters if all(name != one.name for one in declared)],
            "unset": [one.name for one in declared if one.value is None and one.name not in scenario.parameters],
            "settings": settings,
            "settings_count": sum(value not in (None, "") for value in settings.values()),
            "invalid_settings": sum(bool(field.error) for field in shown),
            "holds_scenario_file": isinstance(self.store.error, ScenarioFileInEditor),
        }

    def on_open_scenario_file(self) -> None:
        self.store.open(read(self.store.scenario.manifest))

    def on_tab(self, name: str) -> None:
        self.store.source_tab = name

    @scenario_field(fields.TEXT, "parameters.{name}")
    def on_parameter(self, name: str, value: str) -> None:
        self.store.change(parameters={**self.store.scenario.parameters, name: value})

    def on_unset(self, name: str, field: str) -> None:
        self.store.send_command("focus", id=field)
        self.store.change(parameters={key: text for key, text in self.store.scenario.parameters.items() if key != name})

    @scenario_field(fields.optional(fields.SIZE), "cluster.nodeMemory")
    def on_node_memory(self, value: str | None) -> None:
        self.store.change(node_memory=value)

    @scenario_field(fields.PATTERN, "controller.transientErrorPattern")
    def on_pattern(self, value: str) -> None:
        self._change_controller(transient_error_pattern=value)

    @scenario_field(fields.yaml_mapping("spec"), "controller.workflowDefaults")
    def on_defaults(self, value: Mapping[str, Any] | None) -> None:
        self._change_controller(workflow_defaults=value)

    @scenario_field(fields.optional(fields.whole_number(1, MAX_NODES)), "cluster.nodes")
    def on_node_count(self, value: int | None) -> None:
        self.store.change(node_count=value)

    @scenario_field(fields.optional(fields.whole_number(0, 2**31 - 1)), "controller.failedPodRestart")
    def on_restarts(self, value: int | None) -> None:
        self._change_controller(failed_pod_restart=None if value is None else FailedPodRestart(True, value))

    @scenario_field(fields.yaml_mapping("resources"), "controller.mainContainer")
    def on_main_container(self, value: Mapping[str, Any] | None) -> None:
        self._change_controller(main_container=value)

    @scenario_field(fields.yaml_mapping("resources"), "controller.executor")
    def on_executor(self, value: Mapping[str, Any] | None) -> None:
        self._change_controller(executor=value)

    def _change_controller(self, **settings: Any) -> None:
        self.store.change(controller=replace(self.store.scenario.controller, **settings))


def _restarts(setting: FailedPodRestart | None) -> int | None:
    return setting.max_restarts if setting and setting.enabled else None
