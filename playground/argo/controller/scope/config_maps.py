"""Parameters that are read from a ConfigMap (`GetConfigMapValue`)."""

from collections.abc import Mapping

from playground.model.document import Json
from playground.model.errors import ArgoError

_LABEL = "workflows.argoproj.io/configmap-type"


class NotFound(ArgoError):
    """The map or the key is not there. A default covers this."""


def read(config_maps: Mapping[str, Json], name: str, key: str) -> str:
    config_map = config_maps.get(name, {})
    label = config_map.get("metadata", {}).get("labels", {}).get(_LABEL)
    if label is None:  # the controller watches only maps that have the label
        raise NotFound(
            f"ConfigMap '{name}' does not exist. "
            f"Please make sure it has the label {_LABEL}: Parameter to be detectable by the controller"
        )
    if label != "Parameter":
        raise ArgoError(f"ConfigMap '{name}' needs to have the label {_LABEL}: Parameter to load parameters")
    if key not in config_map.get("data", {}):
        raise NotFound(f"ConfigMap '{name}' does not have the key '{key}'")
    return str(config_map["data"][key])
