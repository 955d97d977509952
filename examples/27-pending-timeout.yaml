scenario: 1
title: A timeout that never fires
notes: >-
  The first pod would wait 3 h for a GPU node, and a new pod would get one in 1 min. The job itself takes 20 min.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: transcribe-calls
  spec:
    entrypoint: transcribe
    templates:
    - name: transcribe
      # Meant as "after 5 minutes with no node, try again"
      pendingTimeout: 5m
      retryStrategy:
        limit: 2
      nodeSelector:
        pool: gpu
      container:
        image: registry.example.com/speech/transcriber:1.8
        command: [transcribe]
failures:
  - template: transcribe
    shared: true
    sequence:
      - {kind: success, pending: 3h, duration: 20m}
    then: {kind: success, pending: 1m, duration: 20m}
expect:
  phase: Succeeded
  duration: {max: 30m}
  steps:
    - {template: transcribe, succeeded: 1}
  cases:
    - title: The pod gets a node after 4 minutes, and the job takes 2 hours
      failures: [{then: {kind: success, pending: 4m, duration: 2h}}]
      expect: {phase: Succeeded, pods: 1}
    - title: The job crashes twice
      failures: [{shared: true, sequence: [1, 1]}]
      expect: {phase: Succeeded, pods: 3}
lesson:
  question: >-
    `pendingTimeout` is 5 minutes. When does the run end?
  choices:
    - After 5 min
    - After 26 min
    - After 3 h 20 min
  answer: 3
  why: >-
    Argo checks `pendingTimeout` on the step's own node. Under a strategy that is the Retry node, which is Running while
    its attempt is Pending, so the timeout never fires. `timeout` does not end the wait either, and the pod's
    `activeDeadlineSeconds` only starts once it has a node.
  task: Give up on a pod after 5 minutes without a node and try a new one. Keep the two retries, and let a slow job finish.
  hint: The timeout works on a template that has no strategy. A steps template around it can have one.
  keep: [steps, release, controller, cluster]
  solution:
    title: Put the strategy on steps around the pod
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: transcribe-calls
      spec:
        entrypoint: with-retries
        templates:
        - name: with-retries
          retryStrategy:
            limit: 2
          steps:
          - - name: transcribe
              template: transcribe
        - name: transcribe
          # After 5 minutes with no node, try again
          pendingTimeout: 5m
          nodeSelector:
            pool: gpu
          container:
            image: registry.example.com/speech/transcriber:1.8
            command: [transcribe]
