"""sprig's regular expressions. The pattern comes first, then the text."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from playground.lang.expr.runtime.calls import Function, forgiving
from playground.lang.expr.runtime.frame import Frame
from playground.lang.expr.runtime.limits import joined
from playground.lang.go import regex
from playground.lang.go.fmt import quote
from playground.lang.go.values import NilStrings, Strings
from playground.model.errors import ArgoError

_SPECIAL = str.maketrans({character: "\\" + character for character in r"\.+*?()|[]{}^$"})


def _find_all(pattern: str, text: str, limit: int) -> list[str]:
    return Strings(islice(regex.find_all(pattern, text), limit if limit >= 0 else None)) or NilStrings()


def _replace(pattern: str, text: str, template: str) -> str:
    return joined(regex.replace_all(pattern, text, template))


def _must(run: Callable[..., Any]) -> Callable[..., Any]:
    def call(frame: Frame, pattern: str, text: str, *rest: Any) -> Any:
        frame.pay_for_search(pattern, text)
        frame.spend(0 if run is regex.search else 20 * min(len(text), 20_000))
        frame.spend(sum(len(text) * each.count("$") for each in rest if isinstance(each, str)))
        return run(pattern, text, *rest)

    return call


def _panicking(run: Callable[..., Any]) -> Callable[..., Any]:
    def call(frame: Frame, pattern: str, *rest: Any) -> Any:
        try:
            return _must(run)(frame, pattern, *rest)
        except ArgoError as problem:
            shown = f"`{pattern}`" if "`" not in pattern and pattern.replace("\t", "").isprintable() else quote(pattern)
            raise ArgoError(f"regexp: Compile({shown}): {problem.message}") from None

    return call


_SCANS: Mapping[str, tuple[str, Callable[..., Any]]] = {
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
    **{f"regex{name}": Function(types, _panicking(run), takes_frame=True) for name, (types, run) in _SCANS.items()},
    **{f"mustRegex{name}": Function(types, _must(run), takes_frame=True) for name, (types, run) in _SCANS.items()},
    "regexMatch": Function("string string", forgiving(_must(regex.search), False), takes_frame=True),
    "mustRegexMatch": Function("string string", _must(regex.search), takes_frame=True),
    "regexQuoteMeta": Function("string", lambda text: text.translate(_SPECIAL)),
}
