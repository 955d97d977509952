scenario: 1
title: Green, with no backup
notes: The disk is full, so the backup fails on both of its attempts.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: nightly-backup
  spec:
    entrypoint: nightly
    templates:
    - name: nightly
      dag:
        tasks:
        - name: backup
          template: backup
        - name: announce
          template: announce
          dependencies: [backup]
          # Nobody minds if the chat server is down
          continueOn: {failed: true}
    - name: backup
      retryStrategy:
        limit: 1
      container:
        image: postgres:16
        command: [pg_dump, shop]
    - name: announce
      container:
        image: registry.example.com/platform/chat:1.1
        command: [post, Backup done]
failures:
  - template: backup
    then: {kind: exit, exitCode: 1, duration: 4m}
expect:
  phase: Failed
  steps:
    - {template: announce, pods: 0}
  cases:
    - title: The backup works on its second attempt
      failures: [{template: backup, sequence: [1]}]
      expect: {phase: Succeeded, steps: [{template: announce, succeeded: 1}]}
    - title: The backup works, and the chat server is down
      failures: [{template: announce, then: 1}]
      expect: {phase: Succeeded}
lesson:
  question: Only `announce` has `continueOn`. How does the workflow end?
  choices:
    - Failed
    - Error
    - Succeeded
  answer: 3
  why: >-
    A DAG is judged by its targets, which by default are its last tasks. `announce` never runs and inherits the
    failure of `backup`, and then its `continueOn` excuses that failure. You cannot simply switch to `depends` either:
    Argo refuses it next to `continueOn`.
  task: Make a failed backup fail the workflow, and keep the announcement optional.
  hint: >-
    `dag.target` takes several task names, with spaces between them.
  solution:
    title: Make the backup a target too
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: nightly-backup
      spec:
        entrypoint: nightly
        templates:
        - name: nightly
          dag:
            target: backup announce
            tasks:
            - name: backup
              template: backup
            - name: announce
              template: announce
              dependencies: [backup]
              # Nobody minds if the chat server is down
              continueOn: {failed: true}
        - name: backup
          retryStrategy:
            limit: 1
          container:
            image: postgres:16
            command: [pg_dump, shop]
        - name: announce
          container:
            image: registry.example.com/platform/chat:1.1
            command: [post, Backup done]
