"""The records that completion returns."""

from typing import Literal, NamedTuple

CARET = "\0"
"""Marks where the caret goes in a suggestion's text. Without it, the caret goes to the end."""


class Suggestion(NamedTuple):
    """One entry of the completion list."""

    label: str  # what the list shows, and what the typed word is matched against
    text: str  # what replaces the word
    kind: Literal["field", "value", "variable", "function", "snippet"]
    detail: str = ""  # a few words beside the label
    help: str = ""  # sentences, in which backticks mark code
    continues: bool = False  # whether to offer the next completion as soon as this one is accepted


class Completion(NamedTuple):
    """The suggestions for one position, best first. The editor filters them by `typed`."""

    suggestions: list[Suggestion]
    typed: str = ""  # the word before the caret
    replaced_before: str = ""  # text before that word which a suggestion replaces too
    replaced_after: str = ""  # the rest of the word, after the caret
