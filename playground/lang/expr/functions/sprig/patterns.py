"""sprig's regular expressions. The pattern comes first, then the text."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from playground.lang.expr.runtime.calls import Function, with_fallback
from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.limits import bounded_join
from playground.lang.go import regex
from playground.lang.go.fmt import quote
from playground.lang.go.values import NilStrings, Strings
from playground.model.errors import ArgoError

_SPECIAL = str.maketrans({character: "\\" + character for character in r"\.+*?()|[]{}^$"})


def _find_all(pattern: str, text: str, limit: int) -> list[str]:
    return Strings(islice(regex.find_all(pattern, text), limit if limit >= 0 else None)) or NilStrings()


def _replace(pattern: str, text: str, template: str) -> str:
    return bounded_join(regex.replace_all(pattern, text, template))


def _charged(run: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a regex operation to charge the frame for it. An invalid pattern gives Go's compile error."""

    def call(frame: ExprFrame, pattern: str, text: str, *rest: Any) -> Any:
        frame.charge_for_search(pattern, text)
        frame.charge(0 if run is regex.search else 20 * min(len(text), 20_000))
        frame.charge(sum(len(text) * each.count("$") for each in rest if isinstance(each, str)))
        return run(pattern, text, *rest)

    return call


def _panicking(run: Callable[..., Any]) -> Callable[..., Any]:
    """As `_charged`, but an invalid pattern gives the panic message of `regexp.MustCompile`."""

    def call(frame: ExprFrame, pattern: str, *rest: Any) -> Any:
        try:
            return _charged(run)(frame, pattern, *rest)
        except ArgoError as problem:
            shown = f"`{pattern}`" if "`" not in pattern and pattern.replace("\t", "").isprintable() else quote(pattern)
            raise ArgoError(f"regexp: Compile({shown}): {problem.message}") from None

    return call


_OPERATIONS: Mapping[str, tuple[str, Callable[..., Any]]] = {
    "Find": ("string string", lambda pattern, text: next(regex.find_all(pattern, text), "")),
    "FindAll": ("string string int", _find_all),
    "ReplaceAll": ("string string string", _replace),
    "ReplaceAllLiteral": (
        "string string string",
        lambda pattern, text, new: _replace(pattern, text, new.replace("$", "$$")),
    ),
    "Split": (
        "string string int",
        lambda pattern, text, n: Strings(regex.split(pattern, text, n)) if n else NilStrings(),
    ),
}

FUNCTIONS: Mapping[str, Function] = {
    **{
        f"regex{name}": Function(types, _panicking(run), takes_frame=True) for name, (types, run) in _OPERATIONS.items()
    },
    **{
        f"mustRegex{name}": Function(types, _charged(run), takes_frame=True)
        for name, (types, run) in _OPERATIONS.items()
    },
    "regexMatch": Function("string string", with_fallback(_charged(regex.search), False), takes_frame=True),
    "mustRegexMatch": Function("string string", _charged(regex.search), takes_frame=True),
    "regexQuoteMeta": Function("string", lambda text: text.translate(_SPECIAL)),
}
