apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: w}
spec:
  entrypoint: m
  templates:
  - name: m
    steps:
    - - {name: s, template: t, withSequence: {count: "50001"}}
  - name: t
    container: {image: a, command: [b]}
