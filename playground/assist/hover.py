"""Hover: what a field, variable or function means, and the values of the tag or expression around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from playground.assist import variables, vocabulary
from playground.assist.context import MAX_CHARACTERS, Context
from playground.assist.field_help import FIELD_HELP, FieldHelp
from playground.assist.tag_values import Evaluated
from playground.assist.value_completion import CHOICES
from playground.model.scenario import Scenario
from playground.support import words

_NAME = re.compile(r"[A-Za-z_](?:[\w.]|\[''?[\w./-]+''?\])*")
_TAG_NAME = re.compile(r"[\w./-]+")
_BRACKETS = re.compile(r"\['+([^']*)'+\]")
_MAX_NAME = 300


class Hover(NamedTuple):
    """What to show for the characters from `start` to `end`."""

    start: int
    end: int
    title: str = ""
    help: FieldHelp | None = None
    availability: str = ""  # set if the release lacks the field
    evaluated: Evaluated | None = None


def hover(text: str, offset: int, scenario: Scenario, values: Sequence[Evaluated] = ()) -> Hover | None:
    """The hover for the character at `offset`. `values` must be of a run of this very text."""
    if len(text) > MAX_CHARACTERS:
        return None
    context = Context(text, offset, scenario)
    if context.is_in_comment or not context.entry.start <= offset < len(text):
        return None
    if context.is_on_key and not context.code:
        return _on_field(context)
    line, column = text.count("\n", 0, offset) + 1, len(context.line_before) + 1
    # A tag inside a retry expression comes after it, and is the nearer one.
    evaluated = next((each for each in reversed(values) if each.covers(line, column)), None)
    if named := _on_name(context):
        return named._replace(evaluated=evaluated)
    return Hover(offset, offset + 1, evaluated=evaluated) if evaluated else _on_choice(context)


def _on_field(context: Context) -> Hover | None:
    field, release = context.field, context.release
    entry, known = field.entry, FIELD_HELP.get(field.field)
    definition = (field.owner.fields or {}).get(entry.key)
    if definition is None and field.owner.fields is not None:
        return None  # not a field of this struct, which a finding reports
    availability = ""
    if definition and release.series not in definition.series:
        first, last = definition.series[0], definition.series[-1]
        releases = first if first == last else f"{first} to {last}"
        availability = f"Argo {release.series} does not have this field. It is in {releases}."
    if known is None and definition and field.owner.is_kubernetes:
        known = FieldHelp("A field of the Kubernetes pod. Argo passes it on.")
    return Hover(entry.start, entry.key_end, entry.key, known, availability) if known or availability else None


def _on_name(context: Context) -> Hover | None:
    """A variable, a function, or an operator that is a word."""
    if (code := context.code) is None:
        return None
    offset, pattern = context.offset, _NAME if code.is_expression else _TAG_NAME
    names = pattern.finditer(context.text, max(code.start, offset - _MAX_NAME), offset + _MAX_NAME)
    if not (match := next((each for each in names if each.start() <= offset < each.end()), None)):
        return None
    name = _BRACKETS.sub(r".\1", match[0])
    signature = vocabulary.functions(context.release).get(name)
    if code.is_expression and signature and context.text.startswith("(", match.end()):
        return Hover(*match.span(), name + signature, FieldHelp(vocabulary.COMMON_FUNCTIONS.get(name, "")))
    if code.is_expression and name in vocabulary.OPERATORS:
        return Hover(*match.span(), name, FieldHelp(vocabulary.OPERATORS[name]))
    meaning = vocabulary.describe_variable(name, context.is_in_retry_expression)
    if not meaning or name not in variables.in_scope(context):
        return None
    return Hover(*match.span(), name, FieldHelp(meaning))


def _on_choice(context: Context) -> Hover | None:
    """A value such as `OnFailure`."""
    entry = context.entry
    start, meaning = entry.value_start, CHOICES.get(context.field.field, {}).get(entry.text)
    if not meaning or not start <= context.offset < (end := start + len(entry.value.partition(" #")[0].rstrip())):
        return None
    return Hover(start, end, f"{entry.key}: {entry.text}", FieldHelp(words.sentence(meaning)))
