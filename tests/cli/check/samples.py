"""Small manifests that refer to each other."""

from tests.helpers.runs import manifest, pod, steps

SOUND = manifest(pod(retryStrategy={"limit": 2}))
MISSPELT = manifest(pod(retryStratgy={"limit": 2}))
BAD_BACKOFF = {"limit": 2, "backoff": {"duration": "2d"}}
SETTINGS = ".retry-playground.yaml"


def library(*templates, name="lib"):
    text = manifest(*templates, name=name).replace("kind: Workflow", "kind: WorkflowTemplate")
    return text.replace(f"  entrypoint: {templates[0]['name']}\n", "")


def caller(name="lib", template="work", **fields):
    return manifest(steps([{"name": "call", "templateRef": {"name": name, "template": template}}]), **fields)


# Argo 4.1 waits for the value; 3.6 leaves the tag as it is.
READS_ITSELF = """apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: own}
spec:
  entrypoint: main
  templates:
  - name: main
    dag:
      tasks:
      - name: say
        template: say
        arguments: {artifacts: [{name: text, raw: {data: "{{tasks.say.outputs.result}}"}}]}
  - {name: say, container: {image: say, command: [say]}}
"""
