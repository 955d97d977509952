"""Tokens to nodes, by the table that Lark has made of the grammar.

All of the source is recognised before any node is built, so a fault of syntax comes before one that the builder finds.
"""

from typing import Any

from playground.lang.expr.runtime import limits
from playground.lang.expr.syntax import lexer
from playground.lang.expr.syntax.builder import Builder, read_number
from playground.lang.expr.syntax.labels import Labeller, unexpected
from playground.lang.expr.syntax.lexer import Token
from playground.lang.expr.syntax.nodes import Node
from playground.lang.expr.syntax.parse_table import RULES, STATES
from playground.model.dialects import Dialect

_Derivation = list[Token | int]
"""The tokens, each rule's number coming after its parts."""


def parse(source: str, dialect: Dialect) -> Node:
    """Raises Fault, or OverBudget."""
    stream = lexer.tokens(source, dialect)
    derivation, tokens = _recognise(Labeller(stream if dialect.lexes_on_demand else iter(list(stream))), dialect)
    builder = Builder(tokens, dialect)
    node = _build(derivation, builder)
    if builder.too_deep or node.depth > limits.MAX_DEPTH:
        raise limits.over_budget("This expression", limits.MAX_DEPTH, "levels")
    if node.size > limits.MAX_TOKENS:
        raise limits.over_budget("With its shared parts written out, this expression", limits.MAX_TOKENS, "tokens")
    return node


def _recognise(labeller: Labeller, dialect: Dialect) -> tuple[_Derivation, list[Token]]:
    states = [0]
    derivation: _Derivation = []
    tokens: list[Token] = []
    for token in labeller:
        if len(tokens) == limits.MAX_TOKENS:
            raise limits.over_budget("This expression", limits.MAX_TOKENS, "tokens")
        previous = tokens[-1].type if tokens else ""
        if (previous, token.type) == ("ELSE", "IF") and not dialect.has_else_if:
            raise unexpected(token)
        if previous == "NUMBER":
            read_number(tokens[-1].text, token.start)
        fed = (token._replace(type="END"), token) if (previous, token.type) == ("SEMICOLON", "EOF") else (token,)
        if not all(_shift(each, states, derivation) for each in fed):
            raise labeller.refusal(token)
        tokens.append(token)
    return derivation, tokens


def _shift(token: Token, states: list[int], derivation: _Derivation) -> bool:
    """Apply the rules that end before the token, and take it. False if it cannot come here."""
    while True:
        moves, otherwise = STATES[states[-1]]
        if (move := moves.get(token.type, otherwise)) is None:
            return False
        if move >= 0:
            states.append(move)
            derivation.append(token)
            return True
        symbol, size, method = RULES[~move]
        del states[len(states) - size :]
        states.append(STATES[states[-1]][0][symbol])
        if method:
            derivation.append(~move)


def _build(derivation: _Derivation, builder: Builder) -> Node:
    parts: list[Any] = []
    for step in derivation:
        if isinstance(step, int):
            _, size, method = RULES[step]
            start = len(parts) - size
            parts[start:] = [getattr(builder, method)(*parts[start:])]
        else:
            parts.append(step)
    return builder.start(*parts)
