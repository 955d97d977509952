"""Choosing each pod's outcome from a scenario's `failures`."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace

from tools.recorder.objects import Json, amount, environment, epoch, main_container, seconds

FOR_EVER = 10**6  # seconds
SIGTERM_EXIT = 143

_DEFAULT_EXIT_CODES = {"exit": 1, "oom": 137, "evicted": 137, "preempted": 143, "deadline": 143, "rejected": None}
_DEFAULT_DURATION = 10


@dataclass(frozen=True)
class Outcome:
    """An outcome as `docs/formats.md` describes it. The kind `deadline` is a pod's own `activeDeadlineSeconds`."""

    kind: str
    exit_code: int | None = 0  # None where the pod has no container statuses
    duration: float = _DEFAULT_DURATION
    pending: int = 0
    container: str | None = None
    reason: str | None = None
    message: str = ""
    result: str = ""
    parameters: Json = field(default_factory=dict)
    is_pulling: bool = False  # `main` is in ImagePullBackOff all along

    @classmethod
    def read(cls, written: int | str | Json) -> "Outcome":
        if isinstance(written, int):
            return cls("exit", written) if written else cls("success")
        given: Json = {"kind": written} if isinstance(written, str) else written
        return cls(
            given["kind"],
            given.get("exitCode", _DEFAULT_EXIT_CODES.get(given["kind"], 0)),
            seconds(given.get("duration", _DEFAULT_DURATION)),
            seconds(given.get("pending", 0)),
            given.get("container"),
            given.get("reason"),
            given.get("message") or "",
            str(given.get("result", "")),
            given.get("parameters") or {},
            is_pulling=given["kind"] == "image-pull",
        )


class Script:
    """A scenario's failure rules, and how far each call site has come in its sequence."""

    def __init__(self, rules: list[Json]) -> None:
        self._rules = rules
        self._positions: Counter[str | int] = Counter()

    def next_outcome(self, node: Json, pod: Json, created: float) -> Outcome:
        """A pod with less than its job `needs` fails of that, and uses up no outcome."""
        site = re.sub(r"\(\d+\)", "", node["name"])
        rule = self._rule_for(node, site)
        counter = id(rule) if rule.get("shared") else site
        sequence, position = rule.get("sequence") or [], self._positions[counter]
        outcome = Outcome.read(sequence[position] if position < len(sequence) else rule.get("then", "success"))
        if shortage := _shortage(rule.get("needs") or {}, pod):
            outcome = replace(shortage, duration=outcome.duration, pending=outcome.pending)
        else:
            self._positions[counter] += 1
        is_daemon = outcome.kind == "success" and json.loads(environment(pod)["ARGO_TEMPLATE"]).get("daemon")
        if is_daemon or outcome.is_pulling:
            outcome = replace(outcome, duration=FOR_EVER)
        return _within_deadlines(outcome, pod, created)

    def _rule_for(self, node: Json, site: str) -> Json:
        items = re.findall(r"\((\d+):[^()]*\)", site)
        facts = {
            "template": node.get("templateName") or node.get("templateRef", {}).get("template"),
            "step": re.sub(r"\(\d+:[^()]*\)", "", site).rpartition(".")[2],
            "item": int(items[-1]) if items else None,
        }
        return next(
            (rule for rule in self._rules if all(rule.get(key, fact) == fact for key, fact in facts.items())), {}
        )


def _shortage(needs: Json, pod: Json) -> Outcome | None:
    resources = main_container(pod).get("resources", {})
    limits = resources.get("limits", {})
    has = resources.get("requests", {}) | limits
    short = {name for name, need in needs.items() if need and name in has and amount(has[name]) < amount(need)}
    if "memory" in short:
        return Outcome.read("oom")
    if "ephemeral-storage" not in short:
        return None
    limit = limits.get("ephemeral-storage")
    message = f"Pod ephemeral local storage usage exceeds the total limit of containers {limit}. " if limit else ""
    return replace(Outcome.read("evicted"), message=message)


def _within_deadlines(outcome: Outcome, pod: Json, created: float) -> Outcome:
    """The kubelet enforces the pod's own deadline, and the executor ends `main` at `ARGO_DEADLINE`."""
    own = pod["spec"].get("activeDeadlineSeconds")
    if own and outcome.duration > own:
        outcome = Outcome("deadline", SIGTERM_EXIT, own, outcome.pending, is_pulling=outcome.is_pulling)
    executors = environment(pod).get("ARGO_DEADLINE", "0001")
    if outcome.is_pulling or executors.startswith("0001"):  # Go's zero time
        return outcome
    left = epoch(executors) - created - outcome.pending
    return Outcome("exit", SIGTERM_EXIT, max(0, left), outcome.pending) if left < outcome.duration else outcome
