"""The parser for expr: Lark's LALR parser, fed from our own lexer. Lark's trees and exceptions do not leave it.

The whole source is parsed before any node is built, so a syntax error is reported before an error of the builder's.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, cast

import lark

from playground.lang.expr.runtime import limits
from playground.lang.expr.syntax import lexer
from playground.lang.expr.syntax.builder import NodeBuilder, read_number
from playground.lang.expr.syntax.grammar import GRAMMAR
from playground.lang.expr.syntax.lexer import Token
from playground.lang.expr.syntax.nodes import Node
from playground.lang.expr.syntax.terminals import TerminalClassifier, unexpected
from playground.model.dialects import Dialect


class _NoLexer(lark.lexer.Lexer):
    """A placeholder for Lark's lexer, which is unused because `_parse_tokens` feeds the parser directly."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[lark.Token]:
        return iter(())


@cache
def _lark() -> lark.Lark:
    """The parser, built once per process.

    Lark's `cache` option is off: it unpickles a file with a predictable name from the shared temporary directory.
    """
    return lark.Lark(GRAMMAR, parser="lalr", lexer=_NoLexer)


def parse(source: str, dialect: Dialect) -> Node:
    """The syntax tree of an expression. Raises LocatedError or OverBudget."""
    stream = lexer.tokens(source, dialect)
    if not dialect.lexes_on_demand:  # older versions report any lexer error before a parser error
        stream = iter(list(stream))
    tree, tokens = _parse_tokens(TerminalClassifier(stream), dialect)
    builder = NodeBuilder(tokens, dialect)
    try:
        node: Node = builder.transform(tree)
    except lark.exceptions.VisitError as error:
        raise error.orig_exc from None
    finally:
        for subtree in tree.iter_subtrees():  # freeing a deep tree recursively overflows the stack under Pyodide
            subtree.children.clear()
    if builder.too_deep or node.depth > limits.MAX_DEPTH:
        raise limits.over_budget("This expression", limits.MAX_DEPTH, "levels")
    if node.size > limits.MAX_TOKENS:
        raise limits.over_budget("With its shared parts written out, this expression", limits.MAX_TOKENS, "tokens")
    return node


def _parse_tokens(classifier: TerminalClassifier, dialect: Dialect) -> tuple[lark.Tree[Any], list[Token]]:
    """Lark's parse tree and the tokens in it. Tokens are fed one at a time, so errors come in expr's order."""
    parser = _lark().parse_interactive("")
    tokens: list[Token] = []
    for token in classifier:
        if len(tokens) == limits.MAX_TOKENS:
            raise limits.over_budget("This expression", limits.MAX_TOKENS, "tokens")
        previous = tokens[-1].type if tokens else ""
        if (previous, token.type) == ("ELSE", "IF") and not dialect.has_else_if:
            raise unexpected(token)
        if previous == "NUMBER":
            read_number(tokens[-1].text, token.start)
        try:  # Lark reads only a token's `type`, so ours can stand in for its own
            if (previous, token.type) == ("SEMICOLON", "EOF"):
                parser.feed_token(cast(lark.Token, token._replace(type="END")))
            parser.feed_token(cast(lark.Token, token))
        except lark.UnexpectedToken:
            raise classifier.syntax_error(token) from None
        tokens.append(token)
    return parser.feed_token(lark.Token("$END", "")), tokens
