scenario: 1
title: A message that changed
notes: >-
  This strategy worked on Argo 3.6, and the cluster has moved to 3.7. The report is OOM-killed once, and after that it
  would hit a real bug.
argo: "3.7"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: monthly-report
  spec:
    entrypoint: report
    templates:
    - name: report
      retryStrategy:
        limit: 3
        # An OOM here comes from a noisy cache, so try again
        expression: lastRetry.message startsWith "OOMKilled"
      container:
        image: registry.example.com/finance/reports:8.0
        command: [report, --month, last]
failures:
  - template: report
    sequence:
      - {kind: oom, duration: 6m}
    then: {kind: exit, exitCode: 1, duration: 9m}
compare:
  - title: Before the upgrade
    argo: "3.6"
expect:
  phase: Failed
  steps:
    - {template: report, pods: 2}
  cases:
    - title: The same failures on Argo 3.6
      argo: "3.6"
      expect: {phase: Failed, pods: 2}
    - title: The bug strikes on the first attempt
      failures: [{then: 1}]
      expect: {phase: Failed, pods: 1}
    - title: The report is OOM-killed twice, and would then pass
      failures: [{sequence: [oom, oom]}]
      expect: {phase: Succeeded, pods: 3}
lesson:
  question: After the upgrade, is the OOM still retried?
  choices:
    - Yes, as before
    - No, the expression is false
    - No, the expression is an error
  answer: 2
  why: >-
    From 3.7 the message starts with the container's name: `main: OOMKilled (exit code 137)`. A test that is anchored
    at the start quietly turns false. Matching is case-sensitive too, so copy the words from a real message.
  task: Retry an OOM on both releases, and still leave exit 1 alone.
  hint: Look for the word anywhere in the message.
  solution:
    title: Match anywhere in the message
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: monthly-report
      spec:
        entrypoint: report
        templates:
        - name: report
          retryStrategy:
            limit: 3
            # An OOM here comes from a noisy cache, so try again
            expression: lastRetry.message contains "OOMKilled"
          container:
            image: registry.example.com/finance/reports:8.0
            command: [report, --month, last]
