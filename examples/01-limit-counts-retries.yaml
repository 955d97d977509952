scenario: 1
title: What the limit counts
notes: The bank's API is down all day, so every attempt to fetch the rates exits 1 after 20 s.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: exchange-rates
  spec:
    entrypoint: fetch-rates
    templates:
    - name: fetch-rates
      retryStrategy:
        limit: 2
      container:
        image: registry.example.com/finance/rates:1.4
        command: [fetch-rates, --base, EUR]
failures:
  - template: fetch-rates
    then: {kind: exit, exitCode: 1, duration: 20s}
expect:
  phase: Failed
  steps:
    - {template: fetch-rates, pods: 5}
  cases:
    - title: The API answers the second call
      failures: [{sequence: [1]}]
      expect: {phase: Succeeded, pods: 2}
    - title: The API answers only the fifth call
      failures: [{sequence: [1, 1, 1, 1]}]
      expect: {phase: Succeeded, pods: 5}
lesson:
  question: >-
    With `limit: 2`, how many pods run before Argo gives up?
  choices:
    - 2 pods
    - 3 pods
    - 4 pods
  answer: 2
  why: >-
    `limit` counts retries, and the first attempt is not a retry. So `limit: 2` is three attempts, which Argo numbers
    0, 1 and 2. The run ends with `No more retries left`, which says nothing of why they failed.
  task: The bank allows five calls a day. Use all five if you must, and not one more.
  hint: One of the five is not a retry.
  solution:
    title: Four retries after the first attempt
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: exchange-rates
      spec:
        entrypoint: fetch-rates
        templates:
        - name: fetch-rates
          retryStrategy:
            limit: 4
          container:
            image: registry.example.com/finance/rates:1.4
            command: [fetch-rates, --base, EUR]
