"""Messages for YAML syntax errors that name the cause and what to change.

The cause is read from the text at the place where the parser stopped, since libyaml and PyYAML word things differently.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import yaml

from playground.model.errors import ScenarioError
from playground.model.location import Location

_MAX_LINE = 1000  # characters that are examined

BRACKETS = "A [ or { is not closed, a comma is missing, or a value inside needs quotes, as with any of []{},?: in it."
_UNQUOTED_TAG = re.compile(r"""(?:^\s*+|[:-]\s|[\[,])\s?(\{\{.{0,200}\}\}[^\s,\]}]{0,20})""")
_BLOCK_HEADER = re.compile(r"[:-] ++[|>][-+\d]{0,2} *+(?:#.*)?$")
_QUOTED_OR_COMMENT = re.compile(
    r"""(?:^ *+|[:-] ++|[\[{,] *+)(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|(?P<open>["']))|(?P<comment>(?:^|\s)#)"""
)
_STARTS_FIELD = re.compile(r"""\s*+(?:- |[\]}]|"?[\w./-]++"?:(?: |$))""")

_HELM = "This is a Helm value or action that has not been rendered. Paste the output of `helm template`"
_JINJA = "This is Jinja that has not been rendered. Paste the rendered text"
_TERRAFORM = "This is a Terraform or shell variable that has not been rendered. Paste the rendered text"
_JSONNET = "This is jsonnet that has not been rendered. Paste the output of `jsonnet`"
# _PLACEHOLDERS are never in a rendered manifest. _SUSPECTS can be, so they count only on a line with an error.
_PLACEHOLDERS = (
    (re.compile(r"""\{\{[^{}\n]{0,80}?(?:(?<![\w)\]])\.(?:Values|Release|Chart)\.|\binclude ")"""), _HELM),
    (re.compile(r"\{%-? ++(?:if|else|elif|endif|for|endfor|set|include|macro)\b"), _JINJA),
    (re.compile(r"%\{~? *+(?:if|for|else|endif|endfor)\b|\$\{(?:var|local|each|module)\."), _TERRAFORM),
)
_WHOLE_VARIABLE = (re.compile(r"^\$\{\w++(?::?[-=][^}]*+)?\}$"), _TERRAFORM)
_SUSPECTS = (
    (re.compile(r"\{\{(?:-\s|\s*+(?:[.$]|/\*|(?:if|else|end|range|with|define|template|tpl|toYaml)[\s}]))"), _HELM),
    (re.compile(r"\{%|\{#\s"), _JINJA),
    (re.compile(r"\$\{\w++\}"), _TERRAFORM),
    (re.compile(r"^\s*+local \w++.{0,99}? = "), _JSONNET),
)


class Placeholder(NamedTuple):
    text: str
    cause: str


def placeholder(value: str, needs_literal: bool) -> Placeholder | None:
    """The unrendered Helm, Jinja or Terraform placeholder in a value.

    With `needs_literal`, no shell reads the value, so a bare `${NAME}` counts too.
    """
    return _find(value, (*_PLACEHOLDERS, _WHOLE_VARIABLE) if needs_literal else _PLACEHOLDERS)


def unrendered(line: str) -> str | None:
    """The message for a faulty line that is unrendered Helm, Jinja, Terraform or jsonnet; otherwise None."""
    found = _find(line[:_MAX_LINE], _PLACEHOLDERS + _SUSPECTS)
    return found.cause if found else None


def _find(text: str, patterns: tuple[tuple[re.Pattern[str], str], ...]) -> Placeholder | None:
    for pattern, cause in patterns:
        if match := pattern.search(text):
            return Placeholder(match[0], f"{cause}, or write the value in its place.")
    return None


def unquoted_tag(line: str) -> str | None:
    """The message for a line with a value that starts with `{{`, or None."""
    if not (match := _UNQUOTED_TAG.search(line[:_MAX_LINE])):
        return None
    quote = "'" if '"' in match[1] else '"'
    advice = f"YAML reads an unquoted tag as a mapping. Put it in quotes: {quote}{match[1]}{quote}."
    if re.match(r"\{\{\s*(=|(workflow|inputs|outputs|steps|tasks|item|retries|lastRetry|pod|node)\b)", match[1]):
        return advice
    return f"{advice} If it is a Helm or Jinja value that has not been rendered, paste the rendered text."


def explain(error: yaml.MarkedYAMLError, text: str) -> ScenarioError:
    lines = [line[:_MAX_LINE] for line in text.rstrip().split("\n")]
    stopped, began = (
        min(mark.line, len(lines) - 1) if mark else 0
        for mark in (error.problem_mark, error.context_mark or error.problem_mark)
    )
    context, problem = error.context or "", error.problem or ""
    if "simple key" in context:
        stopped = began
    line = lines[stopped]

    mark = error.context_mark if "simple key" in context else error.problem_mark
    here = Location(stopped + 1, mark.column + 1 if mark and mark.line == stopped else None)

    if quote := _unclosed_quote(lines, stopped):
        return ScenarioError("A quote is opened here and not closed on this line. Add the closing quote.", quote)
    if "\t" in line[: len(line) - len(line.lstrip())]:
        message = "There is a tab in the indentation, which YAML does not allow. Use spaces."
        return ScenarioError(message, Location(stopped + 1, line.index("\t") + 1))
    if cause := unrendered(line):
        return ScenarioError(cause, stopped + 1)
    for number in range(max(stopped - 2, 0), stopped + 1):
        if lines[number].lstrip().startswith("// "):
            return ScenarioError("Neither JSON nor YAML has `//` comments. Remove this one.", number + 1)
    if "escape" in problem or "hex" in problem:
        cause = "In double quotes a backslash starts an escape, and YAML has none like this. Double the backslash."
        return ScenarioError(cause, here)
    if "quoted scalar" in context:
        start = Location(began + 1, error.context_mark.column + 1 if error.context_mark else None)
        return ScenarioError("A quote is opened here and never closed. Add the closing quote.", start)
    if cause := unquoted_tag(line):
        return ScenarioError(cause, Location(stopped + 1, line.index("{{") + 1))
    if "flow" in context or "unexpected ':'" in problem:
        is_spread_out = lines[began].rstrip().endswith(("[", "{"))  # as JSON is, so its start may be far above
        return ScenarioError(BRACKETS, here if is_spread_out or began == stopped else began + 1)
    return _explain_block_error(lines, here, context, problem)


def _explain_block_error(lines: list[str], here: Location, context: str, problem: str) -> ScenarioError:
    stopped = here.line - 1
    line = lines[stopped]
    before = next((number for number in range(stopped - 1, -1, -1) if lines[number].strip()), stopped)
    for number in (before, stopped):
        if re.match(r"[ -]*+(?:\w++:)?\u00a0", lines[number]):
            return ScenarioError("YAML takes a no-break space for a letter. Retype the spaces here.", number + 1)
    if cause := unrendered(lines[before]):
        return ScenarioError(cause, before + 1)
    if "simple key" in context:
        cause = "YAML expects `name: value` here. Add the colon and a space after it, or indent the line further."
    elif "mapping values" in problem and line.count(": ") + line.rstrip().endswith(":") > 1:
        cause = "A value that holds a colon and a space must be in quotes."
    elif "mapping values" in problem and re.fullmatch(r"[\s-]*+[\w.]+:\S.*", lines[before]):
        return ScenarioError("YAML needs a space after the colon.", before + 1)
    elif re.search(r"""[:-] ++(?:"[^"]*+"|'[^']*+')\s*+[^\s#]""", line):
        cause = "Text follows the closing quote. Put the whole value in quotes of the other kind."
    elif re.search(r"(?:^\s*+|[:-] ++)[@`%*&!]", line):
        cause = "A value that starts with one of @ ` % * & ! must be in quotes."
    else:
        cause = "The indentation does not fit the lines above. Line it up with the other fields or items of its block."
    return ScenarioError(cause, here)


def _unclosed_quote(lines: list[str], stopped: int) -> Location | None:
    """A quote, at or above the line where the parser stopped, that has swallowed the fields below it.

    A quoted value may go on over several lines, but then the next line seldom looks like a field.
    """
    block_indent = None  # of the key whose `|` or `>` block we are in
    written = [(number, line) for number, line in enumerate(lines) if line.strip()]
    for (number, line), (_, following) in pairwise(written):
        indent = len(line) - len(line.lstrip(" -"))
        if number > stopped:
            break
        if block_indent is not None and len(line) - len(line.lstrip()) > block_indent:
            continue
        header = _BLOCK_HEADER.search(line)
        block_indent = None if header is None else indent if header[0].startswith(":") else indent - 2
        token = next((one for one in _QUOTED_OR_COMMENT.finditer(line) if one["open"] or one["comment"]), None)
        if token and token["open"] and len(line) < _MAX_LINE and _STARTS_FIELD.match(following):
            return Location(number + 1, token.start("open") + 1)
    return None
