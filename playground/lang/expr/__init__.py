"""The expr language as Argo embeds it.

An expression passes through `lexer`, `labels`, `parser` and `builder` to become `nodes`; `checker` types them,
`optimizer` rewrites them, and `evaluator` turns them into closures over plain values (`go_values`). `program` ties
the stages together and caches their work. Every function that an expression can call is a row in a table.
"""

from playground.lang.expr.environment import is_function
from playground.lang.expr.errors import ExprError
from playground.lang.expr.evaluation import Evaluation, evaluate
from playground.lang.expr.program import parse, run, steps_taken

__all__ = ["Evaluation", "ExprError", "evaluate", "is_function", "parse", "run", "steps_taken"]
