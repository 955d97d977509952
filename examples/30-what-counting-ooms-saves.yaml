scenario: 1
title: What counting OOMs would save
notes: >-
  Ten samples run for an hour each, on spot nodes that last two hours on average. Half of them need under 2Gi, and one in
  twenty over 6Gi. Tuning chose these sizes for a chance of 99%. The failures are one night's, and the odds cover them all.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: align-samples
  spec:
    entrypoint: all-samples
    templates:
    - name: all-samples
      steps:
      - - name: sample
          template: align
          withSequence: {count: "10"}
    - name: align
      retryStrategy:
        limit: 10
      # One size up with each attempt, but one behind unless the last was killed
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=[3, 5, 6, 8, 10, 14, 14, 20][min(max(asInt(retries) - (lastRetry.exitCode == '137' ? 0 : 1), 0), 7)]}}Gi"
      container:
        image: registry.example.com/genomics/aligner:2.4
        command: [align]
cluster:
  nodeMemory: 32Gi
failures:
  - template: align
    item: 0
    needs: {memory: 9Gi}
    then: {kind: success, duration: 1h}
  - template: align
    item: 1
    needs: {memory: 2Gi}
    sequence: [{kind: preempted, duration: 30m}, {kind: preempted, duration: 30m}, {kind: preempted, duration: 30m}]
    then: {kind: success, duration: 1h}
  - template: align
    needs: {memory: 2560Mi}
    then: {kind: success, duration: 1h}
odds:
  runs: 200
  jobs:
    - template: align
      duration: 1h
      memory: {median: 2Gi, p95: 6Gi}
      failures:
        - {outcome: preempted, perHour: 0.5}
compare:
  - title: 20Gi for all
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: align-samples
      spec:
        entrypoint: all-samples
        templates:
        - name: all-samples
          steps:
          - - name: sample
              template: align
              withSequence: {count: "10"}
        - name: align
          retryStrategy:
            limit: 10
          # Enough for nearly every sample
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "20Gi"
          container:
            image: registry.example.com/genomics/aligner:2.4
            command: [align]
  - title: By all exit codes (proposal)
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: align-samples
      spec:
        entrypoint: all-samples
        templates:
        - name: all-samples
          steps:
          - - name: sample
              template: align
              withSequence: {count: "10"}
        - name: align
          retryStrategy:
            limit: 10
          # One size up for each OOM so far
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=[3, 6, 10, 16, 24][min(count(split(lastRetry.exitCodes, ','), # == '137'), 4)]}}Gi"
          container:
            image: registry.example.com/genomics/aligner:2.4
            command: [align]
expect:
  phase: Succeeded
  succeeds: {min: 95%}
  gibHours: {max: 55}
  cases:
    - title: A small sample is preempted five times
      failures:
        - {item: 4, needs: {memory: 2Gi}, sequence: [preempted, preempted, preempted, preempted, preempted]}
      expect: {steps: [{title: sample 4, item: 4, succeeded: 1, lastRequest: {max: 3Gi}}]}
lesson:
  question: Over many nights, how much less would a ladder reserve that grows only after an OOM?
  choices:
    - Nothing
    - About 7%
    - About 70%
  answer: 2
  why: >-
    Most of the saving needs no new Argo: these sizes already reserve about 70% less than 20Gi for all. What is left is
    the climb after a preemption, which `lastRetry.exitCodes` would end. That is worth about 7% here, and next to nothing
    on nodes that last a day. Tune, in the Odds tab, works it out for your own jobs.
  task: >-
    Let no preemption grow a pod. Get this night within 55 GiB-hours, and keep the chance of success above 95%. You may
    use the release `proposal`.
  hint: >-
    Pick from a list of sizes by `count(split(lastRetry.exitCodes, ','), # == '137')`, and stay on its last.
  keep: [steps, items, entrypoint, controller, cluster]
  solution:
    title: One size up for each OOM
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: align-samples
      spec:
        entrypoint: all-samples
        templates:
        - name: all-samples
          steps:
          - - name: sample
              template: align
              withSequence: {count: "10"}
        - name: align
          retryStrategy:
            limit: 10
          # One size up for each OOM so far
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=[3, 6, 10, 16, 24][min(count(split(lastRetry.exitCodes, ','), # == '137'), 4)]}}Gi"
          container:
            image: registry.example.com/genomics/aligner:2.4
            command: [align]
