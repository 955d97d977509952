"""Evaluating an expression with a trace of its parts.

The optimised tree is what runs, but the user reads the tree as written. So each node as written is given the record
of the node that the optimiser made of it.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from playground.lang.expr import program
from playground.lang.expr.check.optimizer import Rewrites
from playground.lang.expr.evaluation import Evaluation, evaluation_of
from playground.lang.expr.runtime.limits import MAX_STEPS
from playground.lang.expr.syntax import nodes
from playground.lang.expr.syntax.nodes import Node
from playground.lang.trace import Part, PartKind, PartState, Record, Recorder, is_string_and_number
from playground.model.releases import Release

_LOGIC = {"and": PartKind.AND, "&&": PartKind.AND, "or": PartKind.OR, "||": PartKind.OR, "??": PartKind.DEFAULT}
_RESULT_OF_EARLY_EXIT = {"any": True, "all": False, "none": False}


class TracedEvaluation(NamedTuple):
    evaluation: Evaluation
    root: Part | None  # None unless the expression ran to a value or to an error of Argo's


def trace(
    source: str, variables: Mapping[str, Any], release: Release, now: float = 0, max_steps: int = MAX_STEPS
) -> TracedEvaluation:
    """Evaluate an expression as `evaluate` does, and also give the value of each of its parts."""
    recorder = Recorder()
    rewrites: Rewrites = {}
    compiler = program.recording_compiler(recorder, rewrites)
    evaluation = evaluation_of(lambda: program.run_with(compiler, source, variables, release.expr, now, max_steps))
    if evaluation.stage not in (None, "run"):
        return TracedEvaluation(evaluation, None)
    root = _PartBuilder(source, recorder, rewrites).build(program.parse(source, release), since=0)
    return TracedEvaluation(evaluation, root)


def variable_name(node: Node) -> str:
    """The dotted name that a node reads, such as `inputs.parameters.size`, or "" if it is anything else."""
    match node:
        case nodes.Name(name):
            return name
        case nodes.Chain(body):
            return variable_name(body)
        case nodes.Member(base, nodes.Literal(str(key))) if parent := variable_name(base):
            return f"{parent}.{key}"
    return ""


def _kind(node: Node) -> PartKind:
    match node:
        case nodes.Binary(operator):
            return _LOGIC.get(operator, PartKind.OTHER)
        case nodes.Unary("!" | "not", operand) if operand.span.at != node.span.at:  # `a not in b` is one clause
            return PartKind.NOT
        case nodes.Conditional():
            return PartKind.TERNARY
    return PartKind.OTHER


def _is_literal(node: Node) -> bool:
    if isinstance(node, nodes.Array | nodes.Map | nodes.Unary):
        return all(map(_is_literal, node.children))
    return isinstance(node, nodes.Literal)


class _PartBuilder:
    def __init__(self, source: str, recorder: Recorder, rewrites: Rewrites) -> None:
        self._source = source
        self._records = recorder.records
        self._rewrites = rewrites

    def build(self, node: Node, since: int, may_be_folded: bool = False) -> Part:
        """The part for a node. Records older than `since` are from an earlier iteration of an enclosing loop."""
        text = self._source[node.span.start : node.span.end]
        record = self._record(node, since) or (self._folded(node, since) if may_be_folded else None)
        if record is None:
            return Part(text, PartState.SKIPPED)
        if variable_name(node):
            return record.part(text, PartKind.OTHER, ())
        kind = _kind(node)
        if kind is PartKind.OTHER:
            children = tuple(self._operands(node, record))
            return record.part(text, kind, children, self._is_mismatch(node, record))
        folds = kind not in (PartKind.TERNARY, PartKind.DEFAULT)
        children = tuple([self.build(child, record.order, folds) for child in self._logical_operands(node, kind)])
        return record.part(text, kind, children)

    def _logical_operands(self, node: Node, kind: PartKind) -> list[Node]:
        """The children of a logical node. The clauses of `a && b && c` are siblings."""
        if kind not in (PartKind.AND, PartKind.OR):
            return list(node.children)
        left, right = node.children
        return [*(self._logical_operands(left, kind) if _kind(left) is kind else [left]), right]

    def _operands(self, node: Node, record: Record) -> Iterator[Part]:
        """The parts of any other node that are worth showing: those that were evaluated and are not literals."""
        for child in self._shown_children(node, record):
            if _is_literal(child):
                continue
            if child.span.at == node.span.at and isinstance(node, nodes.Unary | nodes.Chain):  # the same clause
                yield from self._operands(child, record)
            elif (part := self.build(child, record.order)).state is not PartState.SKIPPED:
                yield part
            else:  # it may have been fused into this node, as `filter` is in `len(filter(...))`
                yield from self._operands(child, record)

    def _shown_children(self, node: Node, record: Record) -> tuple[Node, ...]:
        match node:
            case nodes.Call(nodes.Member(receiver), arguments) if variable_name(receiver) != "sprig":
                return receiver, *arguments
            case nodes.Call(_, arguments):
                return arguments
            case nodes.Loop(name, items, nodes.Sequence((predicate,))):
                # Only the last iteration is recorded. It is of interest if it ended the loop.
                exited = name in _RESULT_OF_EARLY_EXIT and record.value is _RESULT_OF_EARLY_EXIT[name]
                return (items, predicate) if exited or record.state is PartState.FAILED else (items,)
        return node.children

    def _is_mismatch(self, node: Node, record: Record) -> bool:
        if not isinstance(node, nodes.Binary) or node.operator not in ("==", "!="):
            return False
        left, right = (self._record(side, record.order) for side in node.children)
        return left is not None and right is not None and is_string_and_number(left.value, right.value)

    def _versions(self, node: Node) -> Iterator[Node]:
        for rewritten in self._rewrites.get(node, ()):
            yield rewritten
            yield from self._versions(rewritten)

    def _record(self, node: Node, since: int) -> Record | None:
        records = (self._records.get(version) for version in self._versions(node))
        return next((record for record in records if record and record.order >= since), None)

    def _folded(self, node: Node, since: int) -> Record | None:
        """A record for a clause that the optimiser computed and removed, such as `"a" == "b"` in `"a" == "b" && x`."""
        constants = (version for version in self._rewrites.get(node, ()) if isinstance(version, nodes.Literal))
        return next((Record(since, PartState.EVALUATED, constant.value) for constant in constants), None)
