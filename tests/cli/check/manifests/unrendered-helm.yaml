apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: chart}
spec:
  entrypoint: work
  templates:
  - name: work
    {{- with .Values.retry }}
    retryStrategy: {{ toYaml . | nindent 6 }}
    {{- end }}
    container: {image: a, command: [a]}
