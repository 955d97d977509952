apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: wide}
spec:
  entrypoint: flow
  parallelism: 10
  arguments: {parameters: [{name: last, value: "400"}]}
  templates:
  - name: flow
    dag:
      tasks:
      - name: shard
        templateRef: {name: lib, template: work}
        withSequence: {start: "1", end: "{{workflow.parameters.last}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  templates:
  - name: work
    retryStrategy: {limit: 3, backoff: {duration: 5m, factor: 2, maxDuration: 30m}}
    container: {image: a, command: [a]}
