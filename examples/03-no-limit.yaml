scenario: 1
title: A strategy with no limit
notes: The mail server's password has expired, so every attempt exits 1 after 15 s.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: send-invoices
  spec:
    entrypoint: send
    templates:
    - name: send
      retryStrategy:
        backoff:
          duration: 5m
      container:
        image: registry.example.com/billing/mailer:3.0
        command: [send-invoices]
failures:
  - template: send
    then: {kind: exit, exitCode: 1, duration: 15s}
expect:
  phase: Failed
  steps:
    - {template: send, pods: 4, waits: [5m, 5m, 5m]}
  cases:
    - title: The password is renewed after the first attempt
      failures: [{sequence: [1]}]
      expect: {phase: Succeeded, pods: 2}
lesson:
  question: There is a backoff of five minutes, and no `limit`. What does Argo do?
  choices:
    - It does not retry
    - It retries every five minutes, for ever
    - It retries at once, for ever
  answer: 3
  why: >-
    With no `limit`, nothing counts the attempts, so they go on until something else ends the run. Worse, Argo only
    waits out a backoff when there is a `limit`. The mail server gets a new pod every 15 s, all night.
  task: Try four times in all, five minutes apart, and then give up.
  hint: One missing line causes both problems.
  solution:
    title: Add a limit
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: send-invoices
      spec:
        entrypoint: send
        templates:
        - name: send
          retryStrategy:
            limit: 3
            backoff:
              duration: 5m
          container:
            image: registry.example.com/billing/mailer:3.0
            command: [send-invoices]
