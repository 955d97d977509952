"""Which variables can change the course of a run, as against those that only reach a container's command."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from playground.argo import tags
from playground.model.document import Json

_FOR_THE_JOB = frozenset(
    {"args", "command", "env", "source", "workingDir", "volumes", "volumeMounts", "artifacts", "metadata", "metrics"}
    | {"http", "manifest"}
)
_PER_ATTEMPT = re.compile(r"\{\{\s*=.*(?:retries|lastRetry)", re.DOTALL)  # it may break on a later attempt only
_ALL_PARAMETERS = re.compile(r"puts\W{1,3}parameters(?!\W{0,2}[.\[])")


class DecidingText:
    """The tags and expressions in the fields that Argo acts on, and in the parameters that flow into those.

    Parameters are followed by name alone, so it may hold too much.
    """

    def __init__(self, templates: Iterable[Json]) -> None:
        self._flows: defaultdict[str, list[str]] = defaultdict(list)
        self.text = "\n".join(piece for template in templates for piece in self._scan(template, "", None))
        while names := [name for name in self._flows if self.reads(name)]:
            self.text += "\n".join(["", *(piece for name in names for piece in self._flows.pop(name))])

    def reads(self, parameter: str) -> bool:
        named = rf"parameters\W{{1,3}}{re.escape(parameter)}(?!\w)"
        return bool(re.search(named, self.text) or _ALL_PARAMETERS.search(self.text))

    def _scan(self, value: Any, key: str, flow: list[str] | None) -> Iterator[str]:
        """The deciding pieces of a field. Those that only might decide are added to `flow`."""
        if isinstance(value, dict):
            if key == "parameters":
                flow = self._flows[value.get("name", "")]
            for name, child in value.items():
                yield from self._scan(child, name, [] if name in _FOR_THE_JOB else flow)
        elif isinstance(value, list):
            for child in value:
                yield from self._scan(child, key, flow)
        elif isinstance(value, str):
            for piece in [value] if key in ("expression", "parameter") else tags.find(value):
                if flow is None or _PER_ATTEMPT.match(piece):
                    yield piece
                else:
                    flow.append(piece)
