scenario: 1
title: Five ways to grow memory
notes: >-
  The same failures, OOM, exit 1, OOM, exit 1, against five strategies. Two of them need the release `proposal`: our
  reading of [a pull request](https://github.com/argoproj/argo-workflows/pull/16841) and [an
  issue](https://github.com/argoproj/argo-workflows/issues/12849), which no real release has.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: thumbnails
  spec:
    entrypoint: resize
    templates:
    - name: resize
      retryStrategy:
        limit: 5
      # 100Mi more with each attempt
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=100 + 100 * asInt(retries)}}Mi"
      container:
        image: registry.example.com/media/resizer:1.2
        command: [resize, --resume]
failures:
  - template: resize
    shared: true
    sequence:
      - {kind: oom, duration: 3m}
      - {kind: exit, exitCode: 1, duration: 2m}
      - {kind: oom, duration: 3m}
      - {kind: exit, exitCode: 1, duration: 2m}
    then: {kind: success, duration: 5m}
  - template: give-up
    then: {kind: exit, exitCode: 1, duration: 1s}
compare:
  - title: By the last exit code
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: thumbnails
      spec:
        entrypoint: resize
        templates:
        - name: resize
          retryStrategy:
            limit: 5
          # 100Mi more straight after an OOM
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=lastRetry.exitCode == '137' ? 200 : 100}}Mi"
          container:
            image: registry.example.com/media/resizer:1.2
            command: [resize, --resume]
  - title: By all exit codes (proposal)
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: thumbnails
      spec:
        entrypoint: resize
        templates:
        - name: resize
          retryStrategy:
            limit: 5
          # 100Mi more for each OOM so far
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=100 + 100 * count(split(lastRetry.exitCodes, ','), # == '137')}}Mi"
          container:
            image: registry.example.com/media/resizer:1.2
            command: [resize, --resume]
  - title: By the previous request (proposal)
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: thumbnails
      spec:
        entrypoint: resize
        templates:
        - name: resize
          retryStrategy:
            limit: 5
          # Twice the last request after an OOM, and else the same
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=retries == '0' ? '100Mi' : string(asInt(lastRetry.memreqnum) * (lastRetry.exitCode == '137' ? 2 : 1)) + lastRetry.memrequnit}}"
          container:
            image: registry.example.com/media/resizer:1.2
            command: [resize, --resume]
  - title: By recursion
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: thumbnails
      spec:
        entrypoint: until-done
        templates:
        - name: until-done
          inputs:
            parameters:
            - {name: memory, value: "100"}
            - {name: left, value: "5"}
          steps:
          - - name: try
              template: resize
              continueOn: {failed: true}
              arguments:
                parameters:
                - {name: memory, value: "{{inputs.parameters.memory}}"}
          - - name: again
              template: until-done
              when: "{{steps.try.status}} == Failed && {{inputs.parameters.left}} > 0"
              arguments:
                parameters:
                # A deleted pod has no exit code, and without ?? Argo would wait for one
                - name: memory
                  value: "{{=asInt(inputs.parameters.memory) + ((steps.try.exitCode ?? '') == '137' ? 100 : 0)}}"
                - name: left
                  value: "{{=asInt(inputs.parameters.left) - 1}}"
            - name: give-up
              template: give-up
              when: "{{steps.try.status}} == Failed && {{inputs.parameters.left}} == 0"
        - name: resize
          inputs:
            parameters:
            - name: memory
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{inputs.parameters.memory}}Mi"
          container:
            image: registry.example.com/media/resizer:1.2
            command: [resize, --resume]
        - name: give-up
          container:
            image: alpine:3.20
            command: ["false"]
expect:
  phase: Succeeded
  memory: {resize: [100Mi, 200Mi, 200Mi, 300Mi, 300Mi]}
  cases:
    - title: Exit 1 comes first, and then three OOMs in a row
      failures: [{template: resize, shared: true, sequence: [1, oom, oom, oom]}]
      expect: {phase: Succeeded, memory: {resize: [100Mi, 100Mi, 200Mi, 300Mi, 400Mi]}}
    - title: The job exits 2 twice, and never runs out of memory
      failures: [{template: resize, shared: true, sequence: [2, 2]}]
      expect: {phase: Succeeded, memory: {resize: [100Mi, 100Mi, 100Mi]}}
lesson:
  question: Which strategy grows after each OOM, holds after exit 1, and works on a released Argo?
  choices:
    - By `retries`
    - By the last exit code
    - By all exit codes
    - By recursion
  answer: 4
  why: >-
    `retries` grows on every failure and ends at 500Mi, while the last exit code forgets and falls back to 100Mi. The
    proposed `lastRetry.exitCodes` gives 100, 200, 200, 300 and 300Mi, and the proposed previous request can double
    and hold. Today only recursion remembers, by handing the size from one call to the next.
  task: Add 100Mi for each OOM so far, and nothing for the job's own errors. You may use the release `proposal`.
  hint: >-
    `lastRetry.exitCodes` is text such as `137,1,137`. `split` it, and `count` the items for which `# == '137'`.
  keep: [steps, controller, cluster]
  solution:
    title: Count the OOMs so far
    argo: "proposal"
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: thumbnails
      spec:
        entrypoint: resize
        templates:
        - name: resize
          retryStrategy:
            limit: 5
          # 100Mi more for each OOM so far
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=100 + 100 * count(split(lastRetry.exitCodes, ','), # == '137')}}Mi"
          container:
            image: registry.example.com/media/resizer:1.2
            command: [resize, --resume]
