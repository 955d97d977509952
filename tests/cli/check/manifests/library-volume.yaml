apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  entrypoint: work
  templates:
  - name: work
    container: {image: a, command: [a], volumeMounts: [{name: shared, mountPath: /s}]}
