apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: align}
spec:
  entrypoint: work
  arguments: {parameters: [{name: sample}]}
  templates:
  - name: work
    retryStrategy: {limit: 2, backoff: {duration: 2d}}
    container: {image: a, command: [a, "{{workflow.parameters.sample}}"]}
