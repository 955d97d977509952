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
        # Retry deleted and killed pods, never a red test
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
  steps:
    - {title: checkout, template: test, item: 0, succeeded: 1}
    - {title: search, template: test, item: 1, pods: 1}
  cases:
    - title: Checkout has the bug, and search is drained and then preempted
      failures:
        - {item: 0, then: 1}
        - {item: 1, sequence: [deleted, preempted]}
      expect:
        steps:
          - {title: checkout, item: 0, pods: 1}
          - {title: search, item: 1, succeeded: 1}
    - title: Checkout is preempted, and then a broken test file makes it exit 2
      failures: [{item: 0, sequence: [preempted], then: 2}]
      expect: {steps: [{title: checkout, item: 0, pods: 2}]}
    - title: Checkout is preempted, and killed before it has stopped
      failures: [{item: 0, sequence: [{kind: preempted, exitCode: 137}]}]
      expect: {steps: [{title: checkout, item: 0, succeeded: 1}]}
    - title: One suite crashes pytest with exit 3, and the other finds no tests and exits 5
      failures:
        - {item: 0, then: 3}
        - {item: 1, then: 5}
      expect: {pods: 2}
    - title: A wrong flag makes pytest exit 4, and a missing binary makes the shell exit 127
      failures:
        - {item: 0, then: 4}
        - {item: 1, then: 127}
      expect: {pods: 2}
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
            # Retry deleted and killed pods, never a red test
            expression: >-
              lastRetry.status == "Error" ||
              lastRetry.exitCode in ["137", "143"]
          container:
            image: registry.example.com/shop/tests:9.3
            command: [pytest]
