apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: optout}
spec:
  entrypoint: flow
  templates:
  - name: flow
    retryStrategy: {expression: "false"}
    dag: {tasks: [{name: a, template: work}]}
  - {name: work, container: {image: a, command: [a]}}
