scenario: 1
title: failFast does not wait for retries
notes: The arm64 build loses its connection to the registry once. A second attempt would succeed.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: build-images
  spec:
    entrypoint: all-platforms
    templates:
    - name: all-platforms
      # Meant as "stop once a build has failed for good"
      failFast: true
      steps:
      - - name: platform
          template: build
          withItems: [amd64, arm64]
    - name: build
      retryStrategy:
        limit: 2
      container:
        image: moby/buildkit:v0.16.0
        command: [buildctl, build]
failures:
  - template: build
    item: 1
    sequence:
      - {kind: exit, exitCode: 1, duration: 2m}
    then: {kind: success, duration: 7m}
  - template: build
    then: {kind: success, duration: 5m}
expect:
  phase: Succeeded
  steps:
    - {title: amd64, template: build, item: 0, pods: 1}
    - {template: build, succeeded: 2}
  cases:
    - title: It is the amd64 build that fails once
      failures: [{item: 0, sequence: [1]}]
      expect: {phase: Succeeded, pods: 3}
    - title: The arm64 build fails for good
      failures: [{item: 1, then: 1}]
      expect: {phase: Failed}
lesson:
  question: The build has two retries to spare. How many does it use?
  choices:
    - None
    - One
    - Two
  answer: 1
  why: >-
    A template's `failFast` looks at every pod under it, and takes a failed attempt for a failed step. It starts
    nothing more, the retry included, and fails the run as soon as the other build has ended. All five releases do
    this.
  task: Make both builds succeed, without building amd64 twice.
  hint: A failed step already keeps later steps from starting.
  solution:
    title: Drop failFast
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: build-images
      spec:
        entrypoint: all-platforms
        templates:
        - name: all-platforms
          steps:
          - - name: platform
              template: build
              withItems: [amd64, arm64]
        - name: build
          retryStrategy:
            limit: 2
          container:
            image: moby/buildkit:v0.16.0
            command: [buildctl, build]
