apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: slow}
spec:
  entrypoint: work
  templates: [{name: work, container: {image: a, command: [a]}}]
status:
  phase: Running
  startedAt: "2026-01-01T00:00:00Z"
  nodes:
    slow: {id: slow, name: slow, displayName: slow, type: Pod, templateName: work, phase: Running, startedAt: "2026-01-01T00:00:00Z"}
