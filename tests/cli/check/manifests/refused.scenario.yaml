scenario: 1
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata: {name: first}
  spec:
    entrypoint: typo
    templates:
    - name: work
      retryStrategy: {limit: 3}
      container: {image: alpine, command: [echo]}
