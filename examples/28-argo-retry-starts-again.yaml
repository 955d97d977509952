scenario: 1
title: argo retry starts from the bottom
notes: >-
  At the year's end this job needs 12Gi, and it fails in the night at 2Gi, 4Gi and 8Gi. In the morning someone runs
  `argo retry`.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: close-books
  spec:
    entrypoint: reconcile
    templates:
    - name: reconcile
      retryStrategy:
        limit: 2
      # 2Gi, 4Gi, 8Gi
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=2 * 2 ** asInt(retries)}}Gi"
      container:
        image: registry.example.com/finance/ledger:6.0
        command: [reconcile]
failures:
  - template: reconcile
    needs: {memory: 12Gi}
    then: {kind: success, duration: 20m}
actions:
  - {do: retry, after: 1h}
expect:
  steps:
    - {template: reconcile, memory: [2Gi, 4Gi, 8Gi, 2Gi, 4Gi, 8Gi]}
  cases:
    - title: Retried with -p memory=16
      actions: [{do: retry, after: 1h, parameters: {memory: "16"}}]
      expect: {phase: Succeeded, steps: [{template: reconcile, memory: [2Gi, 4Gi, 8Gi, 16Gi]}]}
    - title: Retried with -p memory=6
      actions: [{do: retry, after: 1h, parameters: {memory: "6"}}]
      expect: {phase: Succeeded, steps: [{template: reconcile, memory: [2Gi, 4Gi, 8Gi, 6Gi, 12Gi]}]}
lesson:
  question: How much memory does the first pod after `argo retry` get?
  choices:
    - 2Gi
    - 8Gi
    - 16Gi
  answer: 1
  why: >-
    `argo retry` deletes the failed attempts, so `retries` is 0 again and `lastRetry` is empty. The memory that the night
    had grown is gone, and the morning fails in just the same way. What it can change is a workflow parameter, with `-p`.
  task: >-
    Let the morning choose where the doubling starts: `argo retry -p memory=16` should start at 16Gi. Without `-p`, keep
    today's sizes, so this run will still fail.
  hint: Declare `memory` under `spec.arguments.parameters`, and read it as `asInt(workflow.parameters.memory)`.
  solution:
    title: Take the first size from a parameter
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: close-books
      spec:
        entrypoint: reconcile
        arguments:
          parameters:
          - {name: memory, value: "2"}
        templates:
        - name: reconcile
          retryStrategy:
            limit: 2
          # Doubles with each attempt
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=asInt(workflow.parameters.memory) * 2 ** asInt(retries)}}Gi"
          container:
            image: registry.example.com/finance/ledger:6.0
            command: [reconcile]
