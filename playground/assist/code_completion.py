"""Suggestions inside a tag or an expression: variables, functions, and the values that a variable is compared with."""

import re

from playground.assist import variables, vocabulary
from playground.assist.context import Code, Context
from playground.assist.suggestion import CARET, Completion, Suggestion
from playground.lint.edits.strategies import CLUSTER_FAILURES

_TAG_WORD = re.compile(r"[\w./-]*")
_EXPRESSION_WORD = re.compile(r"[\w.]*")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_OPEN_STRING = re.compile(r"""(?:[^'"]|'[^']*+'|"[^"]*+")*+['"]""")
_COMPARED = re.compile(r"""(exitCode|status) *(?:[=!]=|(?:not +)?in *\[(?:[^\]]*,)?) *['"]$""")
_SEARCHED = re.compile(r"""lastRetry\.message +(?:not +)?(?:contains|matches) *['"]$""")
_AFTER_VALUE = re.compile(r"""(?:[\w.]*\.\w+|\bretries|[)\]'"]|\b\d+)\s+$""")

_EXIT_CODES = {"137": "OOM-killed, and often evicted", "143": "stopped with SIGTERM", "1": "a usual program error"}
_MESSAGE_PARTS = {
    "OOMKilled": "an OOM kill",
    "pod deleted": "a drained or dead node",
    "node shutdown": "a reclaimed spot node",
    "low on resource": "an eviction from a node under pressure",
    "Pod was rejected": "a node that would not start the pod",
}
_RETRY_CONDITIONS = (
    Suggestion(
        "What the cluster broke",
        " ".join(CLUSTER_FAILURES),
        "snippet",
        "never my code",
        "Retries a pod that was preempted, evicted, deleted or rejected, and no OOM. It is for a pod's template.",
    ),
    Suggestion(
        "After exit code 137",
        "lastRetry.exitCode == '137'",
        "snippet",
        "an OOM kill",
        "Retries only after exit code 137. An evicted pod can have that code too.",
    ),
    Suggestion(
        "Unless exit code 1",
        "lastRetry.exitCode != '1'",
        "snippet",
        "a usual program error",
        "Retries after anything but exit code 1.",
    ),
)


def complete_code(context: Context, code: Code) -> Completion:
    """`context.text` has CARET at the position."""
    word = _EXPRESSION_WORD if code.is_expression else _TAG_WORD
    before, after = context.text[code.start : context.offset], context.text[context.offset + 1 :]
    typed, rest = leading(word, before[::-1])[::-1], leading(word, after)
    # Inside a single-quoted YAML scalar, an expression's quotes are doubled.
    quote = "''" if context.scalar.value.startswith("'") else "'"
    earlier = before.removesuffix(typed).replace(quote, "'").replace('\\"', '"')
    if code.is_expression and _OPEN_STRING.match(earlier):
        closing = "" if after.removeprefix(rest).startswith(("'", '"', "\\")) else earlier[-1].replace("'", quote)
        return Completion(_compared_values(earlier, closing), typed, replaced_after=rest)
    if typed[:1].isdigit() or (earlier.strip() and not code.is_expression):
        return Completion([])

    is_retry_expression = context.is_in_retry_expression
    suggestions = [
        Suggestion(
            name,
            _as_expression(name) if code.is_expression else name,
            "variable",
            help=vocabulary.describe_variable(name, is_retry_expression),
        )
        for name in variables.in_scope(context)
    ]
    if code.is_expression:
        is_empty = is_retry_expression and not earlier.strip(":|>-\n ")
        is_call = after.removeprefix(rest).startswith("(")
        values = [one._replace(text=f"'{one.text}") for one in _compared_values(f"{earlier}'", "'")]
        suggestions = [*(_RETRY_CONDITIONS if is_empty else values), *suggestions, *_functions(context, typed, is_call)]
        if _AFTER_VALUE.search(earlier[-200:]):
            suggestions = _operators()
        suggestions = [each._replace(text=each.text.replace("'", quote)) for each in suggestions]
    completion = Completion(suggestions, typed, replaced_after=rest)
    return _close_tag(completion, context, code) if code.is_tag else completion


def leading(pattern: re.Pattern[str], text: str) -> str:
    """The start of `text` that matches."""
    return match[0] if (match := pattern.match(text)) else ""


def _as_expression(name: str) -> str:
    """In an expression `a.b-c` would be a subtraction, so it is written `a['b-c']`."""
    first, *parts = name.split(".")
    return first + "".join(f".{part}" if _IDENTIFIER.fullmatch(part) else f"['{part}']" for part in parts)


def _operators() -> list[Suggestion]:
    return [
        Suggestion(name, f"{name} [{CARET}]" if name == "in" else f"{name} ", "function", help=text, continues=True)
        for name, text in vocabulary.OPERATORS.items()
    ]


def _functions(context: Context, typed: str, is_call: bool) -> list[Suggestion]:
    """Sprig's many functions are listed only after `sprig.`."""
    in_sprig = typed.startswith("sprig.")
    signatures = vocabulary.functions(context.release)
    names = [name for name in {**vocabulary.COMMON_FUNCTIONS, **signatures} if name.startswith("sprig.") == in_sprig]
    suggestions = [
        Suggestion(
            name,
            name if is_call else f"{name}({CARET})",
            "function",
            signatures[name],
            vocabulary.COMMON_FUNCTIONS.get(name, ""),
            continues=not is_call,
        )
        for name in names
    ]
    sprig = Suggestion("sprig", f"sprig.{CARET}", "function", "…", "The Sprig library's functions.", continues=True)
    return suggestions if in_sprig else [*suggestions, sprig]


def _compared_values(source: str, closing_quote: str) -> list[Suggestion]:
    """Inside the string of `exitCode == '`, of `status in ['` or of `message contains '`."""
    if _SEARCHED.search(source[-200:]):
        return [Suggestion(part, part + closing_quote, "value", detail) for part, detail in _MESSAGE_PARTS.items()]
    if not (compared := _COMPARED.search(source[-200:])):
        return []
    phases = ("Failed", "Error") if f"lastRetry.{compared[0]}" in source else ("Succeeded", "Failed", "Error")
    values = _EXIT_CODES if compared[1] == "exitCode" else dict.fromkeys(phases, "")
    return [Suggestion(value, value + closing_quote, "value", detail) for value, detail in values.items()]


def _close_tag(completion: Completion, context: Context, code: Code) -> Completion:
    """Add a missing `}}`, and the quotes without which YAML reads a leading `{{` as a mapping."""
    end = context.entry.value_start + len(context.entry.value)
    after = context.text[context.offset + 1 : max(end, context.offset)].removeprefix(completion.replaced_after)
    if "}}" in after.partition("{{")[0]:
        return completion
    opening = code.start - 2 - code.is_expression
    quote = '"' if opening == context.entry.value_start and not after.strip() else ""
    prefix = context.text[opening : context.offset].removesuffix(completion.typed) if quote else ""

    def closed(text: str) -> str:
        caret = CARET if code.is_expression and CARET not in text else ""
        return f"{quote}{prefix}{text}{caret}}}}}{quote}"

    suggestions = [each._replace(text=closed(each.text)) for each in completion.suggestions]
    return completion._replace(suggestions=suggestions, replaced_before=prefix)
