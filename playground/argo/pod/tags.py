"""The last two passes over tags: the whole pod (`substitutePodParams`) and each patch (`processPodSpecPatch`)."""

import json
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from playground.argo import tags
from playground.argo.pod.error import Level, PodError
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import TagUse
from playground.model.releases import Release

_IN_THE_POD = ("volumes", "initContainers", "container", "script", "containerSet", "sidecars")
_ESCAPED_IN_JSON = re.compile(r'[<>&"\\\n\t]')


class PodTags(NamedTuple):
    """Tag replacement for one pod. Its variables no longer include `retries`, `lastRetry` or `node.name`."""

    variables: Callable[[], Mapping[str, str | None]]
    release: Release
    now: int
    log: dict[str, TagUse]

    def in_template(self, template: Json) -> Json:
        """Replace tags in the containers, and in the pod's JSON copy of the template, where Argo reads the patch."""
        carried = self._in_template_env_copy(template)
        held = {field: template[field] for field in _IN_THE_POD if field in template}
        return template | self.in_fields(held) | {"podSpecPatch": carried.get("podSpecPatch", "")}

    def in_fields(self, fields: Json) -> Json:
        try:
            # As in a real pod, the text ends in `}}`, which closes any stray `{{`.
            replaced: Json = json.loads(self._pass(go_json.marshal({"pod": fields}, False), self.variables()))["pod"]
        except ArgoError as error:
            raise self._tag_error(error) from None
        return replaced

    def in_patch(self, text: str, level: Level) -> str:
        """First without the inputs and then with them, so a tag that a global brings in is replaced in turn."""
        variables = self.variables()
        without_inputs = {name: value for name, value in variables.items() if not name.startswith("inputs.")}
        try:
            replaced: str = json.loads(self._pass(self._pass(go_json.marshal(text), without_inputs), variables))
        except ArgoError as error:
            message = "Failed to substitute the PodSpecPatch variables"
            raise PodError(message, ReasonCode.TAG_BROKEN, error.message, field="podSpecPatch", level=level) from None
        return replaced

    def _in_template_env_copy(self, template: Json) -> Json:
        """`ARGO_TEMPLATE` is JSON inside JSON, so its tags are met escaped twice, and Argo undoes that only once."""
        if not self.release.pod_template_carries_inputs and "inputs" in template:
            template = template | {"inputs": {"artifacts": template["inputs"].get("artifacts")}}
        outer = go_json.marshal({"env": {"value": go_json.marshal(template, False)}})
        try:
            replaced = tags.replace(outer, self.variables(), self.release, now=self.now)
            if replaced == outer:
                return template
            inner = json.loads(replaced)["env"]["value"]
            go_json.check(inner)
        except ArgoError as error:
            raise self._tag_error(error) from None
        carried: Json = json.loads(inner)
        return carried

    def _pass(self, text: str, variables: Mapping[str, str | None]) -> str:
        """A tag that is left again keeps the reason it was first left for, when more was in scope."""
        uses: dict[str, TagUse] = {}
        text = tags.replace(text, variables, self.release, now=self.now, log=uses)
        self.log.update({tag: use for tag, use in uses.items() if use.value is not None or tag not in self.log})
        return text

    def _tag_error(self, error: ArgoError) -> PodError:
        for use in self.log.values():
            if use.value is None and use.tag.startswith("{{=") and (found := _ESCAPED_IN_JSON.search(use.tag)):
                character = {"\n": "line break", "\t": "tab"}.get(found[0], f"`{found[0]}`")
                cause = (
                    f"`{use.tag}` was left as text. Argo meets it again, escaped twice, in the copy of the template "
                    f"that the pod carries, and cannot read its {character} there."
                )
                return PodError(error.message, ReasonCode.TAG_BROKEN, cause, tag=use.tag)
        return PodError(
            error.message, ReasonCode.TAG_BROKEN, "Replacing the tags that were left in the pod broke its JSON."
        )
