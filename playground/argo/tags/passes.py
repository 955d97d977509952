"""One pass of tag replacement over JSON text (`Replace` and `ReplaceStrictAny` in `util/template/replace.go`)."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from playground.argo.tags.expression import Expression, analyse
from playground.argo.tags.text import MissingReference, TagError, as_written, split
from playground.lang import expr
from playground.lang.go import json as go_json
from playground.lang.go.fmt import format_value, quote
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.records import TagUse
from playground.model.releases import Release

MAX_TEXT = 4_000_000
"""The most characters that replacing tags may grow a text to. Kubernetes stores no object above 1.5 MB."""
MAX_STEPS = 4_000_000
"""The most steps that the expressions of one text may take together."""

Variables = Mapping[str, str | None]
Log = dict[str, TagUse]
_TagProblem = Literal["unknown", "late", "syntax", "compile", "run", "nil"]

_UNBOUND: Any = object()
_ESCAPE = re.compile(r"\\(.)")
_JSON_ESCAPES = frozenset('"\\/bfnrtu')
_INVALID_RESULT = "cannot finish template replacement because the result was invalid JSON"


def replace(
    json_text: str,
    variables: Variables,
    release: Release,
    *,
    strict: bool = False,
    now: int = 0,
    log: Log | None = None,
) -> str:
    """Replace what can be replaced. The rest stays as text or, if `strict`, raises TagError.

    A variable that is None is the absent output of a skipped node. `log` gets the latest result for each tag.
    """
    if "{{" not in json_text:
        return json_text
    return _ReplacementPass(variables, release, now, log, strict).apply(json_text)


def replace_references(
    json_text: str,
    variables: Variables,
    release: Release,
    prefixes: tuple[str, ...] = ("steps", "tasks"),
    *,
    now: int = 0,
    log: Log | None = None,
) -> str:
    """Replace the tags of a step or task. Raises MissingReference for a value that the release waits for."""
    if "{{" not in json_text:
        return json_text
    roots = prefixes if release.waits_for_missing_references else ()
    return _ReplacementPass(variables, release, now, log, False, roots).apply(json_text)


def replace_for_validation(json_text: str, variables: Variables, release: Release) -> str:
    """Validation's lenient pass. An expression that we do not simulate stays as text, as it may never be reached."""
    if "{{" not in json_text:
        return json_text
    return _ValidationPass(variables, release, 0, None, False).apply(json_text)


class _ReplacementPass:
    """One pass over one text."""

    __slots__ = ("invalid_json_error", "log", "now", "release", "roots", "steps_left", "strict", "variables")

    def __init__(
        self,
        variables: Variables,
        release: Release,
        now: int,
        log: Log | None,
        strict: bool,
        roots: tuple[str, ...] = (),
    ) -> None:
        self.variables = variables
        self.release = release
        self.now = now
        self.log = log
        self.strict = strict
        self.roots = roots  # the names that must have a value even though the pass is not strict
        self.steps_left = MAX_STEPS
        self.invalid_json_error: TagError | None = None  # raised if the result is not JSON

    def apply(self, json_text: str) -> str:
        pieces = split(json_text)
        size = len(json_text)
        for index in range(1, len(pieces), 2):
            inside = pieces[index]
            pieces[index] = written = self._expression(inside) if inside[:1] == "=" else self._simple(inside)
            growth = len(written) - len(inside) - 4  # the braces
            size += growth
            if size > MAX_TEXT and growth > 0:
                raise OverBudget(f"Tags made a text grow past the playground's limit of {MAX_TEXT:,} characters.")
        result = "".join(pieces)
        if self.invalid_json_error is not None:
            try:
                json.loads(result)
            except ValueError:
                raise self.invalid_json_error from None
        return result

    def _simple(self, inside: str) -> str:
        value = self.variables.get(inside.strip(), _UNBOUND)
        if value is _UNBOUND:
            return self._unknown(inside)
        tag = as_written(inside)
        if value is None:
            self._record(TagUse(tag, None, "nil", inside.strip()))
            problem = "output is an absent optional (skipped/omitted node with no default)"
            raise _absent_output_error(f"unable to substitute {{{{{inside}}}}}: {problem}", tag)
        if self.log is not None:
            self.log[tag] = TagUse(tag, value)
        return self._quoted(value, tag)

    def _unknown(self, inside: str) -> str:
        if (start := inside.rfind("{{")) > 0 and inside[start + 2 :] in self.variables:
            return self._nested(inside, start)
        name = inside.strip()
        if self.log is not None:
            self._record(TagUse(as_written(inside), None, "unknown", name))
        if self.strict or (self.roots and name.partition(".")[0] in self.roots and ".outputs.artifacts." not in name):
            raise MissingReference(f"failed to resolve {{{{{inside}}}}}", as_written(inside), name)
        return "{{" + inside + "}}"

    def _nested(self, inside: str, start: int) -> str:
        """Replace the inner tag of `{{a.{{b}}`, and leave the outer one open for a later pass."""
        name = inside[start + 2 :]
        tag, value = as_written(name), self.variables[name]
        if value is None:
            raise _absent_output_error(
                f"unable to substitute nested tag {{{{{inside}}}}}: {quote(name)} is an absent optional", tag
            )
        self._record(TagUse(tag, value))
        return "{{" + inside[:start] + self._quoted(value, tag)

    def _quoted(self, value: str, tag: str) -> str:
        """Argo inserts text with Go's quoting, some of whose escapes are not JSON's."""
        if '"' not in value and "\\" not in value and value.isprintable():
            return value
        written = quote(value)[1:-1]
        if self.invalid_json_error is None and not _JSON_ESCAPES.issuperset(_ESCAPE.findall(written)):
            cause = "Its value holds a control character, which Argo escapes in a way that is not JSON."
            self.invalid_json_error = TagError(_INVALID_RESULT, tag, cause)
        return written

    def _expression(self, inside: str) -> str:
        expression = analyse(inside, self.release)
        if expression.escape_error:
            return self._badly_escaped(expression)
        checks_names = self.release.strict_expression_tags
        if expression.syntax_error:
            message = f"failed to evaluate expression: {expression.syntax_error}"
            is_fatal = (self.strict or checks_names) and not self._holds_placeholder()
            return self._leave(expression, "syntax", expression.syntax_error, message if is_fatal else "")

        if checks_names and (self.strict or self.roots):
            name = expression.missing(self.variables, None if self.strict else self.roots)
            if name is not None:
                self._record(TagUse(expression.tag, None, "unknown", name))
                raise MissingReference(f"failed to evaluate expression: {name} is missing", expression.tag, name)
        if not self.strict:
            for name in expression.late:
                if name not in self.variables:
                    return self._leave(expression, "late", name)
        steps_before = expr.steps_taken()
        written = self._evaluate(expression)
        self.steps_left -= expr.steps_taken() - steps_before + len(self.variables) // 5  # expr looks through them all
        if self.steps_left < 0:
            raise OverBudget(f"The expressions of one template pass the playground's limit of {MAX_STEPS:,} steps.")
        return written

    def _evaluate(self, expression: Expression) -> str:
        try:
            value = expression.value(self.variables, self.release, self.now)
        except expr.ExprError as error:
            problem: _TagProblem = "run" if error.stage == "run" else "compile"
            is_fatal = self._is_failure_fatal(expression) and not self._holds_placeholder()
            message = f"failed to evaluate expression: {error.message}" if is_fatal else ""
            return self._leave(expression, problem, error.message, message)
        if value is None:
            is_fatal = self._is_failure_fatal(expression) and not self._holds_placeholder()
            message = f"failed to evaluate expression {quote(expression.leftover[3:-2])}" if is_fatal else ""
            return self._leave(expression, "nil", "", message)

        if not self.release.writes_expression_values_as_json:
            value = format_value(value)
        try:
            text = go_json.marshal(value)
        except ArgoError as error:
            message = (
                f"failed to marshal evaluated expression: {error.message}" if self._is_failure_fatal(expression) else ""
            )
            return self._leave(expression, "run", error.message, message)
        is_string = text[0] == '"'
        if self.log is not None:
            self.log[expression.tag] = TagUse(expression.tag, json.loads(text) if is_string else text)
        return text[1:-1] if is_string else self._quoted(text, expression.tag)

    def _is_failure_fatal(self, expression: Expression) -> bool:
        """Whether a failure is an error: in the pass over a step, it is once every name has a value."""
        return self.strict or (bool(self.roots) and expression.missing(self.variables) is None)

    def _holds_placeholder(self) -> bool:
        """From 3.7 an expression may fail freely while any variable is one of validation's placeholders."""
        prefix = self.release.placeholder_prefix
        return self.release.strict_expression_tags and any(
            value is not None and value.startswith(prefix) for value in self.variables.values()
        )

    def _badly_escaped(self, expression: Expression) -> str:
        tag = expression.tag
        self._record(TagUse(tag, None, "syntax", expression.escape_error))
        cause = "Argo cannot read this expression back out of the JSON text in which it replaces tags."
        if self.strict or self.release.strict_expression_tags:
            raise TagError(f"failed to unmarshall JSON expression: {expression.escape_error}", tag, cause)
        self.invalid_json_error = self.invalid_json_error or TagError(_INVALID_RESULT, tag, cause)
        return expression.leftover

    def _leave(self, expression: Expression, problem: _TagProblem, detail: str, error: str = "") -> str:
        """Record why an expression has no value. Then raise `error`, or with none leave the tag as text."""
        self._record(TagUse(expression.tag, None, problem, detail))
        if error:
            raise TagError(error, expression.tag, "The expression gives nil." if problem == "nil" else "")
        return expression.leftover

    def _record(self, use: TagUse) -> None:
        if self.log is not None:
            self.log[use.tag] = use


class _ValidationPass(_ReplacementPass):
    """A pass that leaves an expression as text if it is not simulated."""

    __slots__ = ()

    def _evaluate(self, expression: Expression) -> str:
        try:
            return super()._evaluate(expression)
        except NotSimulated:
            return expression.leftover


def _absent_output_error(message: str, tag: str) -> TagError:
    return TagError(message, tag, "It names the output of a node that did not run. Give that a `valueFrom.default`.")
