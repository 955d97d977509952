apiVersion: tinkerbell.org/v1alpha1
kind: Workflow
metadata: {name: t}
spec: {templateRef: x, hardwareRef: y}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: work
  templates:
  - name: work
    retryStrategy:
      limit: "3"
      retryPolicy: "Always"
      expression: lastRetry.exitCode == "137"
      backoff:
        duration: "10s"
        factor: 2
    podSpecPatch: |
      containers:
      - name: main
        resources:
          requests:
            memory: "{{=(sprig.int(retries) + 1) * 100}}Mi"
    container:
      image: alpine
      command: [echo]
