scenario: 1
title: Waiting between attempts
notes: The database is restarting. The migration fails three times, after 5 s each, and then gets through.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: schema-upgrade
  spec:
    entrypoint: migrate
    templates:
    - name: migrate
      retryStrategy:
        limit: 3
        backoff:
          duration: 10s
          factor: 2
      container:
        image: registry.example.com/shop/migrations:5.2
        command: [migrate, up]
failures:
  - template: migrate
    sequence:
      - {kind: exit, exitCode: 1, duration: 5s}
      - {kind: exit, exitCode: 1, duration: 5s}
      - {kind: exit, exitCode: 1, duration: 5s}
    then: {kind: success, duration: 45s}
expect:
  phase: Succeeded
  steps:
    - {template: migrate, succeeded: 1, waits: [30s, 90s, 270s]}
  cases:
    - title: The database never comes back
      failures: [{then: 1}]
      expect: {phase: Failed}
lesson:
  question: How long does Argo wait before the last attempt?
  choices:
    - 20 s
    - 30 s
    - 40 s
    - 80 s
  answer: 3
  why: >-
    The first wait is `duration`, and each later one is `factor` times the one before: 10 s, 20 s, 40 s. The factor
    must be a whole number. Argo reads it only once an attempt has failed, so `factor: "1.5"` passes every good night
    and is an error on the first bad one.
  task: >-
    Give the database more room: wait 30 s, then 90 s, then 270 s.
  hint: Each of these waits is three times the one before.
  solution:
    title: Start at 30 s and triple it
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: schema-upgrade
      spec:
        entrypoint: migrate
        templates:
        - name: migrate
          retryStrategy:
            limit: 3
            backoff:
              duration: 30s
              factor: 3
          container:
            image: registry.example.com/shop/migrations:5.2
            command: [migrate, up]
