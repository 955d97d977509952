scenario: 1
title: A lock held through the backoff
notes: >-
  Each migration takes 2 min, and `acme` gets the lock first. It fails once, and waits half an hour before its retry.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: migrate-tenants
  spec:
    entrypoint: all-tenants
    templates:
    - name: all-tenants
      steps:
      - - name: tenant
          template: migrate
          withItems: [acme, globex]
    - name: migrate
      # One migration at a time
      synchronization:
        mutexes:
        - name: database
      retryStrategy:
        limit: 2
        backoff:
          duration: 30m
      container:
        image: registry.example.com/shop/migrations:5.2
        command: [migrate, up]
failures:
  - template: migrate
    item: 0
    sequence:
      - {kind: exit, exitCode: 1, duration: 2m}
    then: {kind: success, duration: 2m}
  - template: migrate
    then: {kind: success, duration: 2m}
expect:
  steps:
    - {template: migrate, succeeded: 2, atOnce: 1}
    - {title: acme, template: migrate, item: 0, waits: [30m]}
    - {title: globex, template: migrate, item: 1, finishedAt: {max: 5m}}
  cases:
    - title: Both tenants fail once
      failures: [{sequence: [{kind: exit, duration: 2m}], then: {kind: success, duration: 2m}}]
      expect:
        duration: {max: 40m}
        steps: [{template: migrate, succeeded: 2, atOnce: 1}]
lesson:
  question: No pod runs during the backoff of `acme`. When does `globex` start?
  choices:
    - At once
    - After 2 min
    - After 34 min
  answer: 3
  why: >-
    It is the Retry node that takes the lock, and not the attempt. So the lock is held through every attempt and every
    backoff, and the database stands idle for half an hour. A semaphore's slot is held in the same way.
  task: Let `globex` migrate while `acme` waits. Keep the backoff, and never run two migrations at once.
  hint: Leave the lock on the pod's template, and move the strategy to a steps template around it.
  solution:
    title: Retry around the lock, not inside it
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: migrate-tenants
      spec:
        entrypoint: all-tenants
        templates:
        - name: all-tenants
          steps:
          - - name: tenant
              template: with-retries
              withItems: [acme, globex]
        - name: with-retries
          retryStrategy:
            limit: 2
            backoff:
              duration: 30m
          steps:
          - - name: migrate
              template: migrate
        - name: migrate
          # One migration at a time
          synchronization:
            mutexes:
            - name: database
          container:
            image: registry.example.com/shop/migrations:5.2
            command: [migrate, up]
