scenario: 1
title: Retries multiply
notes: The salaries go out without a hitch, but mailing the payslips fails every time.
argo: "4.1"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: payroll
  spec:
    entrypoint: payday
    retryStrategy:
      limit: 2
    templates:
    - name: payday
      steps:
      - - name: pay
          template: pay
      - - name: payslips
          template: payslips
    - name: pay
      container:
        image: registry.example.com/hr/payroll:12.0
        command: [transfer-salaries]
    - name: payslips
      container:
        image: registry.example.com/hr/payroll:12.0
        command: [mail-payslips]
failures:
  - template: pay
    then: {kind: success, duration: 3m}
  - template: payslips
    then: {kind: exit, exitCode: 1, duration: 1m}
expect:
  phase: Failed
  steps:
    - {template: pay, pods: 1}
    - {template: payslips, pods: 3}
  cases:
    - title: The payslips go out on the second try
      failures: [{template: payslips, sequence: [1]}]
      expect: {phase: Succeeded, pods: 3}
    - title: The transfer itself fails halfway
      failures: [{template: pay, sequence: [1]}]
      expect:
        phase: Failed
        steps: [{template: pay, pods: 1}, {template: payslips, pods: 0}]
lesson:
  question: >-
    `pay` never fails. How many times does it run?
  choices:
    - Once
    - Three times
    - Nine times
  answer: 2
  why: >-
    A strategy under `spec` or `templateDefaults` goes to every template, the steps around the pods included. When the
    payslips have used their three attempts, `payday` is retried from the top, and finished steps run again. That
    makes nine tries at the payslips, and everyone is paid three times.
  task: Never start `pay` twice, and try the payslips three times after it.
  hint: Put the strategy only where a second run does no harm.
  solution:
    title: Retry only the payslips
    manifest: |
      apiVersion: argoproj.io/v1alpha1
      kind: Workflow
      metadata:
        name: payroll
      spec:
        entrypoint: payday
        templates:
        - name: payday
          steps:
          - - name: pay
              template: pay
          - - name: payslips
              template: payslips
        - name: pay
          container:
            image: registry.example.com/hr/payroll:12.0
            command: [transfer-salaries]
        - name: payslips
          retryStrategy:
            limit: 2
          container:
            image: registry.example.com/hr/payroll:12.0
            command: [mail-payslips]
