"""Rewrites of a memory formula's syntax tree. They edit single nodes, so the rest stays as the user wrote it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from playground.lang import expr
from playground.lang.expr.syntax import nodes
from playground.model.errors import OverBudget
from playground.model.releases import Release
from playground.trials import inspection
from playground.trials.inspection import Edit

Variables = Mapping[str, str]

_RETRIES_SAMPLED = 32
_MAX_NODES = 200
_SAMPLE_PARAMETERS = (1, 7, 100_003)  # small and large, so that two branches which differ by a cap are told apart
_ADDITIVE = ("+", "-")
_MULTIPLICATIVE = ("*", "/", "%", "**", "^")


def apply(source: str, edits: Iterable[Edit]) -> str:
    """The source after edits that do not overlap."""
    for start, end, new in sorted(edits, reverse=True):
        source = source[:start] + new + source[end:]
    return source


class Formula:
    """The expression of one `{{=...}}` tag. One that does not parse, or is very long, gets no edits."""

    def __init__(self, source: str, release: Release) -> None:
        self.source = source
        self._release = release
        try:
            tree = expr.parse(source, release)
        except (expr.ExprError, OverBudget):
            tree = None
        self._tree = tree if tree and tree.size <= _MAX_NODES else None

    def keyed_on_retries(self, first: Variables, after_oom: Variables, *, shorten: bool) -> list[Edit]:
        """Edits that replace each test of `lastRetry` by a test of `retries`.

        The formula then gives every attempt what it would give if all earlier ones had been OOM-killed. `first` and
        `after_oom` are the retry variables of such attempts. With `shorten`, a branch that is not needed is dropped.
        There are no edits if some use of `lastRetry`, such as its duration, cannot be replaced.
        """
        attempts = [first, *({**after_oom, "retries": str(index)} for index in range(1, _RETRIES_SAMPLED))]
        edits = list(self._rekeyed(self._tree, attempts, shorten)) if self._tree else []
        return [] if inspection.reads_last_retry(f"{{{{={apply(self.source, edits)}}}}}", self._release) else edits

    def on_first_attempt(self, first: Variables) -> str | None:
        """The formula with the first attempt's retry variables filled in, and its constants folded."""
        return self._folded(self._tree, first) if self._tree else None

    def string_literals(self) -> list[Edit]:
        """The range of each string literal inside its quotes, with its value for `new`."""
        found = (node for node in (nodes.walk(self._tree) if self._tree else ()) if isinstance(node, nodes.Literal))
        quoted = (node for node in found if self._text(node)[1:-1] == node.value)
        return [Edit(node.span.start + 1, node.span.end - 1, node.value) for node in quoted]

    def as_operand(self, *, of_product: bool = False) -> str:
        """The source, in brackets if it would not bind as the left side of a sum, or as a factor."""
        tight = _MULTIPLICATIVE if of_product else (*_ADDITIVE, *_MULTIPLICATIVE)
        match self._tree:
            case nodes.Binary(operator) if operator in tight:
                return self.source.strip()
            case nodes.Literal() | nodes.Name() | nodes.Member() | nodes.Call() | nodes.Builtin():
                return self.source.strip()
        return f"({self.source.strip()})"

    def _rekeyed(self, node: nodes.Node, attempts: list[Variables], shorten: bool) -> Iterator[Edit]:
        if not self._reads_last_retry(node):
            return
        if shorten and isinstance(node, nodes.Conditional) and (branch := self._only_branch(node, attempts)):
            is_bracketed = self._is_bracketed(node) and isinstance(branch, nodes.Binary | nodes.Conditional)
            keep = int(is_bracketed and not self._is_bracketed(branch))
            for start, end in ((node.span.start + keep, branch.span.start), (branch.span.end, node.span.end - keep)):
                if start < end:
                    yield Edit(start, end, "")
            yield from self._rekeyed(branch, attempts, shorten)
        elif new := self._by_retries(node, attempts):
            keep = int(self._is_bracketed(node))
            yield Edit(node.span.start + keep, node.span.end - keep, new)
        else:
            for child in dict.fromkeys(node.children):
                yield from self._rekeyed(child, attempts, shorten)

    def _by_retries(self, node: nodes.Node, attempts: list[Variables]) -> str | None:
        """An expression of `retries` alone that equals a test, or the bare exit code, on all the attempts."""
        if self._text(node) == "lastRetry.exitCode":
            before, after = (one["lastRetry.exitCode"] for one in attempts[:2])
            return f"(asInt(retries) > 0 ? '{after}' : '{before}')"
        runs = self._truth_runs(node, attempts)
        if len(runs) == 1:
            return json.dumps(runs[0][0])
        if len(runs) != 2:
            return None
        is_true_at_first, length = runs[0]
        test = f"asInt(retries) < {length}" if is_true_at_first else f"asInt(retries) > {length - 1}"
        is_operator = isinstance(node, nodes.Binary) or self._is_bracketed(node)
        return test if is_operator else f"({test})"

    def _truth_runs(self, node: nodes.Node, attempts: list[Variables]) -> list[tuple[bool, int]]:
        """The values of a test over the attempts, run-length encoded. Empty if it is no test of how a pod ended."""
        variables = self._variables(node)
        if "lastRetry.duration" in variables or not all(map(inspection.is_retry_variable, variables)):
            return []
        values = [self._value(self._text(node), one) for one in attempts]
        if not {*values} <= {"true", "false"}:
            return []
        return [(value == "true", len(list(group))) for value, group in groupby(values)]

    def _only_branch(self, node: nodes.Conditional, attempts: list[Variables]) -> nodes.Node | None:
        """The branch that every retry takes, if it serves the first attempt too."""
        runs = self._truth_runs(node.condition, attempts)
        if not runs or not self._reads_last_retry(node.condition) or runs[-1][1] < len(attempts) - 1:
            return None
        taken, other = (node.then, node.otherwise) if runs[-1][0] else (node.otherwise, node.then)
        if len(runs) == 1:
            return taken
        parameters = [name for name in self._variables(node) if not inspection.is_retry_variable(name)]
        for sample in _SAMPLE_PARAMETERS:
            made_up = {name: str(sample + index) for index, name in enumerate(parameters) if "sprig." not in name}
            values = {self._value(self._text(one), {**made_up, **attempts[0]}) for one in (taken, other)}
            if len(values) > 1 or None in values:
                return None
        return taken

    def _folded(self, node: nodes.Node, first: Variables) -> str:
        variables = self._variables(node)
        if not any(map(inspection.is_retry_variable, variables)):
            return self._text(node)
        if (value := self._value(self._text(node), first)) not in (None, "null"):
            return str(value)
        match node:
            case nodes.Conditional(condition, then, otherwise):
                if branch := {"true": then, "false": otherwise}.get(self._folded(condition, first)):
                    text = self._folded(branch, first)
                    return Formula(text, self._release).as_operand(of_product=True)
            case nodes.Binary("*" | "+" as operator, left, right):
                sides, neutral = [self._folded(side, first) for side in (left, right)], str(int(operator == "*"))
                if operator == "*" and "0" in sides:
                    return "0"
                if neutral in sides:
                    sides.remove(neutral)
                    return Formula(sides[0], self._release).as_operand(of_product=True)
        start = node.span.start
        parts = (Edit(one.span.start - start, one.span.end - start, self._folded(one, first)) for one in node.children)
        return apply(self._text(node), set(parts))

    def _text(self, node: nodes.Node) -> str:
        return self.source[node.span.start : node.span.end]

    def _is_bracketed(self, node: nodes.Node) -> bool:
        """Whether the node's span includes a pair of brackets around it."""
        return self.source[node.span.start] == "(" and all(one.span.start > node.span.start for one in node.children)

    def _variables(self, node: nodes.Node) -> tuple[str, ...]:
        names = inspection.inspect(self._text(node), self._release).variables
        return tuple(name for name in names if not expr.is_function(name, self._release))

    def _reads_last_retry(self, node: nodes.Node) -> bool:
        return any(isinstance(one, nodes.Name) and one.name == "lastRetry" for one in nodes.walk(node))

    def _value(self, source: str, variables: Variables) -> str | None:
        """As JSON. None if the expression fails."""
        return expr.evaluate(source, variables, self._release).json
