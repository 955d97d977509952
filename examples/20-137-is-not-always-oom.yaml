scenario: 1
title: 137 is not always an OOM
notes: The first pod is evicted because its node runs out of disk. The second one really is OOM-killed.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: sort-events
  spec:
    entrypoint: sort
    templates:
    - name: sort
      retryStrategy:
        limit: 3
      # A big pod, but only after an OOM kill
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=lastRetry.exitCode == '137' ? 16 : 4}}Gi"
      container:
        image: registry.example.com/data/sorter:4.0
        command: [sort-events, --spill, /scratch]
failures:
  - template: sort
    sequence:
      - {kind: evicted, duration: 10m}
      - {kind: oom, duration: 25m}
    then: {kind: success, duration: 40m}
expect:
  phase: Succeeded
  memory: {sort: [4Gi, 4Gi, 16Gi]}
  cases:
    - title: The OOM comes first
      failures: [{sequence: [oom]}]
      expect: {phase: Succeeded, memory: {sort: [4Gi, 16Gi]}}
    - title: A node shutdown and a drain both end in exit 137, and there is no OOM
      failures: [{sequence: [{kind: preempted, exitCode: 137}, 137]}]
      expect: {phase: Succeeded, memory: {sort: [4Gi, 4Gi, 4Gi]}}
lesson:
  question: Memory had nothing to do with the eviction. What does the second attempt get?
  choices:
    - 4Gi
    - 16Gi
  answer: 2
  why: >-
    137 only means that the process was killed, as it also can be in an eviction, a drain or a node shutdown. So a full
    disk buys a 16Gi pod. The message tells them apart, though not always: containerd sometimes reports an OOM as a
    plain exit 137, and a pod with no limit is more often evicted for memory than OOM-killed.
  task: Go to 16Gi after an OOM kill, and stay at 4Gi after any other 137.
  hint: Compare `lastRetry.message` in the second and third attempts.
  solution:
    title: Read the message (which still forgets an earlier OOM)
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: sort-events
      spec:
        entrypoint: sort
        templates:
        - name: sort
          retryStrategy:
            limit: 3
          # A big pod, but only after an OOM kill
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=lastRetry.message contains 'OOMKilled' ? 16 : 4}}Gi"
          container:
            image: registry.example.com/data/sorter:4.0
            command: [sort-events, --spill, /scratch]
