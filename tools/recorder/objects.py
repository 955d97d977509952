"""Reading Kubernetes objects, and the times and quantities in them."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import yaml

Json = dict[str, Any]

ARGO_PREFIX = "workflows.argoproj.io/"
ACTIVE = ("Pending", "Running")

_UNITS = {
    "": Decimal(1),
    "m": Decimal("0.001"),
    **{unit: Decimal(1000**power) for power, unit in enumerate("kMGTPE", 1)},
    **{f"{unit}i": Decimal(1024**power) for power, unit in enumerate("KMGTPE", 1)},
}


class _Loader(yaml.SafeLoader):
    """Leaves dates as text, as Kubernetes does."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def documents(text: str) -> list[Json]:
    return [document for document in yaml.load_all(text, _Loader) if document]


def epoch(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def timestamp(epoch_seconds: float) -> str:
    return datetime.fromtimestamp(epoch_seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds(duration: str | int) -> int:
    scale = {"h": 3600, "m": 60, "s": 1, "": 1}
    return sum(int(number) * scale[unit] for number, unit in re.findall(r"(\d+)([hms]?)", str(duration)))


def amount(quantity: str | int) -> Decimal:
    if not (match := re.fullmatch(r"([\d.]+(?:e[+-]?\d+)?)([A-Za-z]*)", str(quantity))):
        raise ValueError(f"{quantity} is not a quantity")
    return Decimal(match[1]) * _UNITS[match[2]]


def main_container(pod: Json) -> Json:
    own: list[Json] = [container for container in pod["spec"]["containers"] if container["name"] != "wait"]
    return next((container for container in own if container["name"] == "main"), own[-1])


def init_container_names(pod: Json) -> list[str]:
    return [container["name"] for container in pod["spec"].get("initContainers", [])]


def environment(pod: Json) -> Json:
    """The variables of all the pod's containers. Argo passes the template and the deadline in them."""
    containers = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
    return {entry["name"]: entry.get("value") for container in containers for entry in container.get("env", [])}
