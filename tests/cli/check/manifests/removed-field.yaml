apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata: {name: nightly}
spec:
  schedule: "0 2 * * *"
  workflowSpec:
    entrypoint: work
    synchronization: {mutex: {name: one-at-a-time}}
    templates: [{name: work, container: {image: a, command: [a]}}]
