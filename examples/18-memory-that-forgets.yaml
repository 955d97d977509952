scenario: 1
title: Memory that forgets
notes: >-
  This job needs 3Gi, and a flaky database makes it exit 1 twice.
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
      # Twice the memory after an OOM kill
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
    needs: {memory: 3Gi}
    sequence:
      - {kind: exit, exitCode: 1, duration: 4m}
      - {kind: exit, exitCode: 1, duration: 4m}
    then: {kind: success, duration: 9m}
expect:
  phase: Succeeded
  memory: {build-index: [2Gi, 4Gi, 4Gi, 4Gi]}
  cases:
    - title: After the OOM, one pod is evicted with no exit code and the next exits 2
      failures: [{needs: {memory: 3Gi}, sequence: [{kind: evicted, exitCode: null}, 2]}]
      expect: {phase: Succeeded, memory: {build-index: [2Gi, 4Gi, 4Gi, 4Gi]}}
    - title: After the OOM, the job exits 1 four times
      failures: [{needs: {memory: 3Gi}, sequence: [1, 1, 1, 1]}]
      expect: {memory: {build-index: [2Gi, 4Gi, 4Gi, 4Gi, 4Gi, 4Gi]}}
lesson:
  question: After an OOM at 2Gi and then exit 1 at 4Gi, what does the third attempt get?
  choices:
    - 2Gi
    - 4Gi
    - 8Gi
  answer: 1
  why: >-
    `lastRetry.exitCode` remembers one attempt only. After exit 1 the OOM is forgotten, the memory falls back to 2Gi,
    and the job dies as it did the first time. It takes six attempts where four would do.
  task: Start at 2Gi, and once the memory is at 4Gi, keep it there.
  hint: >-
    `retries` never goes back. It is `'0'` only on the first attempt.
  keep: [steps, items, entrypoint, controller, cluster]
  solution:
    title: 4Gi for every retry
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
          # Twice the memory for every retry, whatever went wrong
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=retries == '0' ? 2 : 4}}Gi"
          container:
            image: registry.example.com/search/indexer:2.8
            command: [build-index, --all]
