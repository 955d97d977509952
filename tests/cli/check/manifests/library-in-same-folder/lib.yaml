apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  templates:
  - {name: work, retryStrategy: {limit: 2}, container: {image: a, command: [a]}}
