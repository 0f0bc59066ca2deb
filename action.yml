name: Misfire
description: Runs a sweep, a check or a preview, and writes its findings to the job's summary. The project must have mcp-misfire installed.
inputs:
  command:
    description: sweep, check or preview
    default: sweep
  args:
    description: The command's arguments, one on each line, with no quotes
    required: true
  baseline:
    description: The file of accepted findings, for a sweep or a preview
  fail-on:
    description: The least severity that fails the job. One of high, medium and low
runs:
  using: composite
  steps:
    - shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
