apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  templates:
  - name: first
    steps: [[{name: a, templateRef: {name: ext, template: one}}], [{name: b, template: work}]]
  - name: second
    steps: [[{name: a, templateRef: {name: ext, template: two}}]]
  - {name: work, retryStrategy: {limit: 1}, container: {image: a, command: [a]}}
