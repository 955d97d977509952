"""Validation of one call of a template (`validateTemplateHolder`, `validateTemplate`)."""

from dataclasses import replace

from playground.argo import tags
from playground.argo.templates import LEAF_TYPES, POD_TYPES, TYPE_NAMES, Template, TemplateNotFound, template_type
from playground.argo.validation import inputs
from playground.argo.validation.artifacts import check_location
from playground.argo.validation.context import Checks, TemplateCall, ValidationContext, invalid
from playground.argo.validation.dag import check_dag
from playground.argo.validation.leaf import check_leaf
from playground.argo.validation.names import with_places
from playground.argo.validation.outputs import check_metrics, check_outputs
from playground.argo.validation.steps import check_steps
from playground.argo.validation.variables import AllowedVariables
from playground.lang.go.duration import whole_number
from playground.lang.go.fmt import quote
from playground.model.document import Json, Place
from playground.model.errors import ArgoError

_POLICIES = ("Always", "OnFailure", "OnError", "OnTransientError")


def check_call(context: ValidationContext, call: TemplateCall) -> Checks:
    if (template := _resolve(context, call)) is None:
        return None
    is_new = template not in context.visited
    if is_new:
        context.visited.add(template)
        _check_before_substitution(template)
    elif call.arguments is None:
        return template

    bound = inputs.bind(context, template, call)
    if not is_new and not inputs.may_break_json(context, bound):
        # All that other arguments can change is the timeout, so the rest need not be substituted again.
        if "{{" in (timeout := template.data.get("timeout", "")):
            data = inputs.substitute(context, template, {"inputs": bound, "timeout": timeout})
            _check_timeout(context, template, data["timeout"])
        return template

    substituted = replace(template, data=inputs.substitute(context, template, {**template.data, "inputs": bound}))
    _check_fields_for_type(context, substituted)
    # All inline templates are nameless, so only the first in each document has its body checked.
    if (template.scope, template.name) not in context.checked_bodies:
        context.checked_bodies.add((template.scope, template.name))
        variables = AllowedVariables(context, inputs.input_names(template.data), is_inline=not template.name)
        yield from _check_body(context, substituted, variables)
    return template


def _resolve(context: ValidationContext, call: TemplateCall) -> Template | None:
    """The template that is called, or None if its reference has tags that only the run can replace."""
    reference, name = call.holder.get("templateRef"), call.holder.get("template")
    is_dynamic = context.release.resolves_tagged_template_ref
    if reference is not None:
        _check_reference(context, call)
        if is_dynamic and any(map(_has_simple_or_unclosed_tag, (reference["name"], reference["template"]))):
            return None
    try:
        if name:
            context.library.find(call.scope, {"template": name}, call.place)
        return context.library.resolve(call.scope, call.holder, call.place)
    except TemplateNotFound as error:
        if reference is None:
            raise ArgoError(f"template name '{name}' undefined", error.cause, error.location) from None
        if is_dynamic and context.release.placeholder_mark in reference["template"]:
            return None
        message = f"template reference {reference['name']}.{reference['template']} not found"
        raise error.reworded(message) from None


def _has_simple_or_unclosed_tag(text: str) -> bool:
    return any(not tag.startswith("{{=") for tag in tags.find(text)) or text.rfind("{{") > text.rfind("}}")


def _check_reference(context: ValidationContext, call: TemplateCall) -> None:
    if call.holder.get("template"):
        ending = "." if context.release.older_validation_wording else ""
        raise invalid(f"template name cannot be specified with templateRef{ending}", call.place.at("template"))
    for field, word in (("name", "resource"), ("template", "template")):
        if not call.holder["templateRef"].get(field):
            raise invalid(f"{word} name is required", call.place.at("templateRef"), f"`templateRef` needs a `{field}`.")


def _check_before_substitution(template: Template) -> None:
    data, place, path = template.data, template.place, f"templates.{template.name}"
    if (policy := data.get("retryStrategy", {}).get("retryPolicy")) and policy not in _POLICIES:
        cause = f"A `retryPolicy` is one of {', '.join(f'`{each}`' for each in _POLICIES)}"
        cause += ". It is checked before tags are replaced." if "{{" in policy else "."
        raise invalid(f"{policy} is not a valid RetryPolicy", place.at("retryStrategy", "retryPolicy"), cause)
    kinds = [kind for kind in TYPE_NAMES if kind in data]
    if len(kinds) > 1:
        raise invalid(
            f"{path} multiple template types specified. choose one of: "
            "container, containerSet, steps, script, resource, dag, suspend, template, template ref",
            place.at(kinds[1]),
            f"The template has both `{kinds[0]}` and `{kinds[1]}`.",
        )
    if "podResources" in data:
        if kinds[0] in ("http", "plugin"):
            message = f"{path}.podResources is not supported for {TYPE_NAMES[kinds[0]]} templates"
            raise invalid(message, place.at("podResources"))
        check_pod_resources(data["podResources"], f"{path}.podResources", place.at("podResources"))
    inputs.check_declarations(template)
    for container, at in with_places(data, "initContainers", place):
        if not container.get("name"):
            raise invalid("initContainers must all have container name", at)


def check_pod_resources(resources: Json, path: str, place: Place) -> None:
    if resources.get("claims"):
        raise invalid(f"{path}.claims is not supported for pod-level resources", place.at("claims"))
    for side in ("limits", "requests"):
        for name in resources.get(side, ()):
            if name not in ("cpu", "memory") and not name.startswith("hugepages-"):
                rule = "is not a valid pod-level resource, only cpu, memory and hugepages-* are supported"
                raise invalid(f"{path}: {quote(name)} {rule}", place.at(side, name))


def _check_fields_for_type(context: ValidationContext, template: Template) -> None:
    data, place, kind = template.data, template.place, template_type(template.data)
    if data.get("resourceClaims") and kind not in POD_TYPES:
        rule = f"is not supported for {TYPE_NAMES[kind]} templates, which do not create a pod"
        raise invalid(f"templates.{template.name}.resourceClaims {rule}", place.at("resourceClaims"))
    _check_timeout(context, template, data.get("timeout", ""))
    if data.get("pendingTimeout") and kind not in LEAF_TYPES:
        raise invalid(f"{TYPE_NAMES[kind]} template doesn't support pendingTimeout field", place.at("pendingTimeout"))


def _check_timeout(context: ValidationContext, template: Template, timeout: str) -> None:
    kind, place = template_type(template.data), template.place.at("timeout")
    ending = "." if context.release.full_stop_after_timeout_message else ""
    if timeout and kind not in LEAF_TYPES:
        cause = "Put it on the templates that make pods, or use `spec.activeDeadlineSeconds`."
        raise invalid(f"{TYPE_NAMES[kind]} template doesn't support timeout field{ending}", place, cause)
    if whole_number(timeout) is not None:
        cause = f"A `timeout` needs a unit, as in `{timeout}s`."
        raise invalid(f"{template.name} has invalid duration format in timeout{ending}", place, cause)


def _check_body(context: ValidationContext, template: Template, variables: AllowedVariables) -> Checks:
    data, place, path = template.data, template.place, f"templates.{template.name}"
    kind = template_type(data)
    if kind not in ("steps", "dag"):
        check_leaf(context, template, variables)
    elif "activeDeadlineSeconds" in data:
        raise invalid(
            f"{path}.activeDeadlineSeconds is only valid for leaf templates", place.at("activeDeadlineSeconds")
        )
    else:
        yield from (check_steps if kind == "steps" else check_dag)(context, template, variables)
    check_outputs(template, variables, context.release)
    check_location(data.get("archiveLocation", {}), f"{path}.archiveLocation", place.at("archiveLocation"))
    check_metrics(template, context.release)
    return None
