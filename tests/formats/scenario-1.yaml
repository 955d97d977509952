# Format 1, with every field. Users have files like this one, so it is never edited or written again.
scenario: 1
title: Größer nach jedem OOM
notes: |
  Shown **above** the run.
argo: "3.7"
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: scan}  # a comment
  spec:
    entrypoint: main
    arguments: {parameters: [{name: base, value: "1"}]}
    templates:
    - name: main
      steps:
      - - {name: approve, template: gate}
      - - {name: shard, template: scan, withItems: [eu]}
    - name: gate
      suspend: {}
    - name: scan
      retryStrategy: {limit: 3, retryPolicy: Always}
      podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"memory":"{{=asInt(workflow.parameters.base) + asInt(retries)}}Gi"}}}]}'
      container: {image: scanner, command: [scan]}
parameters: {base: "2"}
controller:
  workflowDefaults: {spec: {activeDeadlineSeconds: 3600}}
  transientErrorPattern: node shutdown
cluster: {nodeMemory: 16Gi}
failures:
- {step: approve, resume: 5m}
- template: scan
  step: shard
  item: 0
  site: scan[1].shard(0:eu)
  sequence: [{kind: evicted, exitCode: null, duration: 40s, message: Low on disk.}]
  then: {kind: success, duration: 1m30s, result: done, parameters: {rows: "7"}}
  needs: {memory: 3Gi, ephemeral-storage: 1Gi}
- sequence: [0, 3, exit, oom, evicted, preempted, deleted, init-error, wait-error, {kind: exit, exitCode: 42}]
  then: oom
  shared: true
  assumed: true
compare:
- title: Before the upgrade
  argo: "3.6"
  manifest: "retryStrategy: {limit: 1}"
  parameters: {base: "4"}
  controller: {transientErrorPattern: spot}
expect:
  phase: Succeeded
  pods: 3
  duration: {min: 5m, max: 10m}
  peakMemory: {max: 4Gi}
  gibHours: {max: 0.5}
  memory: {scan: [2Gi, 3Gi, 4Gi]}
  findings: [memory-falls]
lesson:
  question: How many pods run?
  choices: [Two, Three]
  answer: 2
  why: The first is too small, and the second is evicted.
  task: Stay within 4Gi.
  hint: Look at `base`.
  solution: {title: Start at 2Gi, parameters: {base: "2"}}
