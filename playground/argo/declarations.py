"""Reading a template's declared inputs and outputs, for both validation and the run."""

from playground.model.document import Json

# For each kind of artifact store, in Argo's order, the fields that give an artifact a location. One is enough.
_LOCATORS = {
    "artifactory": ("url",),
    "azure": ("blob",),
    "git": ("repo",),
    "gcs": ("key",),
    "hdfs": ("addresses", "path"),
    "http": ("url",),
    "oss": ("key",),
    "raw": (),
    "s3": ("key",),
    "plugin": ("key",),
}


def has_location(artifact: Json) -> bool:
    """Argo's `HasLocationOrKey`."""
    store = next((store for store in _LOCATORS if store in artifact), None)
    return store == "raw" or (store is not None and any(artifact[store].get(field) for field in _LOCATORS[store]))


def own_variables(template: Json) -> dict[str, str]:
    """The variables for a template's bound input parameters and for the paths of its files (`SubstituteParams`)."""
    inputs, outputs = template.get("inputs", {}), template.get("outputs", {})
    parameters = inputs.get("parameters", ())
    variables = {f"inputs.parameters.{each['name']}": each["value"] for each in parameters if "value" in each}
    if not outputs and "artifacts" not in inputs:
        return variables
    for side, declared in (("inputs", inputs), ("outputs", outputs)):
        for artifact in declared.get("artifacts", ()):
            if path := artifact.get("path"):
                variables[f"{side}.artifacts.{artifact.get('name', '')}.path"] = path
    for parameter in outputs.get("parameters", ()):
        if path := parameter.get("valueFrom", {}).get("path"):
            variables[f"outputs.parameters.{parameter.get('name', '')}.path"] = path
    return variables
