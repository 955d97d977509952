"""The `Pod` record of an admitted pod spec: its `main` container, and the summary that the cluster acts on."""

from playground.argo.pod.layout import ARGO_VARIABLE, OWN_ARGS, Placeholder, Workload
from playground.cluster import hosts, resources
from playground.cluster.admission import Review
from playground.cluster.resources import Amounts, Resources
from playground.lang.go import duration
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.pod_summary import ContainerNames, InPlaceRetries, PodSummary
from playground.model.records import Pod

IMAGE_ARGS = ("sh",)
"""Where no command is given, Argo asks the registry what the image runs. We take every image to run a shell."""


def describe(template: Json, work: Workload, spec: Json, review: Review) -> Pod:
    """The record of a decoded spec. It has no name yet, and still has the placeholders of `layout`."""
    main: Json = next((each for each in spec.get("containers", ()) if each.get("name") == work.main_name), {})
    requests, limits = review.containers[work.main_name] if main else Resources({}, {})
    literals = [entry for entry in main.get("env", ()) if "valueFrom" not in entry]
    return Pod(
        name="",
        requests=_as_text(requests),
        limits=_as_text(limits),
        image=main.get("image", ""),
        args=tuple(main.get("args", () if main.get("command") else IMAGE_ARGS)),
        env={entry.get("name", ""): entry.get("value", "") for entry in literals if entry.get("name") != ARGO_VARIABLE},
        node_selector=spec.get("nodeSelector", {}),
        active_deadline=spec.get("activeDeadlineSeconds"),
        memory_request=requests["memory"].value if "memory" in requests else None,
        memory_limit=limits["memory"].value if "memory" in limits else None,
        summary=_summarise(template, work, spec, review.total),
    )


def fill_placeholders(shared: Pod, name: str, main: Json, deadline: int | None) -> Pod:
    """One pod's own record, from the one that it shares with similar pods."""
    args = tuple(main.get("args", ())) if shared.args and shared.args[0] is OWN_ARGS else shared.args
    env = {
        variable: main["env"][int(value)]["value"] if type(value) is Placeholder else value
        for variable, value in shared.env.items()
    }
    return shared._replace(name=name, args=args, env=env, active_deadline=deadline)


def _summarise(template: Json, work: Workload, spec: Json, total: Resources) -> PodSummary:
    pod_level = resources.pod_level(spec.get("resources", {}), total)
    init, regular = (
        tuple(container.get("name", "") for container in spec.get(field, ()))
        for field in ("initContainers", "containers")
    )
    return PodSummary(
        containers=ContainerNames(init, regular, work.main_name),
        requests=_as_text({**total.requests, **pod_level.requests}),
        limits=_as_text({**total.limits, **pod_level.limits}),
        pod_level_requests=_as_text(pod_level.requests),
        pod_level_limits=_as_text(pod_level.limits),
        priority_class=spec.get("priorityClassName", ""),
        host_rules=hosts.host_rules(spec),
        in_place_retries=_in_place_retries(template.get("containerSet", {}).get("retryStrategy", {})),
    )


def _in_place_retries(strategy: Json) -> InPlaceRetries:
    """Argo's `ContainerSetTemplate.GetRetryStrategy`. Text that is no number counts as 0."""
    if "retries" not in strategy:
        return InPlaceRetries()
    tries = duration.whole_number(str(strategy["retries"])) or 0
    try:
        nanoseconds = duration.parse_go(strategy.get("duration") or "0s")
    except ArgoError:
        return InPlaceRetries(tries, None)
    return InPlaceRetries(tries, -(-nanoseconds // duration.SECOND) if nanoseconds >= 0 else None)


def _as_text(amounts: Amounts) -> dict[str, str]:
    return {name: amount.canonical for name, amount in amounts.items()}
