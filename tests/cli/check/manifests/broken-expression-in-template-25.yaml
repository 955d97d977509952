apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: w}
spec:
  entrypoint: main
  templates:
  - name: main
    steps:
    - - {name: t0, template: t0}
    - - {name: t1, template: t1}
    - - {name: t2, template: t2}
    - - {name: t3, template: t3}
    - - {name: t4, template: t4}
    - - {name: t5, template: t5}
    - - {name: t6, template: t6}
    - - {name: t7, template: t7}
    - - {name: t8, template: t8}
    - - {name: t9, template: t9}
    - - {name: t10, template: t10}
    - - {name: t11, template: t11}
    - - {name: t12, template: t12}
    - - {name: t13, template: t13}
    - - {name: t14, template: t14}
    - - {name: t15, template: t15}
    - - {name: t16, template: t16}
    - - {name: t17, template: t17}
    - - {name: t18, template: t18}
    - - {name: t19, template: t19}
    - - {name: t20, template: t20}
    - - {name: t21, template: t21}
    - - {name: t22, template: t22}
    - - {name: t23, template: t23}
    - - {name: t24, template: t24}
  - name: t0
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*100}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t1
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*101}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t2
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*102}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t3
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*103}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t4
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*104}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t5
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*105}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t6
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*106}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t7
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*107}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t8
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*108}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t9
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*109}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t10
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*110}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t11
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*111}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t12
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*112}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t13
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*113}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t14
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*114}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t15
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*115}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t16
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*116}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t17
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*117}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t18
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*118}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t19
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*119}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t20
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*120}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t21
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*121}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t22
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*122}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t23
    retryStrategy:
      limit: 3
      expression: asInt(lastRetry.exitCode) > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*123}}Mi"}}}]
    container: {image: alpine, command: [echo]}
  - name: t24
    retryStrategy:
      limit: 3
      expression: lastRetry.exitCode > 128
    podSpecPatch: |
      containers: [{name: main, resources: {limits: {memory: "{{=(asInt(retries)+1)*124}}Mi"}}}]
    container: {image: alpine, command: [echo]}
