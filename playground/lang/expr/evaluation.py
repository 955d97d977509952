"""The result of an expression in Go's text forms, for display and for comparison with recorded answers."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from playground.lang.expr.errors import ExprError
from playground.lang.expr.program import run
from playground.lang.go import json as go_json
from playground.lang.go.fmt import format_value
from playground.lang.go.values import printable, type_name
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.releases import Release


@dataclass(frozen=True)
class Evaluation:
    """The result of one expression.

    A value has `type` and `text`, and `json` if JSON can represent it. A failure has `stage` and `error`.
    """

    type: str | None = None  # Go's %T
    text: str | None = None  # Go's %v
    json: str | None = None
    stage: Literal["compile", "run", "not-simulated", "budget"] | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def evaluate(source: str, variables: Mapping[str, Any], release: Release, now: float = 0) -> Evaluation:
    """Evaluate an expression as `run` does, but return errors in the result instead of raising them."""
    return evaluation_of(lambda: run(source, variables, release, now))


def evaluation_of(compute: Callable[[], Any]) -> Evaluation:
    """The value or the error that running an expression gives."""
    try:
        value = compute()
        return Evaluation(type_name(value), printable(format_value(value)), _json(value))
    except ExprError as problem:
        return Evaluation(stage="run" if problem.stage == "run" else "compile", error=printable(problem.message))
    except NotSimulated as problem:
        return Evaluation(stage="not-simulated", error=printable(str(problem)))
    except OverBudget as problem:
        return Evaluation(stage="budget", error=str(problem))


def _json(value: Any) -> str | None:
    try:
        return go_json.marshal(value)
    except ArgoError:
        return None
