scenario: 1
title: What maxDuration measures
notes: The warehouse is busy. The export fails five times, after 1 min each, and would then succeed in 10 min.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: warehouse-export
  spec:
    entrypoint: export
    templates:
    - name: export
      retryStrategy:
        limit: 5
        backoff:
          duration: 1m
          factor: 2
          # Meant as "never wait more than 5 minutes"
          maxDuration: 5m
      container:
        image: registry.example.com/data/exporter:7.1
        command: [export, --table, orders]
failures:
  - template: export
    sequence:
      - {kind: exit, exitCode: 1, duration: 1m}
      - {kind: exit, exitCode: 1, duration: 1m}
      - {kind: exit, exitCode: 1, duration: 1m}
      - {kind: exit, exitCode: 1, duration: 1m}
      - {kind: exit, exitCode: 1, duration: 1m}
    then: {kind: success, duration: 10m}
expect:
  phase: Succeeded
  steps:
    - {template: export, succeeded: 1, waits: [1m, 2m, 4m, 5m, 5m]}
  cases:
    - title: The warehouse stays busy all night
      failures: [{then: 1}]
      expect: {phase: Failed}
lesson:
  question: >-
    `limit: 5` allows six attempts. How many are made?
  choices:
    - 2 attempts
    - 3 attempts
    - 6 attempts
  answer: 1
  why: >-
    `maxDuration` is no cap on each wait: it is one window, which opens when the first attempt starts. The second
    attempt ends at 3 min and its wait would end at 5 min, just as the window closes. It would even kill a retry that
    was running well, though never the first attempt.
  task: Make it succeed with waits of 1, 2, 4, 5 and 5 minutes.
  hint: From Argo 3.7, `backoff` has a field named `cap`.
  solution:
    title: Cap each wait, and drop the window
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: warehouse-export
      spec:
        entrypoint: export
        templates:
        - name: export
          retryStrategy:
            limit: 5
            backoff:
              duration: 1m
              factor: 2
              # Never wait more than 5 minutes
              cap: 5m
          container:
            image: registry.example.com/data/exporter:7.1
            command: [export, --table, orders]
