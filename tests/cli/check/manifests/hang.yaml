apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: hang}
spec:
  entrypoint: flow
  templates:
  - name: flow
    dag:
      tasks:
      - {name: locate, template: locate}
      - name: verify
        template: verify
        depends: locate
        arguments:
          parameters: [{name: dir, value: "{{tasks.locate.outputs.parameters.dir}}"}]
          artifacts: [{name: report, raw: {data: "{{tasks.verify.outputs.result}}"}}]
  - name: locate
    container: {image: a, command: [a]}
    outputs: {parameters: [{name: dir, valueFrom: {path: /dir}}]}
  - name: verify
    inputs: {parameters: [{name: dir}]}
    container: {image: a, command: [a, "{{inputs.parameters.dir}}"]}
