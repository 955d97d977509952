apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: first}
spec:
  entrypoint: ok
  templates: [{name: ok, container: {image: a, command: [a]}}]
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: second}
spec:
  entrypoint: bad
  templates:
  - name: bad
    retryStrategy: {limit: 3, backoff: {duration: 2d}}
    podSpecPatch: '{"containers":[{"name":"main","resources":{"requests":{"memory":"{{=asInt(retries)+1}}Gi"}}}]}'
    container: {image: a, command: [a], resources: {limits: {memory: 1Gi}}}
