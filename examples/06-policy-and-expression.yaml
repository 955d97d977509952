scenario: 1
title: Policy and expression must agree
notes: >-
  The checkout suite is preempted, then has its pod deleted, and would then pass. The search suite has a real bug, and
  exits 1.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: test-suites
  spec:
    entrypoint: all-suites
    templates:
    - name: all-suites
      steps:
      - - name: suite
          template: test
          withItems: [checkout, search]
    - name: test
      retryStrategy:
        limit: 3
        retryPolicy: OnFailure
        # Retry lost pods and lost nodes, never a red test
        expression: >-
          lastRetry.status == "Error" ||
          lastRetry.exitCode in ["137", "143"]
      container:
        image: registry.example.com/shop/tests:9.3
        command: [pytest]
failures:
  - template: test
    item: 0
    sequence:
      - {kind: preempted, duration: 3m}
      - {kind: deleted, duration: 2m}
    then: {kind: success, duration: 8m}
  - template: test
    item: 1
    then: {kind: exit, exitCode: 1, duration: 4m}
expect:
  phase: Failed
  pods: 4
  duration: 13m
lesson:
  question: The expression asks for phase Error by name. Is the deleted pod retried?
  choices:
    - Yes, the expression is true
    - No, the expression is never read
  answer: 2
  why: >-
    A retry needs a yes from the policy and then a yes from the expression. `OnFailure` turns the Error down first, so
    the expression has no say. Leave `retryPolicy` out, and a strategy with an expression defaults to `Always`.
  task: >-
    Retry what the cluster broke and never what the code broke: checkout should pass, and search should run only once.
  hint: The expression is right already. Let it decide.
  solution:
    title: Let the expression decide alone
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: test-suites
      spec:
        entrypoint: all-suites
        templates:
        - name: all-suites
          steps:
          - - name: suite
              template: test
              withItems: [checkout, search]
        - name: test
          retryStrategy:
            limit: 3
            retryPolicy: Always
            # Retry lost pods and lost nodes, never a red test
            expression: >-
              lastRetry.status == "Error" ||
              lastRetry.exitCode in ["137", "143"]
          container:
            image: registry.example.com/shop/tests:9.3
            command: [pytest]
