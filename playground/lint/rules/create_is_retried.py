"""A `resource` template that creates an object with a fixed name is retried.

## Why it matters
If the first attempt made the object and then failed, or lost its pod, every retry finds that the object already exists.

## Example
```yaml
- name: provision
  retryStrategy: {limit: "2", retryPolicy: Always}
  resource:
    action: create
    manifest: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: marker}
```

## Instead
Use `action: apply` to take over the object that is there, or `generateName` for a new one on each attempt.
```yaml
- name: provision
  retryStrategy: {limit: "2", retryPolicy: Always}
  resource:
    action: apply
    manifest: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: marker}
```
"""

from collections.abc import Iterator

from playground.argo import tags
from playground.explain import nodes
from playground.lint.edits import patch_text
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.releases import Release
from playground.support import words
from playground.trials import inspection

_ADVICE = "Write `action: apply` to take over the object, or `generateName` to make a new one on each attempt."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    seen = set()
    for node in run.result.nodes:
        if not node.played or not node.place or node.place in seen:
            continue
        seen.add(node.place)
        action = node.place.at("resource", "action")
        if action.value != "create" or (name := _fixed_name(node.place, run.release)) is None:
            continue
        if any(one.strategy and nodes.allowed_attempts(one) != 1 for one in nodes.ancestors(run.result, node)):
            message = (
                f"{name_of(node)} creates {words.code(name)}, and may be retried. If an attempt has made the object "
                "before it fails, every retry fails because the object already exists."
            )
            yield Diagnostic(RULE, action, message, advice=_ADVICE, node=node)


def _fixed_name(template: Place, release: Release) -> str | None:
    """The object's name as it is written, if every attempt gives it the same one."""
    name = patch_text.scalar_at(template.at("resource", "manifest").value or "", "metadata", "name")
    for tag in tags.find(name or ""):
        names = inspection.names_in(tag, release)
        if inspection.varies(tag, release) or any(one.startswith(("pod.", "node.", "sprig.")) for one in names):
            return None
    return name


RULE = Rule(code="create-is-retried", severity="note", category=Category.RETRIES, doc=__doc__, check=check)
