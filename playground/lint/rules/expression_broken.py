"""A retry expression, a `when`, a hook's condition or a tag does not compile, or fails when it runs.

## Why it matters
Argo reads a retry expression only after a failure, and then ends in Error instead of retrying. A broken tag may be left
as text with no error at all.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitCode > 1
```

## Instead
Every variable is text, so convert it before you compute with it. There are fixes that add `asInt` or `asFloat`, and
that drop the braces around a retry expression.
```yaml
retryStrategy:
  limit: "3"
  expression: asInt(lastRetry.exitCode) > 1
```
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

from playground.argo import tags
from playground.argo.controller.errors import first_line
from playground.lang import expr
from playground.lang.go.values import printable
from playground.lint.common import controller_errors, unreplaced_tags, variables
from playground.lint.common.controller_errors import ControllerError
from playground.lint.edits import expressions
from playground.lint.edits.changes import Splice, splice_fix
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.errors import NotSimulated, OverBudget
from playground.model.reason_codes import ReasonCode
from playground.model.releases import Release
from playground.support import words
from playground.trials import inspection

_FRACTION_REFUSED = re.compile(r"""[("]\d+\.\d+[)"]""")
_BARE_VARIABLE = re.compile(r"""(?<![\w.'"-])(?:steps|tasks|inputs|workflow)(?:\.[\w-]+)+""")
_REASONS = (ReasonCode.EXPRESSION_BROKEN, ReasonCode.WHEN_BROKEN, ReasonCode.HOOK_BROKEN, ReasonCode.TAG_BROKEN)


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for error in controller_errors.find(run, *_REASONS):
        yield _from_error(error, run.release)
    yield from _uncompilable_retry_expressions(run)
    yield from _failed_tags(run)


def _from_error(error: ControllerError, release: Release) -> Diagnostic:
    exact = error.reason.details.location
    diagnostic = Diagnostic(RULE, error.place, error.message, about=error.tag, node=error.node, exact=exact)
    if error.reason.rule == ReasonCode.WHEN_BROKEN and error.place and _BARE_VARIABLE.search(_untagged(error.place)):
        return _without_braces(diagnostic, error.place)
    if error.place is None or (source := _source(error, error.place)) is None:
        return diagnostic
    message = error.message + _hint(source, error.reason.details.cause or "", release)
    return replace(diagnostic, message=message, fixes=partial(expressions.repair, error.place, source, release))


def _untagged(when: Place) -> str:
    """The condition with spaces in place of its tags."""
    text = str(when.value)
    for tag in tags.find(text):
        text = text.replace(tag, " " * len(tag))
    return text


def _without_braces(diagnostic: Diagnostic, when: Place) -> Diagnostic:
    """For a `when` that names variables as an expression would. Argo calls a step's phase its `status`."""
    found = list(_BARE_VARIABLE.finditer(_untagged(when)))
    splices = [Splice(when, *one.span(), "{{" + re.sub(r"\.phase$", ".status", one[0]) + "}}") for one in found]
    message = f"{diagnostic.message} A `when` reads a variable only in braces: {words.code(splices[0].new)}."
    scope, name, *_ = found[0][0].split(".")
    advice = f"A task can read only those that it depends on. To run after a failure, write `depends: {name}.Failed`."
    fixes = partial(splice_fix, "Put the variables in braces", splices)
    return replace(diagnostic, message=message, fixes=fixes, advice=advice if scope == "tasks" else "")


def _source(error: ControllerError, place: Place) -> str | None:
    """The expr source that failed. None for a `when`, which is another language."""
    if error.reason.rule == ReasonCode.WHEN_BROKEN:
        return None
    if error.reason.rule == ReasonCode.TAG_BROKEN:
        return inspection.source_of(error.tag) if tags.find(error.tag) else None
    strategy = error.node.strategy
    if strategy and strategy.place("expression") == place:
        return str(strategy.data.get("expression", ""))  # with its parameters replaced
    return str(place.value or "")


def _uncompilable_retry_expressions(run: RunIndex) -> Iterator[Diagnostic]:
    """These are reported even if no attempt failed."""
    for retry in run.strategies:
        source, place = retry.strategy.data.get("expression", ""), retry.strategy.place("expression")
        if source and (found := _compile_error(source, run.release)) and not run.placeholders.reach(retry.node, place):
            error, exact = found[0], place.locate_offset(source, found[1])
            message = f"`expression` does not compile: {error}. Argo reads it only after a failure, and ends in Error."
            message += _hint(source, error, run.release)
            fixes = partial(expressions.repair, place, source, run.release)
            yield Diagnostic(RULE, place, message, fixes=fixes, node=retry.node, occurred=False, exact=exact)


def _failed_tags(run: RunIndex) -> Iterator[Diagnostic]:
    for unreplaced in unreplaced_tags.find(run):
        node, use, place = unreplaced
        if use.problem not in ("syntax", "compile", "run", "nil") or _lacks_variable(run, use.tag):
            continue
        source, why = inspection.source_of(use.tag), unreplaced_tags.why(unreplaced, run.release)
        message = f"{words.code(use.tag)} cannot be evaluated: {why}. Argo leaves it as text, with no error of its own."
        message += _hint(source, use.detail, run.release)
        fixes = partial(expressions.repair, place, source, run.release)
        yield Diagnostic(RULE, place, message, about=use.tag, fixes=fixes, node=node)


def _lacks_variable(run: RunIndex, tag: str) -> bool:
    """Whether the tag may have failed for want of a variable, which other rules report."""
    return (
        variables.reads_step(tag, run.release)
        or bool(variables.absent_last_retry_fields(tag, run.release))
        or any(variables.first_release_with(run, name) for name in inspection.required_names(tag, run.release))
    )


def _hint(source: str, error: str, release: Release) -> str:
    """A sentence to add to expr's error message, if the mistake is a common one."""
    facts = inspection.inspect(source, release)
    if "lastRetry.duration" in facts.variables and _FRACTION_REFUSED.search(error):
        return " The duration of a deleted pod has a fraction, as has that of a steps or DAG template. Use `asFloat`."
    if '\\"' in source and "U+005C" in error:
        return " The backslashes before the quotes reach the expression. Write its strings in single quotes."
    return " Every variable is text." if facts.casts else ""


@lru_cache(maxsize=256)
def _compile_error(source: str, release: Release) -> tuple[str, int] | None:
    """The first line of the error, and its offset in the source."""
    try:
        expr.run(source, dict.fromkeys(variables.retry_variables(release), "1"), release)
    except expr.ExprError as error:
        return None if error.stage == "run" else (first_line(printable(error.message)), error.at)
    except (NotSimulated, OverBudget):
        pass
    return None


RULE = Rule(
    code="expression-broken",
    severity="error",
    category=Category.EXPRESSIONS,
    doc=__doc__,
    check=check,
    risk="An expression breaks",
)
