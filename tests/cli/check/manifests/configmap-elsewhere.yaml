apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: cm}
spec:
  entrypoint: work
  arguments: {parameters: [{name: tag, valueFrom: {configMapKeyRef: {name: settings, key: tag}}}]}
  templates: [{name: work, container: {image: a, command: [a, "{{workflow.parameters.tag}}"]}}]
