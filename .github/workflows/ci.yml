name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: swift:6.3-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: apt-get update -qq && apt-get install -y -qq make
      - run: bash .ci/run
  macos:
    runs-on: macos-26
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: make test demo dist
      - name: The download works without Homebrew's libraries
        run: |
          tar -xzf dist/attestcheck-darwin-*.tar.gz -C "$RUNNER_TEMP"
          cd "$RUNNER_TEMP/attestcheck"
          if otool -L attestcheck | grep -F "$(brew --prefix)"; then exit 1; fi
          ./attestcheck run --start './attestcheck serve' --leaked-bearer none --strict
