"""From a template to the pod that the API server stores (`createWorkflowPod`).

The steps come in Argo's order, since the first error is the one reported: the deadline, the tags that are left, the
patches, the images' entrypoints, `timeout`, and at last the API server.
"""

import re
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from playground.argo import tags as argo_tags
from playground.argo.pod import layout as pod_layout
from playground.argo.pod import patch as pod_patch
from playground.argo.pod import record
from playground.argo.pod.error import Level, PodError
from playground.argo.pod.layout import OWN_DEADLINE, Workload
from playground.argo.pod.settings import PodSettings
from playground.argo.pod.tags import PodTags
from playground.cluster import admission, pod_spec
from playground.cluster.limit_range import LimitRanges
from playground.cluster.quota import Quotas
from playground.lang.go.duration import whole_number
from playground.lang.go.fmt import quote
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import PatchUse, Pod, TagUse
from playground.model.releases import Release

_MAX_CACHED = 1024
_LARGEST_SHARED = 20_000  # characters
_IMAGE_REFERENCE = re.compile(r"([\w.:-]+/)?[a-z0-9_./-]+(:[\w.-]{1,128})?(@sha256:[0-9a-f]{64})?", re.ASCII)


class _AdmittedPod(NamedTuple):
    """A patched and admitted pod that similar pods share. `pod` still has the placeholders of `layout`."""

    pod: Pod
    review: admission.Review


@lru_cache(maxsize=256)
def _shared_cache_slot(setting: Hashable, key: Hashable) -> list[_AdmittedPod]:
    """A slot for one admitted pod that is kept across runs, since trial runs and edits mostly build the same pods."""
    return []


class PodBuilder:
    """Builds the pods of one run. `spec` is the workflow's, with its global tags replaced."""

    def __init__(self, release: Release, spec: Json, settings: PodSettings) -> None:
        self._release = release
        self._spec = spec
        self._settings = settings
        self._limit_ranges = LimitRanges(settings.limit_ranges)
        self._quotas = Quotas(settings.quotas)
        self._labels = spec.get("podMetadata", {}).get("labels", {})
        self._admitted: dict[Hashable, _AdmittedPod] = {}
        self._context_key = (
            release,
            repr((settings, {key: value for key, value in spec.items() if key != "templates"})),
        )
        self.work = 0  # characters parsed and validated so far, for the run's budget

    def build(
        self,
        template: Json,
        template_text: str,
        variables: Callable[[], Mapping[str, str | None]],
        *,
        node_name: str,
        pod_name: str,
        now: int,
        workflow_deadline: int | None,
        timeout_deadline: Callable[[], int | None],
        tags: dict[str, TagUse],
        patches: list[PatchUse],
        boundary: Json | None = None,
    ) -> Pod | None:
        """The pod, or None if the workflow has no time left for one. Raises PodError.

        `template_text` is the template's JSON and `boundary` the steps or DAG template that called it. `variables` are
        asked for only if a tag is left. Deadlines are absolute; `timeout` is asked for its own last, since that too can
        raise. What became of each tag and patch is added to `tags` and `patches`.
        """
        deadline = _template_deadline(template)
        if workflow_deadline is not None:
            if (left := _seconds_left(workflow_deadline, now)) <= 0:
                return None
            deadline = left if deadline is None else min(deadline, left)

        scope = PodTags(variables, self._release, now, tags)
        if "{{" in template_text:
            template = scope.in_template(template)
        inherited = self._inherited_fields(template, boundary, scope)
        labels = inherited.pop("labels")
        self._add_patches(template, scope, patches)

        main_defaults = self._settings.main_container
        if main_defaults and "{{" in repr(main_defaults):
            main_defaults = scope.in_fields(main_defaults)
        work = pod_layout.workload(template, self._release, main_defaults, self._settings.executor)
        key = (pod_layout.shape(template, work), repr(inherited) if any(inherited.values()) else "", *patches)
        if (admitted := self._admitted.get(key)) is None:
            if len(self._admitted) == _MAX_CACHED:
                self._admitted.clear()
            size = sum(len(patch.text) for patch in patches)
            self.work += size + len(template_text) // 10
            is_small = size + len(template_text) + len(self._context_key[1]) < _LARGEST_SHARED
            known = _shared_cache_slot(self._context_key, key) if is_small else []
            if not known:
                known.append(self._admit(template, work, inherited, patches))
            admitted = self._admitted[key] = known[0]

        if admitted.pod.active_deadline is not OWN_DEADLINE:
            deadline = admitted.pod.active_deadline
        if (ends_at := timeout_deadline()) is not None and (deadline := _seconds_left(ends_at, now)) <= 1:
            cause = "`timeout` leaves the pod one second or less, so Argo does not start it."
            raise PodError(f"{node_name} exceeded its deadline", ReasonCode.TIMEOUT, cause, field="timeout")
        if refusal := admitted.review.refusal(pod_name, labels, deadline):
            raise _refused(refusal, template, work, patches)
        pod = record.fill_placeholders(admitted.pod, pod_name, work.main, deadline)
        if self._quotas and (error := self._quotas.unspecified(pod, admitted.review.containers)):
            raise PodError(f"pods {quote(pod_name)} is forbidden: {error}", ReasonCode.POD_REFUSED, error)
        return pod

    def _inherited_fields(self, template: Json, boundary: Json | None, scope: PodTags) -> Json:
        """The fields that a pod can inherit. Labels add up; of the others the nearest wins."""
        spec = self._spec
        boundary = boundary if boundary and self._release.inherits_boundary_node_selector else {}
        affinity = template.get("affinity") or boundary.get("affinity") or spec.get("affinity") or {}
        fields = {
            "labels": self._labels | template.get("metadata", {}).get("labels", {}),
            "nodeSelector": template.get("nodeSelector")
            or boundary.get("nodeSelector")
            or spec.get("nodeSelector")
            or None,
            "affinity": {"nodeAffinity": affinity["nodeAffinity"]} if "nodeAffinity" in affinity else None,
            "serviceAccountName": template.get("serviceAccountName") or spec.get("serviceAccountName"),
            "priorityClassName": template.get("priorityClassName") or spec.get("podPriorityClassName"),
        }
        return scope.in_fields(fields) if any(fields.values()) and "{{" in repr(fields) else fields

    def _add_patches(self, template: Json, scope: PodTags, patches: list[PatchUse]) -> None:
        if text := self._spec.get("podSpecPatch"):
            patches.append(PatchUse("workflow", scope.in_patch(text, "workflow") if "{{" in text else text))
        if text := template.get("podSpecPatch"):
            patches.append(PatchUse("template", scope.in_patch(text, "template") if "{{" in text else text))

    def _admit(self, template: Json, work: Workload, inherited: Json, patches: list[PatchUse]) -> _AdmittedPod:
        spec = _patched(pod_layout.lay_out(template, work, inherited, self._spec, self._release), patches)
        if not self._release.pod_spec_has_resources:
            spec.pop("resources", None)
        containers = spec.get("containers", [])
        for container in containers:
            self._check_entrypoint(container, work, patches)

        review = admission.review(spec, self._limit_ranges)
        return _AdmittedPod(record.describe(template, work, spec, review), review)

    def _check_entrypoint(self, container: Json, work: Workload, patches: list[PatchUse]) -> None:
        image, name = container.get("image", ""), container.get("name", "")
        if container.get("command") or name == "wait" or _IMAGE_REFERENCE.fullmatch(image):
            return
        message = (
            f"failed to look-up entrypoint/cmd for image {quote(image)}, you must either explicitly specify the "
            "command, or list the image's command in the index: https://argo-workflows.readthedocs.io/en/"
            f"{self._release.docs_version}/workflow-executors/#emissary-emissary: could not parse reference: {image}"
        )
        index = _last_patch(patches, partial(pod_patch.names_container, name=name))
        if image or index < 0 or name == work.main_name:
            problem = f"`{image}` is not the name of an image" if image else "it has no image"
            raise PodError(
                message, ReasonCode.ERROR, f"The container `{name}` has no command, and {problem}.", field=work.kind
            )
        cause = (
            f"The pod has no container `{name}`, so the patch adds one, with no image. "
            f"The container that does the work is called `{work.main_name}`."
        )
        raise _patch_error(patches, index, message, cause)


def _seconds_left(deadline: int, now: int) -> int:
    """The controller's clock is always a moment past the second, and it rounds down."""
    return deadline - now - 1


def _template_deadline(template: Json) -> int | None:
    written: int | str | None = template.get("activeDeadlineSeconds")
    if not isinstance(written, str):
        return written
    if (seconds := whole_number(written)) is None:
        cause = f"`activeDeadlineSeconds` is `{written}`, which is not a whole number."
        raise PodError(
            f"value '{written}' cannot be resolved to an int", ReasonCode.ERROR, cause, field="activeDeadlineSeconds"
        )
    return seconds


def _patched(spec: Json, patches: list[PatchUse]) -> Json:
    index = -1
    try:
        for index, patch in enumerate(patches):  # noqa: B007
            spec = pod_patch.apply(spec, patch.text)
        return pod_spec.decode(spec)
    except ArgoError as error:
        if not patches:
            raise PodError(error.message, ReasonCode.ERROR, error.message) from None
        names_tag = isinstance(error, pod_spec.TagInQuantity)
        failure = _patch_error(patches, index, "Error applying PodSpecPatch", error.message, names_tag=names_tag)
        raise failure.at_offset(error.offset) from None


def _patch_error(patches: list[PatchUse], index: int, message: str, cause: str, *, names_tag: bool = False) -> PodError:
    """Record `cause` on the patch at `index`. Unless it `names_tag` already, a tag left in the patch is mentioned."""
    patch = patches[index] = patches[index]._replace(error=cause)
    tag = next(iter(argo_tags.find(patch.text)), "")
    if tag and not names_tag:
        cause = f"`{tag}` was left as text. {cause}"
    return PodError(
        message, ReasonCode.PATCH_BROKEN, cause, field="podSpecPatch", level=patch.level, tag=tag, text=patch.text
    )


def _last_patch(patches: list[PatchUse], matches: Callable[[str], bool]) -> int:
    return max((index for index, patch in enumerate(patches) if matches(patch.text)), default=-1)


def _refused(refusal: admission.Refusal, template: Json, work: Workload, patches: list[PatchUse]) -> PodError:
    """The error points at the last patch that sets the refused field, or else at the template."""
    level: Level = "template"
    field = refusal.field
    if (index := _last_patch(patches, partial(pod_patch.sets_field, field=field))) >= 0:
        field, level = "podSpecPatch", patches[index].level
    elif field not in template:
        field = f"{work.kind}.{field}" if field in work.main else ""
    return PodError(refusal.message, ReasonCode.POD_REFUSED, refusal.errors, field=field, level=level)
