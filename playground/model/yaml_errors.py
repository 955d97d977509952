"""Why a text is not YAML, in words that say what to change.

The cause is read from the text at the place where the parser stopped, since libyaml and PyYAML word things differently.
"""

import re

import yaml

from playground.model.errors import ScenarioError

_HELM_ACTION = re.compile(
    r"\{\{-?\s*+(?:/\*|\$?\.(?:Values|Release|Chart|Capabilities|Files|Template)\b"
    r"|(?:if|else|end|range|with|define|include|template|tpl|toYaml|required|printf|default|quote)(?=[\s}])|\$\w)"
)
_UNQUOTED_TAG = re.compile(r"""(?:^\s*|[:-]\s|[\[,])\s?(\{\{.{0,200}\}\}[^\s,\]}]{0,20})""")
_TEMPLATE_LANGUAGES = (
    (_HELM_ACTION, "a Helm value or action", "Paste the output of `helm template`"),
    (re.compile(r"\{%-?\s*+[a-z]+\b|\{#\s"), "a Jinja statement", "Paste the rendered text"),
    (
        re.compile(r"%\{~?\s*+(?:if|for|else|end)|\$\{(?:var|local|each|module)\."),
        "Terraform",
        "Paste the rendered text",
    ),
    (
        re.compile(r"^\s*+local \w+(?:\(.{0,99}\))? = (?:import '|import \"|\{$)"),
        "jsonnet",
        "Paste the output of `jsonnet`",
    ),
)


def unrendered(line: str) -> str | None:
    """What to say of a line that is still in some template language, or None."""
    for pattern, what, way_out in _TEMPLATE_LANGUAGES:
        if pattern.search(line):
            return f"This is {what} that has not been rendered. {way_out}, or write the value in its place."
    return None


def unquoted_tag(line: str) -> str | None:
    """What to say of a line with a value that starts with `{{`, or None."""
    if not (match := _UNQUOTED_TAG.search(line[:1000])):
        return None
    quote = "'" if '"' in match[1] else '"'
    advice = f"YAML reads an unquoted tag as a mapping. Put it in quotes: {quote}{match[1]}{quote}."
    if re.match(r"\{\{\s*(=|(workflow|inputs|outputs|steps|tasks|item|retries|lastRetry|pod|node)\b)", match[1]):
        return advice
    return f"{advice} If it is a Helm or Jinja value that has not been rendered, paste the rendered text."


def explain(error: yaml.MarkedYAMLError, text: str) -> ScenarioError:
    lines = text.rstrip().split("\n")
    stopped, began = (
        min(mark.line, len(lines) - 1) if mark else 0
        for mark in (error.problem_mark, error.context_mark or error.problem_mark)
    )
    context, problem = error.context or "", error.problem or ""
    if "simple key" in context:
        stopped = began
    line = lines[stopped]

    if "\t" in line[: len(line) - len(line.lstrip())]:
        return ScenarioError("There is a tab in the indentation, which YAML does not allow. Use spaces.", stopped + 1)
    if cause := unrendered(line):
        return ScenarioError(cause, stopped + 1)
    if "escape" in problem or "hex" in problem:
        cause = "In double quotes a backslash starts an escape, and YAML has none like this. Double the backslash."
        return ScenarioError(cause, stopped + 1)
    if "quoted scalar" in context:
        return ScenarioError("A quote is opened here and never closed. Add the closing quote.", began + 1)
    if cause := unquoted_tag(line):
        return ScenarioError(cause, stopped + 1)
    if "flow" in context:
        cause = "A [ or { is not closed, or a comma is missing. Inside one, a value with any of []{},? needs quotes."
        return ScenarioError(cause, began + 1)
    return _slip(lines, stopped, context, problem)


def _slip(lines: list[str], stopped: int, context: str, problem: str) -> ScenarioError:
    line = lines[stopped]
    before = next((number for number in range(stopped - 1, -1, -1) if lines[number].strip()), stopped)
    if cause := unrendered(lines[before]):
        return ScenarioError(cause, before + 1)
    if re.fullmatch(r"""[^"'#]*: ++(?:"[^"]*|'[^']*)""", lines[before]):
        return ScenarioError("A quote is opened here and not closed on this line. Add the closing quote.", before + 1)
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
    return ScenarioError(cause, stopped + 1)
