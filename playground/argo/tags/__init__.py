"""Argo's `{{name}}` and `{{=expression}}` tags (`util/template`).

Argo replaces tags in the JSON text of a whole object, so every function here that takes `json_text` expects what
Go's `json.Marshal` would write. A pass is lenient, strict, or strict only about some names (`steps.`, `tasks.`).
"""

from playground.argo.tags.passes import MAX_TEXT, replace, replace_for_validation, replace_references
from playground.argo.tags.text import MissingReference, TagError, as_written, find, split

__all__ = [
    "MAX_TEXT",
    "MissingReference",
    "TagError",
    "as_written",
    "find",
    "replace",
    "replace_for_validation",
    "replace_references",
    "split",
]
