scenario: 1
title: What the waste comes to
notes: Twenty shards run on spot nodes, and each is preempted twice. Shard 7 needs 10Gi, and the others only 3Gi.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: licence-scan
  spec:
    entrypoint: all-shards
    templates:
    - name: all-shards
      steps:
      - - name: shard
          template: scan
          withSequence: {count: "20"}
    - name: scan
      retryStrategy:
        limit: 6
      # 4Gi more with each attempt
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=4 + 4 * asInt(retries)}}Gi"
      nodeSelector:
        pool: spot
      container:
        image: registry.example.com/security/scanner:5.1
        command: [scan]
failures:
  - template: scan
    item: 7
    needs: {memory: 10Gi}
    sequence:
      - {kind: preempted, duration: 15m}
      - {kind: preempted, duration: 15m}
    then: {kind: success, duration: 1h}
  - template: scan
    needs: {memory: 3Gi}
    sequence:
      - {kind: preempted, duration: 15m}
      - {kind: preempted, duration: 15m}
    then: {kind: success, duration: 1h}
compare:
  - title: By the last exit code
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: licence-scan
      spec:
        entrypoint: all-shards
        templates:
        - name: all-shards
          steps:
          - - name: shard
              template: scan
              withSequence: {count: "20"}
        - name: scan
          retryStrategy:
            limit: 6
          # 4Gi more straight after an OOM
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=lastRetry.exitCode == '137' ? 8 : 4}}Gi"
          nodeSelector:
            pool: spot
          container:
            image: registry.example.com/security/scanner:5.1
            command: [scan]
  - title: 12Gi for all
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: licence-scan
      spec:
        entrypoint: all-shards
        templates:
        - name: all-shards
          steps:
          - - name: shard
              template: scan
              withSequence: {count: "20"}
        - name: scan
          retryStrategy:
            limit: 6
          # Enough for the largest shard
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: 12Gi
          nodeSelector:
            pool: spot
          container:
            image: registry.example.com/security/scanner:5.1
            command: [scan]
  - title: By all exit codes (proposal)
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: licence-scan
      spec:
        entrypoint: all-shards
        templates:
        - name: all-shards
          steps:
          - - name: shard
              template: scan
              withSequence: {count: "20"}
        - name: scan
          retryStrategy:
            limit: 6
          # 4Gi more for each OOM so far
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=4 + 4 * count(split(lastRetry.exitCodes, ','), # == '137')}}Gi"
          nodeSelector:
            pool: spot
          container:
            image: registry.example.com/security/scanner:5.1
            command: [scan]
expect:
  gibHours: {max: 140}
  steps:
    - {template: scan, succeeded: 20, lastRequest: {min: 3Gi}}
    - {title: shard 7, template: scan, item: 7, lastRequest: {min: 10Gi}}
  cases:
    - title: Another night, on which shard 12 is the large one
      failures:
        - {item: 12, needs: {memory: 10Gi}}
        - {needs: {memory: 3Gi}}
      expect: {steps: [{title: shard 12, item: 12, succeeded: 1, lastRequest: {min: 10Gi}}]}
lesson:
  question: A small shard never runs out of memory. With how much does it finish?
  choices:
    - 4Gi
    - 8Gi
    - 12Gi
  answer: 3
  why: >-
    `retries` counts preemptions too, so nineteen shards finish with 12Gi that would fit in 4Gi. The run reserves 315
    GiB-hours where counting OOMs reserves 135, so 180 of them are waste. The last exit code is cheap as well, but it
    never gets shard 7 past 8Gi.
  task: >-
    Finish every shard within 140 GiB-hours, requesting what it needs, whichever is the large one. You may use the
    release `proposal`.
  hint: Count the `137`s in `lastRetry.exitCodes`. These pods exit 143 when preempted, as they stop in time.
  solution:
    title: Grow only for OOMs
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: licence-scan
      spec:
        entrypoint: all-shards
        templates:
        - name: all-shards
          steps:
          - - name: shard
              template: scan
              withSequence: {count: "20"}
        - name: scan
          retryStrategy:
            limit: 6
          # 4Gi more for each OOM so far
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=4 + 4 * count(split(lastRetry.exitCodes, ','), # == '137')}}Gi"
          nodeSelector:
            pool: spot
          container:
            image: registry.example.com/security/scanner:5.1
            command: [scan]
