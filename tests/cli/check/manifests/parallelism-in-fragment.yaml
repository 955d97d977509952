spec:
  entrypoint: main
  templates:
  - name: main
    parallelism: 2
