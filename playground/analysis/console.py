"""The Console: evaluates any text that a manifest can hold, as one of a node's fields would.

The scope says how the text is read. Its tags are replaced first, as Argo replaces them. What is left is an expr
expression in the scope of the retry expression, a govaluate condition in that of `when`, and plain text in that of
the template's tags. There, a text with no tags is taken as the inside of a `{{=…}}` tag.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Literal

from playground.argo import tags
from playground.explain import nodes, scopes, variable_hints
from playground.explain.breakdown import Breakdown, lay_out
from playground.explain.scopes import ScopeKey, Scopes, VariableScope
from playground.lang import expr, when
from playground.lang.go import json as go_json
from playground.model.errors import ArgoError, NotSimulated, OverBudget, ScenarioError
from playground.model.records import TagUse
from playground.model.result import Node, Result
from playground.support.yaml.tree import parse_value

_MAX_FORMULAS = 8
_PLAIN_VALUE = re.compile(r"""[\w.:/"'-]*""")
_COMPARISON = re.compile(r"[=!<>]=|[<>]|[=!]~|&&|\|\||\b(?:in|matches|contains)\b")
_YAML_KEY = re.compile(r"\s*+(?:- ++)?([\w./-]++):\s++(?:[|>][-+]?\s++)?")
_NAMED_SCOPES: tuple[ScopeKey, ...] = ("expression", "when")
_STEP_VARIABLE = re.compile(r"((?:steps|tasks)\.([^.]+)\.)")

Problem = Literal["compile", "run", "tag", "when", "no-scope", "not-recorded", "not-simulated", "budget"]


@dataclass(frozen=True)
class Answer:
    """What a text comes to: `value` and `type`, or `problem` and `error`."""

    value: str = ""  # a string is quoted, so that "137" cannot be mistaken for 137
    type: str = ""  # Go's %T, or `text` for a text whose tags were replaced
    json: str = ""  # of a list or a map
    problem: Problem | None = None
    error: str = ""
    replaced: str = ""  # the condition that was evaluated, if replacing tags changed it
    breakdowns: tuple[Breakdown, ...] = ()  # of its formulas, and last of the condition
    hints: tuple[str, ...] = ()
    is_template_value: bool = False  # such as `{{=…}}Gi`: no retry expression, so the template's tags were used


def without_yaml(source: str) -> str:
    """The value of a line that was copied from a manifest with its key or its quotes. Any other text is kept."""
    key = _YAML_KEY.match(source)
    text = source[key.end() :] if key else source
    if not text.lstrip().startswith(("'", '"')) or not (key or "{{" in text or _COMPARISON.search(text)):
        return text
    try:
        value = parse_value(f"- {text}")[0]
    except ScenarioError:  # as for `'a' == b`
        return text
    return value if isinstance(value, str) else text


def scope_named(source: str) -> ScopeKey | None:
    """The scope of a line that was copied with the key `when` or `expression`."""
    key = _YAML_KEY.match(source)
    return next((scope for scope in _NAMED_SCOPES if key and key[1] == scope), None)


def evaluate(source: str, result: Result, node: Node, key: ScopeKey) -> Answer:
    """Evaluate a text in one of a node's scopes. An error is part of the answer, and is not raised."""
    known = scopes.of(result, node)
    is_value = bool(tags.find(source)) and bool(_PLAIN_VALUE.fullmatch(_outside_tags(source).strip()))
    if key == "expression" and is_value:
        return replace(_evaluate(source.strip(), known["tags"], known, as_text=True), is_template_value=True)
    if key not in known:
        return Answer(problem="no-scope", error=why_no_expression(node))
    if key == "when" and (step := _unrecorded_step(source, result, known["when"])):
        message = (
            f"The run keeps the variables of only those steps that a step names, and this one does not name `{step}`. "
            "Write the tag into its `when` in the manifest to see the value."
        )
        return Answer(problem="not-recorded", error=message)
    return _evaluate(source, known[key], known, as_text=is_value or (key == "tags" and "{{" in source))


def better_scope(source: str, answer: Answer, result: Result, node: Node, key: ScopeKey) -> ScopeKey | None:
    """Another scope in which the text works, if it does not work in this one or looks like a condition read as text."""
    is_condition = bool(_COMPARISON.search(_outside_tags(source)))
    if answer.problem in ("budget", "not-simulated") or not (
        answer.problem or (answer.type == "text" and is_condition)
    ):
        return None
    candidates: tuple[ScopeKey, ...] = ("expression", "tags")  # to `when`, every bare word would be a valid string
    if "{{" in source:
        candidates = ("expression", "when") if is_condition else ("tags", "when")
    for other in candidates:
        if other != key and not (tried := evaluate(source, result, node, other)).problem and not tried.hints:
            return other
    return None


def why_no_expression(node: Node) -> str:
    """Why a node has no scope for the retry expression."""
    if node.attempt:
        return "Argo evaluates a retry expression only after an attempt that has failed, and this one has not."
    return "This node is not an attempt under a `retryStrategy`, so no retry expression follows it."


def own_text(result: Result, node: Node, key: ScopeKey) -> str:
    """The node's own retry expression, `when` or first formula, as it is written in the manifest; or ""."""
    call = nodes.call_of(result, node)
    written: object = None
    if key == "expression" and call.strategy:
        written = call.strategy.place("expression").value
    elif key == "when" and call.call_place:
        written = call.call_place.at("when").value
    elif key == "tags":
        written = next((use.tag for use in node.tags if use.tag.startswith("{{=")), None)
    return written.strip().replace("\n", " ") if isinstance(written, str) else ""


def _evaluate(source: str, scope: VariableScope, known: Scopes, as_text: bool) -> Answer:
    log: dict[str, TagUse] = {}
    try:
        text = _replace_tags(source, scope, log)
        if as_text:
            answer = _text_answer(text, log)
        else:
            answer = _when_answer(text) if scope.key == "when" else _expr_answer(text, scope, known)
            answer = replace(answer, replaced=text if text != source else "")
    except ArgoError as error:
        answer = Answer(problem="tag", error=error.message, hints=(error.cause,) if error.cause else ())
        if isinstance(error, tags.MissingReference):
            answer = replace(answer, hints=(f"Argo {scope.release.name} would wait for this value for ever.",))
    except (NotSimulated, OverBudget) as error:
        return Answer(problem="budget" if isinstance(error, OverBudget) else "not-simulated", error=str(error))
    breakdowns, hints = _explain_tags(log, scope, known)
    return replace(answer, breakdowns=(*breakdowns, *answer.breakdowns), hints=(*hints, *answer.hints))


def _replace_tags(source: str, scope: VariableScope, log: dict[str, TagUse]) -> str:
    """A template gets two passes, so a tag that a parameter brings in is replaced too. A step gets one."""
    text, variables = go_json.marshal(source), scope.tag_variables
    if scope.key == "when":
        text = tags.replace_references(text, variables, scope.release, now=scope.now, log=log)
    else:
        for _ in range(2):
            text = tags.replace(text, variables, scope.release, now=scope.now, log=log)
    return str(go_json.unmarshal(text))


def _text_answer(text: str, log: dict[str, TagUse]) -> Answer:
    left = [use for use in log.values() if use.value is None]
    if not left:
        return Answer(value=text, type="text")
    errors = [use.detail for use in left if use.problem in ("syntax", "compile", "run")]
    return Answer(problem="tag", error="\n".join(errors) or text)


def _expr_answer(source: str, scope: VariableScope, known: Scopes) -> Answer:
    evaluation, root = expr.trace(source, scope.variables, scope.release, scope.now)
    text, as_json = evaluation.text or "", evaluation.json or ""
    hints = variable_hints.for_expression(source, scope, known) or variable_hints.for_error(evaluation.error or "")
    return Answer(
        value={"string": json.dumps(text, ensure_ascii=False), "<nil>": "nil"}.get(evaluation.type or "", text),
        type="" if evaluation.type == "<nil>" else evaluation.type or "",
        json=as_json if as_json.startswith(("[", "{")) else "",
        problem=evaluation.stage,
        error=evaluation.error or "",
        breakdowns=(lay_out(root),) if root else (),
        hints=tuple(hints),
    )


def _when_answer(text: str) -> Answer:
    value, error, root = when.trace(text)
    breakdowns = (lay_out(root),) if root else ()
    if value is None:
        return Answer(problem="when", error=error, breakdowns=breakdowns)
    return Answer(value=str(value).lower(), type="bool", breakdowns=breakdowns)


def _explain_tags(log: dict[str, TagUse], scope: VariableScope, known: Scopes) -> tuple[list[Breakdown], list[str]]:
    """The breakdown of each formula, and a hint for each variable that a tag did not find."""
    breakdowns, hints = [], []
    for use in list(log.values())[:_MAX_FORMULAS]:
        if use.tag.startswith("{{="):
            source = use.tag[3:-2]
            hints += variable_hints.for_expression(source, scope, known, in_tag=True)
            if root := expr.trace(source, scope.tag_variables, scope.release, scope.now).root:
                breakdowns.append(lay_out(root))
        elif use.problem == "unknown":
            hints.append(variable_hints.for_name(use.detail, scope, known, in_tag=True))
    return breakdowns, list(dict.fromkeys(hints))


def _unrecorded_step(source: str, result: Result, scope: VariableScope) -> str | None:
    """A step of the run that the text's tags name, and whose variables are not in the record of this scope."""
    for tag in tags.find(source):
        names = variable_hints.names_read(tag[3:-2], scope.release) if tag.startswith("{{=") else [tag[2:-2].strip()]
        for prefix, step in (found.groups() for name in names if (found := _STEP_VARIABLE.match(name))):
            is_recorded = any(name.startswith(prefix) for name in scope.variables)
            if not is_recorded and any(node.step == step for node in result.nodes):
                return step
    return None


def _outside_tags(source: str) -> str:
    for tag in set(tags.find(source)):
        source = source.replace(tag, "")
    return source
