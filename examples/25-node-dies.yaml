scenario: 1
title: A retry that no limit counts
notes: >-
  A driver bug freezes the node 10 min into this job, and the pod vanishes with it. That happens five times, and a sixth
  pod would finish in 20 min.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: fit-model
  spec:
    entrypoint: fit
    templates:
    - name: fit
      retryStrategy:
        # Meant as "two pods at most"
        limit: 1
        retryPolicy: Always
      container:
        image: registry.example.com/ml/trainer:2.3
        command: [fit, --gpu]
failures:
  - template: fit
    sequence:
      - {kind: lost, duration: 10m}
      - {kind: lost, duration: 10m}
      - {kind: lost, duration: 10m}
      - {kind: lost, duration: 10m}
      - {kind: lost, duration: 10m}
    then: {kind: success, duration: 20m}
compare:
  - title: On Argo 3.6
    argo: "3.6"
expect:
  duration: {max: 40m}
  cases:
    - title: One node dies, and the next pod finishes
      failures: [{sequence: [{kind: lost, duration: 10m}], then: {kind: success, duration: 20m}}]
      expect: {steps: [{template: fit, succeeded: 1}]}
    - title: Every node dies after 15 minutes
      failures: [{then: {kind: lost, duration: 15m}}]
      expect: {duration: {max: 40m}}
lesson:
  question: >-
    With `limit: 1`, how many pods run?
  choices:
    - 1 pod
    - 2 pods
    - 6 pods
  answer: 3
  why: >-
    A pod that vanishes before Argo's `wait` container has reported does not count as finished. From 3.7 Argo makes it
    again as the same attempt: under any policy or none, with the same `retries`, and without using the limit. So even
    a step with no strategy must be safe to run twice. On 3.6 it is an Error like any other.
  task: End the run within 40 minutes however many nodes die, even as a failure. If only one dies, it must still succeed.
  hint: Nothing in `retryStrategy` counts these pods, and a template's deadline starts afresh with each.
  solution:
    title: Give the workflow a deadline
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: fit-model
      spec:
        entrypoint: fit
        activeDeadlineSeconds: 2100
        templates:
        - name: fit
          retryStrategy:
            # Does not count pods whose node has died
            limit: 1
            retryPolicy: Always
          container:
            image: registry.example.com/ml/trainer:2.3
            command: [fit, --gpu]
