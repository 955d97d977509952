apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: caller}
spec:
  entrypoint: main
  templates:
  - name: main
    dag:
      tasks:
      - {name: crunch, templateRef: {name: heavy, template: main}}
      - {name: tidy, template: tidy, depends: crunch}
  - {name: tidy, container: {image: a, command: [a]}}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: heavy}
spec:
  templates:
  - name: main
    retryStrategy: {limit: 2}
    container: {image: a, command: [a], resources: {requests: {memory: 8Gi}}}
