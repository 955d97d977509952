scenario: 1
title: An exit code is text
notes: >-
  The northern supplier sent a bad file, so its import always exits 2. The southern one exits 1 twice, and then
  succeeds.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: import-catalogue
  spec:
    entrypoint: all-suppliers
    templates:
    - name: all-suppliers
      steps:
      - - name: supplier
          template: import
          withItems: [north, south]
    - name: import
      retryStrategy:
        limit: 4
        # Exit 2 means a bad file, and no retry can mend that
        expression: lastRetry.exitCode != 2
      container:
        image: registry.example.com/shop/importer:2.6
        command: [import-catalogue]
failures:
  - template: import
    item: 0
    then: {kind: exit, exitCode: 2, duration: 1m}
  - template: import
    item: 1
    sequence:
      - {kind: exit, exitCode: 1, duration: 30s}
      - {kind: exit, exitCode: 1, duration: 30s}
    then: {kind: success, duration: 6m}
expect:
  phase: Failed
  steps:
    - {title: north, template: import, item: 0, pods: 1}
    - {title: south, template: import, item: 1, succeeded: 1}
  cases:
    - title: The south sends the bad file, and the north exits 3 and then 1
      failures:
        - {item: 0, sequence: [3, 1]}
        - {item: 1, then: 2}
      expect:
        steps:
          - {title: north, item: 0, succeeded: 1}
          - {title: south, item: 1, pods: 1}
    - title: Both imports meet exit codes that nobody has seen before
      failures:
        - {item: 0, sequence: [4, 255]}
        - {item: 1, sequence: [137, 22]}
      expect: {phase: Succeeded}
    - title: The bad file shows only on the second attempt
      failures: [{item: 0, sequence: [1], then: 2}]
      expect: {steps: [{title: north, item: 0, pods: 2}]}
lesson:
  question: How many times is the bad file imported?
  choices:
    - Once
    - Five times
    - Once, and then the expression is an error
  answer: 2
  why: >-
    Every retry variable is a string, and the string `"2"` never equals the number `2`. So `!= 2` is always true and
    `== 2` never is, with no error to warn you, while `> 1` is an error. A plain tag in a `when` is different: that
    does compare as a number.
  task: Never retry exit 2, and retry every other exit code.
  hint: Make both sides text, or both numbers. You can try either in the Console tab.
  solution:
    title: Compare a number with a number
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: import-catalogue
      spec:
        entrypoint: all-suppliers
        templates:
        - name: all-suppliers
          steps:
          - - name: supplier
              template: import
              withItems: [north, south]
        - name: import
          retryStrategy:
            limit: 4
            # Exit 2 means a bad file, and no retry can mend that
            expression: asInt(lastRetry.exitCode) != 2
          container:
            image: registry.example.com/shop/importer:2.6
            command: [import-catalogue]
