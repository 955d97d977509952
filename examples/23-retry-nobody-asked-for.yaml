scenario: 1
title: The retry nobody asked for
notes: >-
  The forecast is preempted once, and after that a bug makes it exit 1 every time. The same puzzle ran through [a long
  Argo thread](https://github.com/argoproj/argo-workflows/pull/13228).
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: demand-forecast
  spec:
    entrypoint: nightly
    templateDefaults:
      retryStrategy:
        limit: 2
        retryPolicy: Always
        # Killed, preempted, or deleted with no exit code
        expression: asInt(lastRetry.exitCode) in [137, 143, -1]
    templates:
    - name: nightly
      steps:
      - - name: forecast
          template: forecast
    - name: forecast
      container:
        image: registry.example.com/ml/forecast:3.1
        command: [forecast, --days, "14"]
failures:
  - template: forecast
    sequence:
      - {kind: preempted, duration: 5m}
    then: {kind: exit, exitCode: 1, duration: 12m}
compare:
  - title: Strategy on the pod only
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: demand-forecast
      spec:
        entrypoint: nightly
        templates:
        - name: nightly
          steps:
          - - name: forecast
              template: forecast
        - name: forecast
          retryStrategy:
            limit: 2
            retryPolicy: Always
            # Killed, preempted, or deleted with no exit code
            expression: asInt(lastRetry.exitCode) in [137, 143, -1]
          container:
            image: registry.example.com/ml/forecast:3.1
            command: [forecast, --days, "14"]
  - title: Limit 0 on the steps
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: demand-forecast
      spec:
        entrypoint: nightly
        templateDefaults:
          retryStrategy:
            limit: 2
            retryPolicy: Always
            # Killed, preempted, or deleted with no exit code
            expression: asInt(lastRetry.exitCode) in [137, 143, -1]
        templates:
        - name: nightly
          retryStrategy:
            limit: 0
          steps:
          - - name: forecast
              template: forecast
        - name: forecast
          container:
            image: registry.example.com/ml/forecast:3.1
            command: [forecast, --days, "14"]
  - title: Without -1
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: demand-forecast
      spec:
        entrypoint: nightly
        templateDefaults:
          retryStrategy:
            limit: 2
            retryPolicy: Always
            # Killed or preempted
            expression: asInt(lastRetry.exitCode) in [137, 143]
        templates:
        - name: nightly
          steps:
          - - name: forecast
              template: forecast
        - name: forecast
          container:
            image: registry.example.com/ml/forecast:3.1
            command: [forecast, --days, "14"]
  - title: Not when a child failed
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: demand-forecast
      spec:
        entrypoint: nightly
        templateDefaults:
          retryStrategy:
            limit: 2
            retryPolicy: Always
            # Killed, preempted, or deleted with no exit code
            expression: >-
              asInt(lastRetry.exitCode) in [137, 143, -1] &&
              !(lastRetry.message startsWith "child ")
        templates:
        - name: nightly
          steps:
          - - name: forecast
              template: forecast
        - name: forecast
          container:
            image: registry.example.com/ml/forecast:3.1
            command: [forecast, --days, "14"]
expect:
  phase: Failed
  steps:
    - {template: forecast, pods: 2}
  cases:
    - title: The bug strikes on the first attempt
      failures: [{then: 1}]
      expect: {phase: Failed, pods: 1}
    - title: The forecast is preempted twice, and has no bug
      failures: [{sequence: [preempted, preempted]}]
      expect: {phase: Succeeded, pods: 3}
    - title: A drain deletes the pod, which leaves no exit code
      failures: [{sequence: [deleted]}]
      expect: {phase: Succeeded, pods: 2}
lesson:
  question: The expression does not list exit 1. How many pods run in all?
  choices:
    - 2 pods
    - 3 pods
    - 4 pods
    - 9 pods
  answer: 3
  why: >-
    The pod's exit 1 is rightly not retried. But `templateDefaults` also wraps the steps template, which fails with
    its pod and has no exit code, so the expression sees -1 and runs it twice more. Compare shows four cures: dropping
    -1 also gives up on deleted pods, and the test for `child` works for steps but not for a DAG.
  task: Retry preempted and deleted pods, but not the bug.
  hint: A template's own `retryStrategy` overrides the defaults, field by field.
  solution:
    title: No retries for the steps template
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: demand-forecast
      spec:
        entrypoint: nightly
        templateDefaults:
          retryStrategy:
            limit: 2
            retryPolicy: Always
            # Killed, preempted, or deleted with no exit code
            expression: asInt(lastRetry.exitCode) in [137, 143, -1]
        templates:
        - name: nightly
          retryStrategy:
            limit: 0
          steps:
          - - name: forecast
              template: forecast
        - name: forecast
          container:
            image: registry.example.com/ml/forecast:3.1
            command: [forecast, --days, "14"]
