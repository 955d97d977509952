scenario: 1
title: The exit code that is not there
notes: On Argo 3.6, staging syncs both of its regions without a fault. In production, one region exits 20.
argo: "3.6"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: release
  spec:
    entrypoint: release
    templates:
    - name: release
      steps:
      - - {name: staging, template: deploy}
      - - {name: production, template: deploy}
    - name: deploy
      dag:
        tasks:
        - name: sync
          template: sync
          withItems: [eu, us]
          continueOn: {failed: true}
        - name: announce
          template: announce
          dependencies: [sync]
          when: "'{{tasks.sync.exitCode}}' == '0'"
        - name: revert
          template: revert
          dependencies: [sync]
          when: "'{{tasks.sync.exitCode}}' != '0'"
    - name: sync
      container:
        image: registry.example.com/platform/deployer:2.4
        command: [sync]
    - name: announce
      container:
        image: registry.example.com/platform/chat:1.1
        command: [post, Deployed]
        resources: {requests: {memory: 64Mi}}
    - name: revert
      container:
        image: registry.example.com/platform/deployer:2.4
        command: [revert]
        resources: {requests: {memory: 256Mi}}
failures:
  - template: sync
    shared: true
    sequence:
      - {kind: success, duration: 2m}
      - {kind: success, duration: 2m}
      - {kind: success, duration: 2m}
      - {kind: exit, exitCode: 20, duration: 2m}
    then: {kind: success, duration: 2m}
  - template: revert
    then: {kind: success, duration: 3m}
compare:
  - title: On Argo 3.7
    argo: "3.7"
  - title: Branch with depends
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: release
      spec:
        entrypoint: release
        templates:
        - name: release
          steps:
          - - {name: staging, template: deploy}
          - - {name: production, template: deploy}
        - name: deploy
          dag:
            tasks:
            - name: sync
              template: sync
              withItems: [eu, us]
            - name: announce
              template: announce
              depends: sync.Succeeded
            - name: revert
              template: revert
              depends: sync.Failed || sync.Errored
        - name: sync
          container:
            image: registry.example.com/platform/deployer:2.4
            command: [sync]
        - name: announce
          container:
            image: registry.example.com/platform/chat:1.1
            command: [post, Deployed]
            resources: {requests: {memory: 64Mi}}
        - name: revert
          container:
            image: registry.example.com/platform/deployer:2.4
            command: [revert]
            resources: {requests: {memory: 256Mi}}
  - title: A wrapper for each item
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: release
      spec:
        entrypoint: release
        templates:
        - name: release
          steps:
          - - {name: staging, template: deploy}
          - - {name: production, template: deploy}
        - name: deploy
          dag:
            tasks:
            - name: sync
              template: sync-one
              withItems: [eu, us]
            - name: announce
              template: announce
              dependencies: [sync]
              when: "{{=all(fromJSON(tasks.sync.outputs.parameters.code), # == '0')}}"
            - name: revert
              template: revert
              dependencies: [sync]
              when: "{{=any(fromJSON(tasks.sync.outputs.parameters.code), # != '0')}}"
        - name: sync-one
          steps:
          - - name: run
              template: sync
              continueOn: {failed: true}
          outputs:
            parameters:
            - name: code
              valueFrom: {parameter: "{{steps.run.exitCode}}"}
        - name: sync
          container:
            image: registry.example.com/platform/deployer:2.4
            command: [sync]
        - name: announce
          container:
            image: registry.example.com/platform/chat:1.1
            command: [post, Deployed]
            resources: {requests: {memory: 64Mi}}
        - name: revert
          container:
            image: registry.example.com/platform/deployer:2.4
            command: [revert]
            resources: {requests: {memory: 256Mi}}
expect:
  steps:
    - {template: announce, under: staging, pods: 1}
    - {template: revert, under: staging, pods: 0}
    - {template: announce, under: production, pods: 0}
    - {template: revert, under: production, pods: 1}
  cases:
    - title: Every region syncs
      failures: []
      expect:
        steps:
          - {template: sync, succeeded: 4}
          - {template: announce, pods: 2}
          - {template: revert, pods: 0}
    - title: The first region of staging exits 1
      failures: [{template: sync, shared: true, sequence: [1]}]
      expect:
        steps:
          - {template: announce, under: staging, pods: 0}
          - {template: revert, under: staging, pods: 1}
lesson:
  question: Both of staging's syncs exit 0. What runs next?
  choices:
    - "`announce`"
    - "`revert`"
    - Nothing, ever
  answer: 2
  why: >-
    A loop has no exit code, and nor has a skipped step or a deleted pod. Up to 3.6 the tag stays as text, which is not
    `'0'`, so a good deploy is reverted, and from 3.7 Argo waits for the value for ever. Branch with `depends`, or
    loop over a wrapper that hands up each exit code: both work on all five releases.
  task: Announce a deploy whose regions all sync, and revert one where any fails.
  hint: >-
    `depends` can test `sync.Succeeded` and `sync.Failed`. It cannot stand next to `dependencies` or `continueOn`.
  solution:
    title: Branch with depends
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: release
      spec:
        entrypoint: release
        templates:
        - name: release
          steps:
          - - {name: staging, template: deploy}
          - - {name: production, template: deploy}
        - name: deploy
          dag:
            tasks:
            - name: sync
              template: sync
              withItems: [eu, us]
            - name: announce
              template: announce
              depends: sync.Succeeded
            - name: revert
              template: revert
              depends: sync.Failed || sync.Errored
        - name: sync
          container:
            image: registry.example.com/platform/deployer:2.4
            command: [sync]
        - name: announce
          container:
            image: registry.example.com/platform/chat:1.1
            command: [post, Deployed]
            resources: {requests: {memory: 64Mi}}
        - name: revert
          container:
            image: registry.example.com/platform/deployer:2.4
            command: [revert]
            resources: {requests: {memory: 256Mi}}
