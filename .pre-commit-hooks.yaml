- id: retry-playground
  name: Check Argo retry strategies
  description: Holds Argo workflows to having no warning or error, and scenario files to their expect.
  entry: retry-playground check --only-argo
  language: python
  types_or: [yaml, json]
  require_serial: true
