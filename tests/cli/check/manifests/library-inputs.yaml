apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: mover}
spec:
  entrypoint: work
  templates:
  - name: work
    inputs: {parameters: [{name: file}]}
    container: {image: a, command: [a, "{{inputs.parameters.file}}"]}
