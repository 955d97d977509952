"""expr's grammar for Lark, and its operator precedence. `terminals` maps tokens to the grammar's terminals.

Precedence is a table, as in expr itself, applied by `precedence`. A rule per level would more than double the time that
Lark takes to build the parser.

`let` extends as far right as possible: a shift/reduce conflict that Lark resolves by shifting. END is an empty token
that follows a trailing semicolon.
"""

from collections.abc import Mapping

GRAMMAR = """
start: sequence EOF
sequence: statements
statements: (statements SEMICOLON)? expr | statements SEMICOLON END

?expr: operation
    | question expr -> ternary
    | LET NAME ASSIGN expr SEMICOLON sequence -> let
    | if_else
question: operation QUESTION expr? COLON
if_else: IF expr block ELSE (block | if_else)
block: BLOCK sequence RBRACE

operation: terms
terms: operators? operand | terms PIPE PIPED arguments
operators: operators? prefix | terms (INFIX | SIGN | NOT? TEST)
?prefix: NOT | BANG | SIGN

?operand: postfix
    | NUMBER -> number
    | CONSTANT -> constant
?postfix: postfix suffix -> suffixed
    | STRING -> string
    | NAME -> name
    | SCOPE? NAME arguments -> call
    | HASH NAME? -> pointer
    | DOT field -> pointer_field
    | LPAR sequence RPAR -> group
    | LSQB items RSQB -> array
    | LBRACE pairs RBRACE -> map
suffix: (DOT | MAYBE) field | MAYBE? subscript
field: FIELD arguments?
subscript: LSQB (expr | expr? COLON high) RSQB
high: expr?

arguments: LPAR items RPAR
items: earlier_items (expr | block)?
earlier_items: (earlier_items (expr | block) COMMA)?
pairs: earlier_pairs pair?
earlier_pairs: (earlier_pairs pair COMMA)?
pair: key COLON expr
?key: expr | KEY -> string

%declare INFIX TEST SIGN NOT BANG PIPE QUESTION COLON SCOPE DOT MAYBE HASH COMMA SEMICOLON LET ASSIGN IF ELSE
%declare LPAR RPAR LSQB RSQB LBRACE RBRACE BLOCK NAME PIPED FIELD KEY NUMBER STRING CONSTANT END EOF
"""

TESTS = ("in", "matches", "contains", "startsWith", "endsWith")
"""The operators that `not` can precede."""

ORDERINGS = ("<", ">", "<=", ">=")
"""Comparisons that can be chained: `a < b < c` is `a < b && b < c`."""

INFIX_RANKS: Mapping[str, int] = {
    "|": 0,
    **dict.fromkeys(("or", "||"), 1),
    **dict.fromkeys(("and", "&&"), 2),
    **dict.fromkeys(("==", "!=", *ORDERINGS, *TESTS), 3),
    "..": 4,
    **dict.fromkeys(("+", "-"), 5),
    **dict.fromkeys(("*", "/", "%"), 7),
    **dict.fromkeys(("**", "^"), 9),
    "??": 10,
}
PREFIX_RANKS: Mapping[str, int] = {"not": 6, "!": 6, "+": 8, "-": 8}
RIGHT_ASSOCIATIVE = ("**", "^")
