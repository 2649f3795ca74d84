name: attestcheck
description: Runs attestcheck against your App Attest server, and adds its report to the job summary.
inputs:
  command:
    description: run, fuzz, or nightly, which fuzzes in shards, keeps their corpus and uploads reproducers.
    default: run
  start:
    description: The command that starts the server. Give this or url.
    default: ""
  url:
    description: The URL of a server that is running.
    default: ""
  options:
    description: More options, with single or double quotes around a value that has spaces. Nothing in them is expanded.
    default: ""
  version:
    description: The tag of the release to download. By default it is the action's own.
    default: ""
  name:
    description: Names the corpus and the reproducers of nightly. Give each server its own.
    default: attestcheck
runs:
  using: composite
  steps:
    - id: download
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
      run: bash "$GITHUB_ACTION_PATH/download"

    - id: built
      if: steps.download.outputs.build
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/attestcheck
        key: ${{ steps.download.outputs.build }}
    - id: build
      if: steps.download.outputs.build
      shell: bash
      run: |
        cd -P "$GITHUB_ACTION_PATH/../../.."
        make packages
        [ -x "$RUNNER_TEMP/attestcheck/bin/attestcheck" ] || make install PREFIX="$RUNNER_TEMP/attestcheck"
        echo "$RUNNER_TEMP/attestcheck/bin" >> "$GITHUB_PATH"
    - if: steps.download.outputs.build && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/attestcheck
        key: ${{ steps.download.outputs.build }}

    - id: corpus
      if: inputs.command == 'nightly'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/attestcheck-corpus
        key: corpus/${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: corpus/${{ inputs.name }}/
    - id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        START: ${{ inputs.start }}
        URL: ${{ inputs.url }}
        OPTIONS: ${{ inputs.options }}
      run: bash "$GITHUB_ACTION_PATH/run"
    # `actions/cache` itself would save only after a green job.
    - if: always() && steps.corpus.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/attestcheck-corpus
        key: corpus/${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
    - if: failure() && inputs.command == 'nightly'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-reproducers-${{ github.run_attempt }}
        path: fuzz-out
