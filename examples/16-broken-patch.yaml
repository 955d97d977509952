scenario: 1
title: A formula that breaks
notes: This job needs 5Gi, and its author wants 2Gi more with each attempt.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: dedupe-customers
  spec:
    entrypoint: dedupe
    templates:
    - name: dedupe
      retryStrategy:
        limit: 3
        retryPolicy: Always
      # Meant as 2Gi, 4Gi, 6Gi, 8Gi
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits:
              memory: "{{=(retries + 1) * 2}}Gi"
      container:
        image: registry.example.com/crm/dedupe:3.5
        command: [dedupe, --fuzzy]
failures:
  - template: dedupe
    needs: {memory: 5Gi}
    then: {kind: success, duration: 8m}
expect:
  phase: Succeeded
  memory: {dedupe: [2Gi, 4Gi, 6Gi]}
  cases:
    - title: The job needs 7Gi
      failures: [{needs: {memory: 7Gi}}]
      expect: {phase: Succeeded, memory: {dedupe: [2Gi, 4Gi, 6Gi, 8Gi]}}
lesson:
  question: How many pods run?
  choices:
    - None
    - "Three: 2Gi, 4Gi and 6Gi"
    - Four, all with 2Gi
  answer: 1
  why: >-
    `retries` is a string, so the sum fails, and Argo leaves a failing tag in the patch as text. That is no quantity,
    and all Argo says is `Error applying PodSpecPatch`. Under `Always` it then spends all four attempts in an instant,
    with no pod.
  task: Make the formula do what the comment says.
  hint: Choose an attempt to see the real error. `asInt` turns text into a number.
  solution:
    title: Turn retries into a number first
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: dedupe-customers
      spec:
        entrypoint: dedupe
        templates:
        - name: dedupe
          retryStrategy:
            limit: 3
            retryPolicy: Always
          # 2Gi, 4Gi, 6Gi, 8Gi
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=(asInt(retries) + 1) * 2}}Gi"
          container:
            image: registry.example.com/crm/dedupe:3.5
            command: [dedupe, --fuzzy]
