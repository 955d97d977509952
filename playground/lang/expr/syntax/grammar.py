"""expr's grammar, and how tightly its operators bind. `labels` says which tokens each terminal stands for.

It is written for Lark, whose table of it is stored: after a change, run `python -m tools.parse_table`. Operators are
ranked by a table, as in expr itself, and not by a rule for each level.

`let` takes all that follows it. That is a shift/reduce conflict, which Lark settles by shifting. END is the nothing
that may follow a last semicolon.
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
"""The operators that `not` can stand before."""

ORDERINGS = ("<", ">", "<=", ">=")
"""These chain: `a < b < c` is `a < b && b < c`."""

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
