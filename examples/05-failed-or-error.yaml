scenario: 1
title: Failed is not Error
notes: This render runs on spot nodes. Its first node is preempted, and its second pod would be deleted in a drain.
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
  pods: 3
  duration: 44m
lesson:
  question: The node shuts down under the first pod. Does `OnError` retry it?
  choices:
    - Yes, the cluster was at fault
    - No, the pod counts as Failed
  answer: 2
  why: >-
    Error and Failed do not mean "the cluster" and "my code". A preempted, evicted or OOM-killed pod is Failed, so
    `OnError` skips it, while a deleted pod is Error, so the default `OnFailure` skips that. `OnTransientError` skips
    all four, unless the controller's pattern matches their messages.
  task: Make the render survive both the preemption and the deleted pod.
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
