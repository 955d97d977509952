apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: generated}
spec:
  entrypoint: work
  volumes: [{name: out, emptyDir: {}}]
  templates:
  - name: work
    container: {image: a, command: [a], volumeMounts: [{name: out, mountPath: /o, bindMountOptions: null}]}
