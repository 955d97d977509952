scenario: 1
title: A hook that passes for an attempt
notes: >-
  The training data is corrupt, so every attempt would fail after 20 min. A hook posts to the team's chat, which takes
  5 s.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: train-ranker
  spec:
    entrypoint: pipeline
    templates:
    - name: pipeline
      steps:
      - - name: train
          template: train
          hooks:
            started:
              expression: steps.train.status == "Running"
              template: notify
    - name: train
      retryStrategy:
        limit: 2
      container:
        image: registry.example.com/ml/ranker:6.4
        command: [train]
    - name: notify
      retryStrategy:
        limit: 1
      container:
        image: registry.example.com/platform/chat:1.1
        command: [post, Training has started]
failures:
  - template: train
    then: {kind: exit, exitCode: 1, duration: 20m}
  - template: notify
    then: {kind: success, duration: 5s}
expect:
  phase: Failed
  steps:
    - {template: train, pods: 3}
    - {template: notify, succeeded: 1, finishedAt: {max: 1m}}
  cases:
    - title: The second attempt at training works
      failures: [{template: train, sequence: [{kind: exit, duration: 20m}], then: {kind: success, duration: 20m}}]
      expect: {phase: Succeeded, steps: [{template: train, pods: 2, succeeded: 1}]}
lesson:
  question: Training can never succeed. How does the workflow end?
  choices:
    - Failed, after 1 h
    - Succeeded, after 20 min 5 s
    - It never ends
  answer: 2
  why: >-
    A hook that has a strategy of its own is mistaken for the latest attempt of its step. When the chat message
    succeeds, so does the step. The workflow then waits for the training pods to report, and ignores their failure.
    A strategy in `templateDefaults` reaches hooks too, and sets the same trap.
  task: Keep the message at the start, and let the workflow tell the truth after three attempts at training.
  hint: Only one of the two templates may have a strategy.
  solution:
    title: Take the strategy off the hook
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: train-ranker
      spec:
        entrypoint: pipeline
        templates:
        - name: pipeline
          steps:
          - - name: train
              template: train
              hooks:
                started:
                  expression: steps.train.status == "Running"
                  template: notify
        - name: train
          retryStrategy:
            limit: 2
          container:
            image: registry.example.com/ml/ranker:6.4
            command: [train]
        - name: notify
          container:
            image: registry.example.com/platform/chat:1.1
            command: [post, Training has started]
