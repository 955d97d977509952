scenario: 1
title: The limit is what kills
notes: This job needs 3Gi. The patch raises its request with each attempt.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: build-map-tiles
  spec:
    entrypoint: tiles
    templates:
    - name: tiles
      retryStrategy:
        limit: 3
      # One more Gi with each attempt
      podSpecPatch: |
        containers:
        - name: main
          resources:
            requests:
              memory: "{{=asInt(retries) + 1}}Gi"
      container:
        image: registry.example.com/maps/tiler:1.7
        command: [make-tiles, europe.pbf]
        resources:
          limits:
            memory: 2Gi
failures:
  - template: tiles
    needs: {memory: 3Gi}
    then: {kind: success, duration: 15m}
expect:
  phase: Succeeded
  steps:
    - {template: tiles, memory: [1Gi, 2Gi, 3Gi], lastLimit: {min: 3Gi}}
  cases:
    - title: The map has grown, and needs 4Gi
      failures: [{needs: {memory: 4Gi}}]
      expect: {phase: Succeeded, memory: {tiles: [1Gi, 2Gi, 3Gi, 4Gi]}}
lesson:
  question: The third attempt asks for 3Gi. What becomes of it?
  choices:
    - It succeeds
    - It is OOM-killed at 2Gi
    - Kubernetes refuses the pod
  answer: 3
  why: >-
    The request finds a pod its node, but the limit is what kills it, and the limit stays at 2Gi. So the first two
    attempts die alike, and the third is refused, since a request may not pass its limit. A refused pod is an Error,
    which the default policy does not retry.
  task: Make it succeed on the third attempt, with requests of 1Gi, 2Gi and 3Gi and a limit that grows along.
  hint: With a limit and no request, Kubernetes sets the request to the limit.
  solution:
    title: Raise the limit, and let the request follow
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: build-map-tiles
      spec:
        entrypoint: tiles
        templates:
        - name: tiles
          retryStrategy:
            limit: 3
          # One more Gi with each attempt
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{=asInt(retries) + 1}}Gi"
          container:
            image: registry.example.com/maps/tiler:1.7
            command: [make-tiles, europe.pbf]
