scenario: 1
title: A strategy in the wrong place
notes: The upload comes from a shared library. It fails twice, and would then succeed.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: publish-site
  spec:
    entrypoint: publish
    templates:
    - name: publish
      dag:
        tasks:
        - name: upload
          templateRef: {name: storage, template: upload}
          retryStrategy:
            limit: 2
  ---
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    name: storage
  spec:
    retryStrategy:
      limit: 4
    templates:
    - name: upload
      container:
        image: registry.example.com/platform/uploader:3.3
        command: [upload, public/]
failures:
  - template: upload
    sequence:
      - {kind: exit, exitCode: 1, duration: 30s}
      - {kind: exit, exitCode: 1, duration: 30s}
    then: {kind: success, duration: 2m}
expect:
  phase: Succeeded
  findings: []
  steps:
    - {template: upload, succeeded: 1}
  cases:
    - title: The first upload works
      failures: []
      expect: {phase: Succeeded, pods: 1}
lesson:
  question: >-
    The task says `limit: 2` and the library says `limit: 4`. Which one applies?
  choices:
    - The task's
    - The library's
    - Neither
  answer: 3
  why: >-
    A task or a step has no `retryStrategy` field, so that one is dropped. And `templateRef` borrows one template, and
    leaves the rest of the library's `spec` behind. The upload runs once, with no strategy at all.
  task: Make the upload succeed, and leave no setting behind that Argo ignores.
  hint: A strategy travels with the template that it is written on.
  solution:
    title: Write the strategy on the template
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: publish-site
      spec:
        entrypoint: publish
        templates:
        - name: publish
          dag:
            tasks:
            - name: upload
              templateRef: {name: storage, template: upload}
      ---
      apiVersion: argoproj.io/v1alpha1
      kind: WorkflowTemplate
      metadata:
        name: storage
      spec:
        templates:
        - name: upload
          retryStrategy:
            limit: 4
          container:
            image: registry.example.com/platform/uploader:3.3
            command: [upload, public/]
