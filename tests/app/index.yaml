scenario: 1
title: Memory that forgets
notes: |
  This job doubles its memory after an OOM. But `lastRetry.exitCode` only remembers one attempt, so after any other
  failure it falls back and dies again. Change the manifest or the failures, or paste your own workflow.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: nightly-index
  spec:
    entrypoint: build-index
    templates:
    - name: build-index
      retryStrategy:
        limit: 5
        retryPolicy: OnFailure
      # Twice the memory if the last attempt was OOM-killed
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=lastRetry.exitCode == '137' ? 4 : 2}}Gi"
      container:
        image: registry.example.com/search/indexer:2.8
        command: [build-index, --all]
failures:
  - template: build-index
    sequence:
      - {kind: oom, duration: 4m}
      - {kind: exit, exitCode: 1, duration: 2m}
      - {kind: oom, duration: 4m}
      - {kind: exit, exitCode: 1, duration: 2m}
    then: {kind: success, duration: 9m}
