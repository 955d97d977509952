"""The expr language as Argo embeds it.

`syntax` parses source text into a tree, `check` type-checks and optimises it, and `runtime` compiles it into closures
over plain Python values (see `lang.go.values`). `functions` holds the tables of callable functions. `program` runs
these stages and caches their results, and `tracing` also reports the value of each part.
"""

from playground.lang.expr.environment import is_function
from playground.lang.expr.errors import ExprError
from playground.lang.expr.evaluation import Evaluation, evaluate
from playground.lang.expr.program import parse, run, steps_taken
from playground.lang.expr.tracing import trace

__all__ = ["Evaluation", "ExprError", "evaluate", "is_function", "parse", "run", "steps_taken", "trace"]
