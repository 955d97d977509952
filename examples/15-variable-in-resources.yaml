scenario: 1
title: A variable in resources
notes: >-
  Yeast is small, and wheat needs 10Gi. Each sample brings its own size, but the template still says 2Gi for both.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: align-genomes
  spec:
    entrypoint: all-samples
    templates:
    - name: all-samples
      steps:
      - - name: sample
          template: align
          arguments:
            parameters:
            - {name: memory, value: "{{item.memory}}"}
          withItems:
          - {species: yeast, memory: 1Gi}
          - {species: wheat, memory: 12Gi}
    - name: align
      inputs:
        parameters:
        - name: memory
      container:
        image: registry.example.com/lab/aligner:2.2
        command: [align]
        resources:
          limits:
            memory: 2Gi
failures:
  - template: align
    item: 1
    needs: {memory: 10Gi}
    then: {kind: success, duration: 50m}
  - template: align
    then: {kind: success, duration: 3m}
expect:
  phase: Succeeded
  steps:
    - {template: align, succeeded: 2, memory: [1Gi, 12Gi]}
lesson:
  question: What if you put `"{{inputs.parameters.memory}}"` in place of `2Gi`?
  choices:
    - Each pod gets its own size
    - The pods get no limit
    - Argo cannot read the manifest
  answer: 3
  why: >-
    `resources` holds Kubernetes quantities, which are parsed long before any tag is replaced, so the whole manifest
    is refused. Try it and see. `podSpecPatch` is plain text until each pod is built, which makes it the place for any
    size that varies.
  task: Give each sample the memory that it asks for.
  hint: Add a `podSpecPatch` to `align` that sets `resources` for the container named `main`.
  solution:
    title: Move the size into podSpecPatch
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: align-genomes
      spec:
        entrypoint: all-samples
        templates:
        - name: all-samples
          steps:
          - - name: sample
              template: align
              arguments:
                parameters:
                - {name: memory, value: "{{item.memory}}"}
              withItems:
              - {species: yeast, memory: 1Gi}
              - {species: wheat, memory: 12Gi}
        - name: align
          inputs:
            parameters:
            - name: memory
          podSpecPatch: |
            containers:
            - name: main
              resources:
                limits:
                  memory: "{{inputs.parameters.memory}}"
          container:
            image: registry.example.com/lab/aligner:2.2
            command: [align]
