scenario: 1
title: Whose deadline is it?
notes: One shop has stopped answering, so left alone each attempt would hang for 3 h.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: price-crawl
  spec:
    entrypoint: crawl
    templates:
    - name: crawl
      # Meant as "give up after 10 minutes"
      activeDeadlineSeconds: 600
      retryStrategy:
        limit: 5
      container:
        image: registry.example.com/market/crawler:1.9
        command: [crawl, --all-shops]
failures:
  - template: crawl
    then: {kind: exit, exitCode: 1, duration: 3h}
expect:
  phase: Failed
  duration: {min: 24m55s, max: 25m5s}
  steps:
    - {template: crawl, duration: {max: 10m}}
  cases:
    - title: An attempt hangs, and the next needs nearly all of its 10 minutes
      failures: [{sequence: [{kind: exit, duration: 3h}], then: {kind: success, duration: 9m55s}}]
      expect: {phase: Succeeded}
    - title: Every attempt fails by itself after 7 minutes
      failures: [{then: {kind: exit, duration: 7m}}]
      expect: {duration: {min: 24m55s, max: 25m5s}}
lesson:
  question: When does the run end?
  choices:
    - After 10 min
    - After 1 h
    - After 18 h
  answer: 2
  why: >-
    A template's `activeDeadlineSeconds` starts afresh with each attempt, and so does its `timeout`: six attempts of
    10 min make 1 h. Only the workflow's own `activeDeadlineSeconds` covers the whole run. Once that has passed
    nothing is retried, not even the exit handler.
  task: Keep 10 minutes for each attempt, but end the whole run after 25 minutes.
  hint: The same field can also stand directly under `spec`.
  solution:
    title: Give the workflow a deadline of its own
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: price-crawl
      spec:
        entrypoint: crawl
        activeDeadlineSeconds: 1500
        templates:
        - name: crawl
          # 10 minutes for each attempt
          activeDeadlineSeconds: 600
          retryStrategy:
            limit: 5
          container:
            image: registry.example.com/market/crawler:1.9
            command: [crawl, --all-shops]
