"""The cluster's nodes, `node-1` to `node-N`, and which of them a pod is scheduled on.

They are called hosts here, as in Argo's `hostNodeName`, to keep them apart from the nodes of a workflow.
"""

from collections.abc import Collection, Iterator, Sequence

from playground.model.document import Json
from playground.model.pod_summary import HostRule

HOSTNAME_LABEL = "kubernetes.io/hostname"


class Hosts:
    """A fixed number of hosts. Each has room for any number of pods, and meets any label but the host name."""

    def __init__(self, count: int) -> None:
        self.count = count

    def pick(self, rules: Sequence[HostRule], avoid: Collection[str]) -> str | None:
        """The first host that the rules allow and that is not to be avoided; None if there is none.

        Argo adds the hosts to avoid to the first term of the affinity only (`AddHostnamesToAffinity`).
        """
        first, *others = rules or [HostRule()]
        terms = [first._replace(excluded=(*first.excluded, *avoid)), *others]
        numbers = [number for term in terms if (number := self._first_allowed(term))]
        return _name(min(numbers)) if numbers else None

    def _first_allowed(self, rule: HostRule) -> int | None:
        excluded = set(rule.excluded)
        return next((number for number in self._candidates(rule.only) if _name(number) not in excluded), None)

    def _candidates(self, only: tuple[str, ...] | None) -> Sequence[int]:
        """A manifest names the hosts of a real cluster, so a list of other names stands for as many of ours."""
        every = range(1, self.count + 1)
        if only is None:
            return every
        return [number for number in every if _name(number) in only] or every[: len(only)]


def _name(number: int) -> str:
    return f"node-{number}"


def host_rules(spec: Json) -> tuple[HostRule, ...]:
    """What a decoded pod spec's `nodeSelector` and required node affinity say about host names."""
    required = (
        spec.get("affinity", {}).get("nodeAffinity", {}).get("requiredDuringSchedulingIgnoredDuringExecution", {})
    )
    selected = spec.get("nodeSelector", {}).get(HOSTNAME_LABEL)
    rules = []
    for term in required.get("nodeSelectorTerms") or [{}]:
        lists = [*_values(term, "In"), *([[selected]] if selected else [])]
        only = tuple(name for name in lists[0] if all(name in other for other in lists)) if lists else None
        rules.append(HostRule(only, tuple(name for values in _values(term, "NotIn") for name in values)))
    return tuple(rules)


def _values(term: Json, operator: str) -> Iterator[list[str]]:
    for expression in term.get("matchExpressions", ()):
        if expression.get("key") == HOSTNAME_LABEL and expression.get("operator") == operator:
            yield expression.get("values", [])
