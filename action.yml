name: review-calibration
description: Plants known bugs, runs your code reviewer on them, and gates on what it catches.

inputs:
  review-cmd:
    description: The reviewer under test. It must not post comments. Leave it out to use the config file's.
    default: ""
  suite:
    description: The frozen suite to replay. Leave it out to use the config file's, or to plant in HEAD.
    default: ""
  args:
    description: More options, split as a shell would split them but never run by one.
    default: ""
  shard:
    description: K/N, to make one part of the reviews. A shard posts no comment and gives no verdict.
    default: ""
  merge:
    description: '"true" to join the shards of earlier jobs and gate on the whole.'
    default: "false"
  comment:
    description: Whether to keep one comment on the pull request up to date.
    default: "true"
  name:
    description: Names the artifact and the comment; give each reviewer its own.
    default: review-calibration
  record:
    description: A git remote, by name or address, to add the run to, also when the gate fails. See docs/guides/stored-runs.md.
    default: ""
  record-token:
    description: A token that may push to the record, where that is on this GitHub server. The reviewer never gets it.
    default: ""
  github-token:
    description: Used only for the comment. The reviewer never gets it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 pass, 1 could not measure, 2 gate failed, 3 inconclusive.
    value: ${{ steps.gate.outputs.exit-code }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: |
        # Only the command goes on PATH: its Python must not shadow the project's.
        python3 -m venv "$RUNNER_TEMP/calibration-tool"
        "$RUNNER_TEMP/calibration-tool/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[all]"
        mkdir -p "$RUNNER_TEMP/calibration-bin"
        ln -sf "$RUNNER_TEMP/calibration-tool/bin/review-calibration" "$RUNNER_TEMP/calibration-bin/"
        echo "$RUNNER_TEMP/calibration-bin" >> "$GITHUB_PATH"

    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ runner.temp }}/calibration-shards/${{ inputs.name }}

    - id: gate
      shell: bash
      env:
        INPUT_REVIEW_CMD: ${{ inputs.review-cmd }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_NAME: ${{ inputs.name }}
      run: bash "$GITHUB_ACTION_PATH/ci/github-gate.sh"

    - id: comment
      if: inputs.comment == 'true' && inputs.shard == ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_NAME: ${{ inputs.name }}
        REPORT: ${{ steps.gate.outputs.report }}
      # A fork's token cannot comment, and that must not change the verdict.
      run: review-calibration comment "$REPORT" "--key=$INPUT_NAME" || echo "::warning::The comment could not be posted."

    - id: record
      if: inputs.record != '' && inputs.shard == ''
      shell: bash
      env:
        INPUT_RECORD: ${{ inputs.record }}
        RECORD_TOKEN: ${{ inputs.record-token }}
        REPORT: ${{ steps.gate.outputs.report }}
      run: bash "$GITHUB_ACTION_PATH/ci/github-record.sh" || echo "::warning::The run could not be added to the record."

    - uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.gate.outputs.artifact }}
        path: ${{ steps.gate.outputs.directory }}
        overwrite: true

    - id: verdict
      shell: bash
      env:
        CODE: ${{ steps.gate.outputs.exit-code }}
      run: exit "${CODE:-1}"
