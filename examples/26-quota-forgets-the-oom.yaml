scenario: 1
title: A retry that waits for a quota
notes: >-
  The team may use 9Gi at a time. The `eu` merge needs 6Gi, and is OOM-killed after 5 min while `us` holds 2Gi for 30 min.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: merge-logs
  spec:
    entrypoint: all-regions
    templates:
    - name: all-regions
      steps:
      - - name: region
          template: merge
          withItems: [eu, us]
    - name: merge
      retryStrategy:
        limit: 2
      # A big pod after an OOM kill
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=lastRetry.exitCode == '137' ? 8 : 2}}Gi"
      container:
        image: registry.example.com/data/merger:3.4
        command: [merge-logs]
  ---
  apiVersion: v1
  kind: ResourceQuota
  metadata:
    name: team
  spec:
    hard:
      limits.memory: 9Gi
controller:
  executor: {resources: {limits: {memory: 64Mi}}}
failures:
  - template: merge
    item: 0
    needs: {memory: 6Gi}
    then: {kind: success, duration: 5m}
  - template: merge
    then: {kind: success, duration: 30m}
expect:
  phase: Succeeded
  steps:
    - {title: eu, template: merge, item: 0, memory: [2Gi, 8Gi]}
    - {title: us, template: merge, item: 1, memory: [2Gi]}
  cases:
    - title: Another day, on which us is the large region
      failures:
        - {item: 1, needs: {memory: 6Gi}}
        - {then: {kind: success, duration: 30m}}
      expect: {phase: Succeeded, steps: [{title: us, item: 1, memory: [2Gi, 8Gi]}]}
lesson:
  question: The retry asks for 8Gi, and the quota has no room for that yet. With how much does it run?
  choices:
    - 8Gi, once `us` has finished
    - 2Gi
    - "It does not: the step fails"
  answer: 2
  why: >-
    A pod over the quota is no failure: the attempt stays Pending, and Argo builds the pod again on its next pass. By
    then `lastRetry` describes that unfinished attempt itself, which has no exit code. So the OOM is forgotten, the
    small pod fits, and it dies as before. `retries` is not affected.
  task: Start each region at 2Gi, and see that its retry after an OOM really gets 8Gi.
  hint: Use a variable that the wait does not change, or see to it that the retry never has to wait.
  solution:
    title: Size the pod by retries, which a wait does not change
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: merge-logs
      spec:
        entrypoint: all-regions
        templates:
        - name: all-regions
          steps:
          - - name: region
              template: merge
              withItems: [eu, us]
        - name: merge
          retryStrategy:
            limit: 2
          # A big pod for every retry
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=retries == '0' ? 2 : 8}}Gi"
          container:
            image: registry.example.com/data/merger:3.4
            command: [merge-logs]
      ---
      apiVersion: v1
      kind: ResourceQuota
      metadata:
        name: team
      spec:
        hard:
          limits.memory: 9Gi
