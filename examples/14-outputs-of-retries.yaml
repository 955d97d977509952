scenario: 1
title: Outputs after a retry
notes: >-
  On Argo 3.5, the count for `eu` reports 3 rows and crashes, and its retry reports 40. The count for `us` reports 25.
argo: "3.5"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: count-orders
  spec:
    entrypoint: daily
    templates:
    - name: daily
      steps:
      - - name: totals
          template: all-regions
      - - name: publish
          template: publish
          arguments:
            parameters: [{name: rows, value: "{{item}}"}]
          withParam: "{{steps.totals.outputs.parameters.rows}}"
    - name: all-regions
      dag:
        tasks:
        - name: count
          template: count
          withItems: [eu, us]
      outputs:
        parameters:
        - name: rows
          valueFrom:
            parameter: "{{tasks.count.outputs.parameters.rows}}"
    - name: count
      retryStrategy:
        limit: 2
      container:
        image: registry.example.com/data/counter:2.0
        command: [count-orders, --out, /tmp/rows]
      outputs:
        parameters:
        - name: rows
          valueFrom: {path: /tmp/rows}
    - name: publish
      inputs:
        parameters: [{name: rows}]
      container:
        image: registry.example.com/data/counter:2.0
        command: [publish-count, "{{inputs.parameters.rows}}"]
failures:
  - template: count
    item: 0
    sequence:
      - {kind: exit, exitCode: 1, duration: 1m, parameters: {rows: "3"}}
    then: {kind: success, duration: 4m, parameters: {rows: "40"}}
  - template: count
    then: {kind: success, duration: 3m, parameters: {rows: "25"}}
compare:
  - title: After an upgrade
    argo: "3.6"
expect:
  phase: Succeeded
  steps:
    - {template: publish, inputs: {rows: ["40", "25"]}}
  cases:
    - title: Another day, with other counts, on which us is the one to crash
      failures:
        - {template: count, item: 0, then: {kind: success, parameters: {rows: "7"}}}
        - {template: count, sequence: [1], then: {kind: success, parameters: {rows: "9"}}}
      expect: {phase: Succeeded, steps: [{template: publish, inputs: {rows: ["7", "9"]}}]}
lesson:
  question: What does the DAG hand up as `rows`?
  choices:
    - 3, 40 and 25
    - 40 and 25
    - "Nothing: it ends in an error"
  answer: 3
  why: >-
    A retried step gives the outputs of its last attempt, so the 3 is rightly dropped, and from 3.6 you get 40 and 25.
    But on 3.5 a DAG loses the outputs of a loop whose template has a strategy, even if nothing fails. Steps do not
    have this fault.
  task: Get both counts published. An upgrade would do it, but stay on 3.5.
  hint: Write the loop as `steps`, and read the output from `steps.count`.
  solution:
    title: Loop in steps
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: count-orders
      spec:
        entrypoint: daily
        templates:
        - name: daily
          steps:
          - - name: totals
              template: all-regions
          - - name: publish
              template: publish
              arguments:
                parameters: [{name: rows, value: "{{item}}"}]
              withParam: "{{steps.totals.outputs.parameters.rows}}"
        - name: all-regions
          steps:
          - - name: count
              template: count
              withItems: [eu, us]
          outputs:
            parameters:
            - name: rows
              valueFrom:
                parameter: "{{steps.count.outputs.parameters.rows}}"
        - name: count
          retryStrategy:
            limit: 2
          container:
            image: registry.example.com/data/counter:2.0
            command: [count-orders, --out, /tmp/rows]
          outputs:
            parameters:
            - name: rows
              valueFrom: {path: /tmp/rows}
        - name: publish
          inputs:
            parameters: [{name: rows}]
          container:
            image: registry.example.com/data/counter:2.0
            command: [publish-count, "{{inputs.parameters.rows}}"]
