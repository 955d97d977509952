apiVersion: argoproj.io/v1alpha1
kind: Sensor
metadata: {name: on-upload}
spec:
  dependencies: [{name: d, eventSourceName: s, eventName: e}]
  triggers:
  - template:
      name: t
      argoWorkflow:
        operation: submit
        source:
          resource:
            apiVersion: argoproj.io/v1alpha1
            kind: Workflow
            metadata: {generateName: upload-}
            spec:
              entrypoint: work
              templates:
              - name: work
                retryStrategy: {limit: 2, backoff: {duration: 2d}}
                container: {image: a, command: [a]}
