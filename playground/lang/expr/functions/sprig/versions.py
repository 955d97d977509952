"""`sprig.semverCompare`, for plain three-part versions. Wildcards and pre-releases are not simulated."""

import operator
import re
from collections.abc import Callable, Mapping

from playground.lang.expr.runtime.calls import Function
from playground.model.errors import NotSimulated

_Version = tuple[int, ...]

_NUMBER = "(0|[1-9][0-9]{0,8})"
_VERSION = rf"v?{_NUMBER}\.{_NUMBER}\.{_NUMBER}"
_TESTS: Mapping[str, Callable[[_Version, _Version], bool]] = {
    "": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _compare(constraint: str, version: str) -> bool:
    given = re.fullmatch(_VERSION, version)
    results = []
    for part in constraint.split(","):
        bound = re.fullmatch(f" *(|!?=|[<>]=?) *{_VERSION} *", part)
        if not given or not bound:
            raise NotSimulated("sprig.semverCompare is simulated only for plain comparisons of three-part versions.")
        results.append(_TESTS[bound[1]](tuple(map(int, given.groups())), tuple(map(int, bound.groups()[1:]))))
    return all(results)


FUNCTIONS: Mapping[str, Function] = {"semverCompare": Function("string string", _compare)}
