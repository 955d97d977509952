apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: caller}
spec:
  entrypoint: flow
  templates:
  - name: flow
    steps: [[{name: a, templateRef: {name: lib, template: work}}]]
