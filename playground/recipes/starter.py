"""The small workflows that a recipe is written into when there is no other."""

from playground.model.scenario import Scenario
from playground.recipes.recipe import Recipe

_HEAD = """\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: my-job-
spec:
  entrypoint: {entrypoint}
  templates:
"""
_STEPS = """\
  - name: main
    steps:
    - - {name: first, template: prepare}
    - - {name: second, template: work}
"""
_POD = """\
  - name: {name}
    container:
      image: alpine:3.20
      command: [echo, {name}]
"""


def scenario(recipe: Recipe, argo: str) -> Scenario:
    """One pod, or for a recipe that is about the whole workflow, two steps."""
    work = _POD.format(name="work")
    if recipe.is_for_workflow:
        return Scenario(_HEAD.format(entrypoint="main") + _STEPS + work + _POD.format(name="prepare"), argo)
    return Scenario(_HEAD.format(entrypoint="work") + work, argo)
