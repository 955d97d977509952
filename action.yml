name: Check Argo retry strategies
description: Holds Argo workflows to having no warning or error, and scenario files to their expect.
branding:
  icon: refresh-cw
  color: orange

inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  args:
    description: Further options of `retry-playground check`, separated by spaces, such as `--argo 3.6`.
    default: ""
  sarif-file:
    description: Also write a SARIF log here, for code scanning.
    default: ""

runs:
  using: composite
  steps:
  - id: python
    uses: actions/setup-python@v5
    with:
      python-version: "3.12"
      update-environment: false
  - name: Install
    shell: bash
    env:
      PYTHON: ${{ steps.python.outputs.python-path }}
    run: |
      "$PYTHON" -m venv "$RUNNER_TEMP/retry-playground"
      "$RUNNER_TEMP/retry-playground/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
  - name: Check
    shell: bash
    env: # inputs go through the environment, so that the shell never reads them as code
      INPUT_PATHS: ${{ inputs.paths }}
      INPUT_ARGS: ${{ inputs.args }}
      INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
    run: |
      set -f
      command=("$RUNNER_TEMP/retry-playground/bin/python" -P -m playground check $INPUT_ARGS)
      IFS=$'\n'
      if [[ $INPUT_SARIF_FILE ]]; then
        "${command[@]}" --format sarif -- $INPUT_PATHS >"$INPUT_SARIF_FILE" || true
      fi
      "${command[@]}" --format github -- $INPUT_PATHS
