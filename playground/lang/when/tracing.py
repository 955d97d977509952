"""Evaluating a `when` with a trace of its parts."""

from typing import NamedTuple

from playground.lang.trace import Part, PartKind, PartState, Recorder, is_string_and_number
from playground.lang.when import condition
from playground.lang.when.parser import Constant, OperatorChain, PrefixOperation, WhenNode
from playground.model.errors import ArgoError


class TracedCondition(NamedTuple):
    value: bool | None  # None after an error
    error: str  # Argo's message
    root: Part | None  # None if the text is empty or does not parse


def trace(text: str) -> TracedCondition:
    """Evaluate a `when` as `should_execute` does, and also give the value of each part. Raises OverBudget."""
    if not text:
        return TracedCondition(True, "", None)
    try:
        tree = condition.parse(text)
    except ArgoError as error:
        return TracedCondition(None, error.message, None)
    recorder = Recorder()
    try:
        value, message = condition.evaluate(text, tree, recorder), ""
    except ArgoError as error:
        value, message = None, error.message
    return TracedCondition(value, message, _part(text, tree, recorder))


def _part(source: str, node: WhenNode, recorder: Recorder) -> Part:
    text = source[node.start : node.end]
    record = recorder.records.get(node)
    if record is None:
        return Part(text, PartState.SKIPPED)
    kind, operands, mismatch = PartKind.OTHER, [], False
    if isinstance(node, PrefixOperation):
        kind, operands = PartKind.NOT if node.symbol == "!" else kind, [node.operand]
    elif isinstance(node, OperatorChain):
        symbols = [symbol for symbol, _ in node.rest]
        kind, operands = _kind(symbols), [node.first, *(operand for _, operand in node.rest)]
        values = [recorder.records[operand].value for operand in operands if operand in recorder.records]
        mismatch = symbols in (["=="], ["!="]) and len(values) == 2 and is_string_and_number(*values)
    if kind is PartKind.OTHER:
        operands = [operand for operand in operands if not _is_literal(operand)]
    children = tuple([_part(source, operand, recorder) for operand in operands])
    return record.part(text, kind, children, mismatch)


def _kind(symbols: list[str]) -> PartKind:
    if symbols == ["?", ":"]:
        return PartKind.TERNARY
    return {"&&": PartKind.AND, "||": PartKind.OR}.get(symbols[0], PartKind.OTHER)


def _is_literal(node: WhenNode) -> bool:
    """Whether the node is a constant, or a list of constants such as `(1, 2)`."""
    if isinstance(node, OperatorChain) and node.rest[0][0] == ",":
        return all(isinstance(item, Constant) for item in (node.first, *(operand for _, operand in node.rest)))
    return isinstance(node, Constant)
