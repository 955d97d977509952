scenario: 1
title: Failed is not Error
notes: >-
  This render runs on spot nodes. Its first node shuts down under it, as on GKE. Its second would be drained, as by
  Karpenter, which deletes the pod.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: render-trailer
  spec:
    entrypoint: render
    templates:
    - name: render
      retryStrategy:
        limit: 3
        # Meant as "retry when the cluster is at fault"
        retryPolicy: OnError
      nodeSelector:
        pool: spot
      container:
        image: registry.example.com/studio/renderer:4.2
        command: [render, trailer.blend]
failures:
  - template: render
    sequence:
      - {kind: preempted, duration: 12m}
      - {kind: deleted, duration: 7m}
    then: {kind: success, duration: 25m}
expect:
  phase: Succeeded
  steps:
    - {template: render, succeeded: 1}
  cases:
    - title: The drain comes first, and the shutdown second
      failures: [{sequence: [deleted, preempted]}]
      expect: {steps: [{template: render, succeeded: 1}]}
    - title: The render outlasts the grace period and is killed, and the next node turns its pod away
      failures: [{sequence: [{kind: preempted, exitCode: 137}, rejected]}]
      expect: {steps: [{template: render, succeeded: 1}]}
    - title: Both nodes shut down before the render has stopped, so it is killed twice
      failures: [{sequence: [{kind: preempted, exitCode: 137}, {kind: preempted, exitCode: 137}]}]
      expect: {steps: [{template: render, succeeded: 1}]}
    - title: Argo sees a drain as a plain exit 143
      failures: [{sequence: [143]}]
      expect: {steps: [{template: render, succeeded: 1}]}
    - title: Nothing goes wrong
      failures: []
      expect: {phase: Succeeded, pods: 1}
lesson:
  question: The node shuts down under the first pod. Does `OnError` retry it?
  choices:
    - Yes, the cluster was at fault
    - No, the pod counts as Failed
  answer: 2
  why: >-
    Error and Failed do not mean "the cluster" and "my code". A preempted, evicted or OOM-killed pod is Failed, so
    `OnError` skips it, while a deleted pod is Error, so the default `OnFailure` skips that. A reclaimed spot node can
    end a pod either way. `OnTransientError` skips all four, unless the controller's pattern matches their messages.
  task: Make the render survive the loss of two spot nodes, however their pods end.
  hint: The What if tab shows the phase of each kind of failure. You need a policy that takes both.
  solution:
    title: Retry both phases
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: render-trailer
      spec:
        entrypoint: render
        templates:
        - name: render
          retryStrategy:
            limit: 3
            retryPolicy: Always
          nodeSelector:
            pool: spot
          container:
            image: registry.example.com/studio/renderer:4.2
            command: [render, trailer.blend]
