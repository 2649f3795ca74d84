name: attestcheck
description: Runs attestcheck against your App Attest server, and adds its report to the job summary.
inputs:
  command:
    description: run or fuzz
    default: run
  start:
    description: The command that starts the server. Give this or url.
    default: ""
  url:
    description: The URL of a server that is running.
    default: ""
  options:
    description: More options, split at white space.
    default: ""
runs:
  using: composite
  steps:
    # The release binary is built on Debian 12, and needs its libcbor. Building here fits any runner.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        digest=$(find Package.swift Sources -type f -print0 | sort -z | xargs -0 cat /etc/os-release | sha256sum)
        echo "digest=${digest%% *}" >> "$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/attestcheck
        key: attestcheck-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        make packages
        [ -x "$RUNNER_TEMP/attestcheck/bin/attestcheck" ] || make install PREFIX="$RUNNER_TEMP/attestcheck"
        echo "$RUNNER_TEMP/attestcheck/bin" >> "$GITHUB_PATH"
    - shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        START: ${{ inputs.start }}
        URL: ${{ inputs.url }}
        OPTIONS: ${{ inputs.options }}
      run: |
        read -r -d '' -a words <<< "$OPTIONS" || true
        [ -z "$START" ] || words+=(--start "$START")
        [ -z "$URL" ] || words+=("$URL")
        attestcheck "$COMMAND" "${words[@]}" --report "markdown:$GITHUB_STEP_SUMMARY"
