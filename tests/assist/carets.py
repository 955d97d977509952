"""Texts in which `‸` marks the caret, and what the editor would do there."""

from textwrap import dedent

from playground.assist.completion import complete
from playground.assist.suggestion import CARET
from playground.model.scenario import Scenario


def completion(text, argo="4.1", explicit=True, **settings):
    before, after = text.split("‸")
    return complete(before, after, Scenario("", argo=argo, **settings), explicit)


def labels(text, argo="4.1", kind=None, **options):
    return [each.label for each in completion(text, argo, **options).suggestions if kind in (None, each.kind)]


def accept(text, label, argo="4.1"):
    """The text after the suggestion with this label is accepted."""
    (before, after), found = text.split("‸"), completion(text, argo)
    inserted = next(each.text for each in found.suggestions if each.label == label)
    inserted = inserted.replace(CARET, "‸") if CARET in inserted else inserted + "‸"
    return (
        before.removesuffix(found.replaced_before + found.typed) + inserted + after.removeprefix(found.replaced_after)
    )


def in_template(fields, others=""):
    """A workflow whose entrypoint `job` is a pod with these further fields."""
    head = "kind: Workflow\nmetadata: {name: wf}\nspec:\n  entrypoint: job\n  templates:\n  - name: job\n"
    body = "".join(f"    {line}\n" for line in dedent(fields).strip("\n").split("\n"))
    return f"{head}{body}    container: {{image: job, command: [job]}}\n{others}"
