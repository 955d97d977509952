"""Templates merged with `templateDefaults`, cached for a run."""

from typing import NamedTuple

from playground.argo.controller.state.global_scope import volatile_names
from playground.argo.templates import Template, template_type, with_defaults
from playground.argo.workflow import Workflow
from playground.lang.go import json as go_json
from playground.model.document import Json, Place


class PreparedTemplate(NamedTuple):
    """A template merged with `templateDefaults`, before its arguments are bound."""

    template: Template
    data: Json
    type: str
    text_without_inputs: str
    volatile: frozenset[str]  # the `workflow.*` variables that it reads and that change during a run
    strategy_layers: tuple[Place, ...]


class TemplateCache:
    def __init__(self, workflow: Workflow, defaults: Json | None) -> None:
        self._workflow = workflow
        self._defaults = defaults
        self._prepared: dict[int, PreparedTemplate] = {}

    def prepare(self, template: Template) -> PreparedTemplate:
        if prepared := self._prepared.get(id(template)):
            return prepared
        defaults = self._defaults
        data = with_defaults(template.data, defaults, self._workflow.release) if defaults else template.data
        text = go_json.marshal({key: value for key, value in data.items() if key != "inputs"}, False)
        prepared = PreparedTemplate(
            template=template,
            data=data,
            type=template_type(data),
            text_without_inputs=text,
            volatile=volatile_names(f"{text}{data.get('inputs')}"),
            strategy_layers=self._strategy_layers(template, data),
        )
        if template.data.get("name"):  # an inline template is a new object for each call
            self._prepared[id(template)] = prepared
        return prepared

    def _strategy_layers(self, template: Template, merged: Json) -> tuple[Place, ...]:
        """A template's strategy merges with `templateDefaults`. The workflow's is used only if neither has one."""
        layers = self._workflow.layers
        if "retryStrategy" in merged:
            places = [template.place, *(layer.at("templateDefaults") for layer in layers)]
        else:
            places = list(layers)
        written = [place.at("retryStrategy") for place in places if place.at("retryStrategy").value is not None]
        return tuple(written) or (template.place,)
