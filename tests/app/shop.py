"""A small repository: two workflows and a Sensor, a library with an overlay, and the controller's ConfigMap."""

HEAD = "apiVersion: argoproj.io/v1alpha1\n"
LIBRARY, NIGHTLY, CONTROLLER = "library/jobs.yaml", "workflows/nightly.yaml", "cluster/controller.yaml"


def library(name="jobs", limit=1):
    return f"""{HEAD}kind: WorkflowTemplate
metadata:
  name: {name}
spec:
  templates:
    - name: resize
      retryStrategy:
        limit: "{limit}"
      container:
        image: resize
        command: [resize]
    - name: upload
      container: {{image: upload, command: [upload]}}
"""


def workflow(name, template):
    return f"""{HEAD}kind: Workflow
metadata:
  name: {name}
spec:
  entrypoint: main
  arguments:
    parameters: [{{name: bucket}}]
  templates:
    - name: main
      steps:
        - - name: work
            templateRef: {{name: jobs, template: {template}}}
"""


FILES = {
    NIGHTLY: workflow("nightly", "resize"),
    "workflows/others.yaml": f"{workflow('weekly', 'upload')}---\n{workflow('monthly', 'resize')}",
    LIBRARY: library(),
    "library/unused.yaml": library("spare"),
    "overlays/staging/jobs.yaml": library(limit=9),
    CONTROLLER: """apiVersion: v1
kind: ConfigMap
metadata: {name: workflow-controller-configmap}
data:
  workflowDefaults: |
    spec:
      retryStrategy: {limit: "4", retryPolicy: Always}
""",
    "events/sensor.yaml": f"""{HEAD}kind: Sensor
metadata: {{name: uploads}}
spec:
  triggers:
    - template:
        name: on-upload
        argoWorkflow:
          operation: submit
          source:
            resource:
              {HEAD}              kind: Workflow
              metadata: {{generateName: on-upload-}}
              spec:
                entrypoint: say
                templates: [{{name: say, container: {{image: say, command: [say]}}}}]
""",
}


def write(folder, files=FILES):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder
