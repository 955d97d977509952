"""From a template to the pod that the API server stores (`createWorkflowPod`).

The steps come in Argo's order, since the first fault is the one reported: the deadline, the tags that are left, the
patches, the images' entrypoints, `timeout`, and at last the API server.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from playground.argo.pod import layout as pod_layout
from playground.argo.pod import patch as pod_patch
from playground.argo.pod.error import PodError
from playground.argo.pod.layout import ARGO_VARIABLE, OWN_ARGS, OWN_DEADLINE, StandIn, Workload
from playground.argo.pod.tags import PodTags
from playground.cluster import admission, pod_spec
from playground.cluster.limit_range import LimitRanges
from playground.cluster.resources import Resources
from playground.lang.go.duration import whole_number
from playground.lang.go.fmt import quote
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.records import PatchUse, Pod, TagUse
from playground.model.releases import Release

IMAGE_ARGS = ("sh",)
"""Where no command is given, Argo asks the registry what the image runs. We take every image to run a shell."""

_MAX_PLANS = 1024
_LARGEST_REMEMBERED = 20_000  # characters
_IMAGE_REFERENCE = re.compile(r"([\w.:-]+/)?[a-z0-9_./-]+(:[\w.-]{1,128})?(@sha256:[0-9a-f]{64})?", re.ASCII)


class _Plan(NamedTuple):
    """What like pods have in common. `pod` still has the stand-ins of `pod_layout`."""

    pod: Pod
    review: admission.Review


@lru_cache(maxsize=256)
def _remembered(setting: Hashable, key: Hashable) -> list[_Plan]:
    """Room for one plan that outlasts its run, since trial runs and edits mostly build the same pods again."""
    return []


class PodBuilder:
    """Builds the pods of one run. `spec` is the workflow's, with its global tags replaced."""

    def __init__(self, release: Release, spec: Json, limit_ranges: Sequence[Json]) -> None:
        self._release = release
        self._spec = spec
        self._limit_ranges = LimitRanges(limit_ranges)
        self._labels = spec.get("podMetadata", {}).get("labels", {})
        self._plans: dict[Hashable, _Plan] = {}
        self._setting = release, repr((limit_ranges, {key: value for key, value in spec.items() if key != "templates"}))
        self.work = 0  # a running count of the characters that new kinds of pod have needed parsed and checked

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
        settings = self._settings(template, boundary, scope)
        labels = settings.pop("labels")
        self._add_patches(template, scope, patches)

        work = pod_layout.workload(template, self._release)
        key = (pod_layout.shape(template, work), repr(settings) if any(settings.values()) else "", *patches)
        if (plan := self._plans.get(key)) is None:
            if len(self._plans) == _MAX_PLANS:
                self._plans.clear()
            size = sum(len(patch.text) for patch in patches)
            self.work += size + len(template_text) // 10
            is_small = size + len(template_text) + len(self._setting[1]) < _LARGEST_REMEMBERED
            known = _remembered(self._setting, key) if is_small else []
            if not known:
                known.append(self._plan(template, work, settings, patches))
            plan = self._plans[key] = known[0]

        if plan.pod.active_deadline is not OWN_DEADLINE:
            deadline = plan.pod.active_deadline
        if (ends_at := timeout_deadline()) is not None and (deadline := _seconds_left(ends_at, now)) <= 1:
            cause = "`timeout` leaves the pod one second or less, so Argo does not start it."
            raise PodError(f"{node_name} exceeded its deadline", "timeout", cause, field="timeout")
        if refusal := plan.review.refusal(pod_name, labels, deadline):
            raise _refused(refusal, template, work, patches)
        return _filled_in(plan.pod, pod_name, work.main, deadline)

    def _settings(self, template: Json, boundary: Json | None, scope: PodTags) -> Json:
        """The fields that a pod can inherit. Labels add up; of the others the nearest wins."""
        spec, selector = self._spec, template.get("nodeSelector")
        if not selector and boundary and self._release.inherits_boundary_node_selector:
            selector = boundary.get("nodeSelector")
        settings = {
            "labels": self._labels | template.get("metadata", {}).get("labels", {}),
            "nodeSelector": selector or spec.get("nodeSelector") or None,
            "serviceAccountName": template.get("serviceAccountName") or spec.get("serviceAccountName"),
            "priorityClassName": template.get("priorityClassName") or spec.get("podPriorityClassName"),
        }
        return scope.in_fields(settings) if any(settings.values()) and "{{" in repr(settings) else settings

    def _add_patches(self, template: Json, scope: PodTags, patches: list[PatchUse]) -> None:
        if text := self._spec.get("podSpecPatch"):
            patches.append(PatchUse("workflow", scope.in_patch(text, "workflow") if "{{" in text else text))
        if text := template.get("podSpecPatch"):
            patches.append(PatchUse("template", scope.in_patch(text, "template") if "{{" in text else text))

    def _plan(self, template: Json, work: Workload, settings: Json, patches: list[PatchUse]) -> _Plan:
        spec = _patched(pod_layout.lay_out(template, work, settings, self._spec, self._release), patches)
        if not self._release.pod_spec_has_resources:
            spec.pop("resources", None)
        containers = spec.get("containers", [])
        for container in containers:
            self._check_entrypoint(container, work, patches)

        review = admission.review(spec, self._limit_ranges)
        pairs = zip(containers, review.containers, strict=True)
        main, resources = next(
            (pair for pair in pairs if pair[0].get("name") == work.main_name), ({}, Resources({}, {}))
        )
        return _Plan(_describe(spec, main, resources), review)

    def _check_entrypoint(self, container: Json, work: Workload, patches: list[PatchUse]) -> None:
        image, name = container.get("image", ""), container.get("name", "")
        if container.get("command") or name == "wait" or _IMAGE_REFERENCE.fullmatch(image):
            return
        message = (
            f"failed to look-up entrypoint/cmd for image {quote(image)}, you must either explicitly specify the "
            "command, or list the image's command in the index: https://argo-workflows.readthedocs.io/en/"
            f"{self._release.docs_version}/workflow-executors/#emissary-emissary: could not parse reference: {image}"
        )
        index = _last_to_mention(name, patches)
        if image or index < 0 or name == work.main_name:
            fault = f"`{image}` is not the name of an image" if image else "it has no image"
            raise PodError(message, "error", f"The container `{name}` has no command, and {fault}.", field=work.kind)
        cause = (
            f"The pod has no container `{name}`, so the patch adds one, with no image. "
            f"The container that does the work is called `{work.main_name}`."
        )
        raise _blame(patches, index, message, cause)


def _seconds_left(deadline: int, now: int) -> int:
    """The controller's clock is always a moment past the second, and it rounds down."""
    return deadline - now - 1


def _template_deadline(template: Json) -> int | None:
    written: int | str | None = template.get("activeDeadlineSeconds")
    if not isinstance(written, str):
        return written
    if (seconds := whole_number(written)) is None:
        cause = f"`activeDeadlineSeconds` is `{written}`, which is not a whole number."
        raise PodError(f"value '{written}' cannot be resolved to an int", "error", cause, field="activeDeadlineSeconds")
    return seconds


def _patched(spec: Json, patches: list[PatchUse]) -> Json:
    index = -1
    try:
        for index, patch in enumerate(patches):  # noqa: B007
            spec = pod_patch.apply(spec, patch.text)
        return pod_spec.decode(spec)
    except ArgoError as error:
        if not patches:
            raise PodError(error.message, "error", error.message) from None
        raise _blame(patches, index, "Error applying PodSpecPatch", error.message) from None


def _blame(patches: list[PatchUse], index: int, message: str, cause: str) -> PodError:
    patch = patches[index] = patches[index]._replace(error=cause)
    left = re.search(r"\{\{.*?\}\}", patch.text, re.DOTALL)
    if left and "left as text" not in cause:
        cause = f"`{left[0]}` was left as text. {cause}"
    return PodError(
        message, "patch-broken", cause, field="podSpecPatch", level=patch.level, tag=left[0] if left else ""
    )


def _last_to_mention(word: str, patches: list[PatchUse]) -> int:
    return max((index for index, patch in enumerate(patches) if word in patch.text), default=-1)


def _refused(refusal: str, template: Json, work: Workload, patches: list[PatchUse]) -> PodError:
    """Points at the last patch that sets the field that the API server names first, or else at the template."""
    fault = refusal.partition(": ")[2]
    found = re.match(r"\[?(?:spec\.)?(?:\w+\[\d+\]\.)?(\w+)", fault)
    field = found[1] if found and " is invalid: " in refusal else "resources"
    if (index := _last_to_mention(field, patches)) >= 0:
        return PodError(refusal, "pod-refused", fault, field="podSpecPatch", level=patches[index].level)
    field = field if field in template else f"{work.kind}.{field}" if field in work.main else ""
    return PodError(refusal, "pod-refused", fault, field=field)


def _describe(spec: Json, main: Json, resources: Resources) -> Pod:
    request, limit = resources.requests.get("memory"), resources.limits.get("memory")
    literals = [entry for entry in main.get("env", ()) if "valueFrom" not in entry]
    return Pod(
        name="",
        requests={name: amount.canonical for name, amount in resources.requests.items()},
        limits={name: amount.canonical for name, amount in resources.limits.items()},
        image=main.get("image", ""),
        args=tuple(main.get("args", () if main.get("command") else IMAGE_ARGS)),
        env={entry.get("name", ""): entry.get("value", "") for entry in literals if entry.get("name") != ARGO_VARIABLE},
        node_selector=spec.get("nodeSelector", {}),
        active_deadline=spec.get("activeDeadlineSeconds"),
        memory_request=request.value if request else None,
        memory_limit=limit.value if limit else None,
    )


def _filled_in(like: Pod, name: str, main: Json, deadline: int | None) -> Pod:
    args = tuple(main.get("args", ())) if like.args and like.args[0] is OWN_ARGS else like.args
    env = {
        variable: main["env"][int(value)]["value"] if type(value) is StandIn else value
        for variable, value in like.env.items()
    }
    return Pod(
        name,
        like.requests,
        like.limits,
        like.image,
        args,
        env,
        like.node_selector,
        deadline,
        like.memory_request,
        like.memory_limit,
    )
