"""Tokens to nodes. Lark's trees and exceptions end here."""

from functools import cache
from typing import Any, cast

import lark

from playground.lang.expr import lexer, limits
from playground.lang.expr.builder import Builder, read_number
from playground.lang.expr.grammar import GRAMMAR
from playground.lang.expr.labels import Labeller, unexpected
from playground.lang.expr.lexer import Token
from playground.lang.expr.nodes import Node
from playground.model.dialects import Dialect


class _NoLexer(lark.lexer.Lexer):
    """Tokens are fed to the parser one by one."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: Any) -> Any:
        return iter(())


@cache
def _lark() -> lark.Lark:
    return lark.Lark(GRAMMAR, parser="lalr", lexer=_NoLexer)


def parse(source: str, dialect: Dialect) -> Node:
    """Raises Fault, or OverBudget."""
    stream = lexer.tokens(source, dialect)
    tree, tokens = _recognise(Labeller(stream if dialect.lexes_on_demand else iter(list(stream))), dialect)
    builder = Builder(tokens, dialect)
    try:
        node: Node = builder.transform(tree)
    except lark.exceptions.VisitError as problem:
        raise problem.orig_exc from None
    finally:
        for part in tree.iter_subtrees():  # freeing a deep tree at one go overflows a browser's stack
            part.children.clear()
    if builder.too_deep or node.depth > limits.MAX_DEPTH:
        raise limits.over_budget("This expression", limits.MAX_DEPTH, "levels")
    if node.size > limits.MAX_TOKENS:
        raise limits.over_budget("With its shared parts written out, this expression", limits.MAX_TOKENS, "tokens")
    return node


def _recognise(labeller: Labeller, dialect: Dialect) -> tuple[Any, list[Token]]:
    parser = _lark().parse_interactive("")
    tokens: list[Token] = []
    for token in labeller:
        if len(tokens) == limits.MAX_TOKENS:
            raise limits.over_budget("This expression", limits.MAX_TOKENS, "tokens")
        previous = tokens[-1].type if tokens else ""
        if (previous, token.type) == ("ELSE", "IF") and not dialect.has_else_if:
            raise unexpected(token)
        if previous == "NUMBER":
            read_number(tokens[-1].text, token.start)
        try:
            if (previous, token.type) == ("SEMICOLON", "EOF"):
                parser.feed_token(cast(lark.Token, token._replace(type="END")))
            parser.feed_token(cast(lark.Token, token))
        except lark.UnexpectedToken:
            raise labeller.refusal(token) from None
        tokens.append(token)
    return parser.feed_token(lark.Token("$END", "")), tokens
