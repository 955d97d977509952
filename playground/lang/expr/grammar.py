"""expr's grammar. `labels` says which tokens each terminal stands for.

A prefix operator takes all that binds more tightly than itself, wherever it stands, and `let` takes all that
follows. Both are shift/reduce conflicts, which Lark settles by shifting. What follows `|` starts with a call that
has the left side as its first argument, and may go on: `xs | len() + 1`. END is the nothing that
may follow a last semicolon.
"""

GRAMMAR = """
start: sequence EOF
?sequence: expr (SEMICOLON expr)* (SEMICOLON END)?
?expr: pipeline
    | pipeline QUESTION expr? COLON expr -> ternary
    | LET NAME ASSIGN expr SEMICOLON sequence -> let
    | if_else
if_else: IF expr block ELSE (block | if_else)
block: BLOCK sequence RBRACE

?pipeline: or | piping or -> piped
piping: pipeline PIPE
?or: and | or OR and -> binary
?and: test | and AND test -> binary
?test: range | test (COMPARE | TEST) range -> binary | test NOT TEST range -> negated
?range: sum | range RANGE sum -> binary
?sum: product | sum SIGN product -> binary
?product: power | product TIMES power -> binary
?power: coalesce | coalesce POWER power -> binary
?coalesce: operand | coalesce COALESCE operand -> binary

?operand: postfix
    | (NOT | BANG) product -> unary
    | SIGN power -> unary
    | NUMBER -> number
    | CONSTANT -> constant
    | PIPED arguments -> call
?postfix: STRING -> string
    | NAME -> name
    | SCOPE? NAME arguments -> call
    | HASH NAME? -> pointer
    | DOT FIELD arguments? -> pointer_field
    | LPAR sequence RPAR -> group
    | LSQB (items COMMA?)? RSQB -> array
    | LBRACE (pairs COMMA?)? RBRACE -> map
    | postfix (DOT | MAYBE) FIELD arguments? -> field
    | postfix MAYBE? LSQB expr RSQB -> index
    | postfix MAYBE? LSQB expr? COLON expr? RSQB -> slice

arguments: LPAR (items COMMA?)? RPAR
items: (items COMMA)? (expr | block)
pairs: (pairs COMMA)? (KEY | expr) COLON expr

%declare OR AND COMPARE TEST RANGE SIGN TIMES POWER COALESCE NOT BANG PIPE QUESTION COLON SCOPE DOT MAYBE HASH
%declare COMMA SEMICOLON LET ASSIGN IF ELSE LPAR RPAR LSQB RSQB LBRACE RBRACE BLOCK
%declare NAME PIPED FIELD KEY NUMBER STRING CONSTANT END EOF
"""
