"""Completion: what can be written at the caret, in a text that need not be valid."""

import re

from playground.assist.code_completion import complete_code, leading
from playground.assist.context import MAX_CHARACTERS, Context
from playground.assist.field_completion import suggest_fields
from playground.assist.suggestion import CARET, Completion
from playground.assist.value_completion import suggest_values
from playground.model.scenario import Scenario

_WORD = re.compile(r"[\w./-]*")
_ASKS_FOR_SUGGESTIONS = ("{{", "{{=", ": ", "'", '"')


def complete(before: str, after: str, scenario: Scenario, explicit: bool = True) -> Completion:
    """The suggestions for a caret between two texts. `explicit` is false if the user only typed, and did not ask."""
    if len(before) + len(after) > MAX_CHARACTERS:
        return Completion([])
    # With a character at the caret, an empty line or an empty value is an entry of the outline too.
    context = Context(before + CARET + after, len(before), scenario)
    if context.is_in_comment:
        return Completion([])
    completion = complete_code(context, context.code) if context.code else _complete_yaml(context)
    return completion if explicit or _is_welcome(completion, before) else Completion([])


def _is_welcome(completion: Completion, before: str) -> bool:
    """Whether a list should open unasked. It must not where the next Enter is meant as a line break."""
    if not (typed := completion.typed):
        return before.endswith(_ASKS_FOR_SUGGESTIONS)
    return not typed[0].isdigit() and all(each.text != typed for each in completion.suggestions)


def _complete_yaml(context: Context) -> Completion:
    entry, own = context.entry, context.lineage[-1]
    typed = leading(_WORD, context.line_before[::-1])[::-1]
    rest = leading(_WORD, context.text[context.offset + 1 :])
    start = entry.start if context.is_on_key else entry.value_start
    lead = context.text[start : context.offset].removesuffix(typed) if entry.value or context.is_on_key else ""
    is_new_field = entry.kind == "bare" or (entry.kind == "item" and (own.type.is_mapping or own.type.item))
    if lead not in ("", '"', "'") and own.field != "WorkflowStep.depends":
        return Completion([])
    if not (context.is_on_key or is_new_field):
        return Completion(suggest_values(context), typed, replaced_after=rest)

    holder = own if entry.kind == "item" else context.lineage[-2]
    if entry.kind == "item" and entry.in_flow:
        return Completion([])
    suggestions = suggest_fields(context, holder.entry, holder.type, name_only=context.is_on_key or bool(lead))
    new_line = "\n" + " " * (len(context.line_before) - len(typed))
    indented = [each._replace(text=each.text.replace("\n", new_line)) for each in suggestions]
    return Completion(indented, typed, replaced_after=rest)
