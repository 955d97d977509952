"""The exit codes that a manifest's conditions tell apart."""

import re
from collections.abc import Iterator
from itertools import groupby

from playground.argo import tags
from playground.lang.when import lexer
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.releases import Release
from playground.trials import inspection
from playground.trials.inspection import ConstantComparison
from playground.trials.references import References

MAX_EXIT_CODES = 12

_EXIT_CODE = "exitCode"
_CODE_IN_CONSTANT = re.compile(r"(?<![-\d])\d{1,3}(?!\d)")  # a constant can be a pattern or a list of codes
_PLAIN_CONSTANT = re.compile(r"[-\d|()^$, ]*")  # not a pattern such as `13[0-9]`
_THRESHOLDS = ("<", "<=", ">", ">=")


def named_in(references: References) -> list[int]:
    """The codes that an exit code is compared with, both sides of each threshold, and one code that is not named."""
    expressions = (inspection.inspect(source, references.release) for source in references.expressions)
    comparisons = [comparison for facts in expressions for comparison in facts.comparisons]
    comparisons += [comparison for condition in references.whens for comparison in _in_when(condition)]
    codes: dict[int, None] = {}
    for variable, operator, constants in comparisons:
        if variable.endswith(_EXIT_CODE):
            offsets = (0, 1, -1) if operator in _THRESHOLDS else (0,)
            for number in _CODE_IN_CONSTANT.findall(" ".join(constants)):
                codes.update(dict.fromkeys(int(number) + offset for offset in offsets))
    named = [code for code in codes if 0 < code < 256][:MAX_EXIT_CODES]
    if 1 in named:  # otherwise exit 1 serves as the code that is not named
        named.append(next(code for code in range(2, 256) if code not in named))
    return sorted(named)


def are_all_named(source: str, release: Release) -> bool:
    """Whether an expression only compares the exit code with constants, so that `named_in` has all that matter."""
    comparisons = [one for one in inspection.inspect(source, release).comparisons if one.variable.endswith(_EXIT_CODE)]
    constants = [constant for one in comparisons for constant in one.constants]
    is_plain = len(comparisons) == source.count(_EXIT_CODE) and all(map(_PLAIN_CONSTANT.fullmatch, constants))
    return is_plain and len(_CODE_IN_CONSTANT.findall(" ".join(constants))) <= MAX_EXIT_CODES


def _in_when(condition: str) -> Iterator[ConstantComparison]:
    """The comparisons of a `when` that have an exit code's tag on one side."""
    for tag in set(tags.find(condition)):
        condition = condition.replace(tag, _EXIT_CODE if tag[2:-2].strip().endswith(_EXIT_CODE) else "other")
    try:
        tokens = lexer.read(condition)
    except (ArgoError, NotSimulated, OverBudget):
        return
    for _, group in groupby(tokens, key=lambda token: token.kind in ("LOGICALOP", "TERNARY")):
        clause = list(group)
        if any(token.value == _EXIT_CODE for token in clause):
            operator = next((token.value for token in clause if token.kind == "COMPARATOR"), "")
            numbers = (f"{token.value:g}" for token in clause if token.kind == "NUMERIC")
            strings = (str(token.value) for token in clause if token.kind in ("STRING", "PATTERN"))
            yield ConstantComparison(_EXIT_CODE, operator, (*numbers, *strings))
