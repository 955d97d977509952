apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {generateName: demo-}
spec:
  entrypoint: work
  templates: [{name: work, container: {image: a, command: [a]}}]
