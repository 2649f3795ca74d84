name: Nightly fuzzing
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  protocol:
    runs-on: ubuntu-latest
    container: swift:6.3-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache/restore@v6
        with:
          path: fuzz-corpus
          key: corpus/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus/
      - run: apt-get update -qq && apt-get install -y -qq make
      - run: make fuzz FUZZ_SECONDS=1200
      # `actions/cache` itself would save only after a green job.
      - if: always()
        uses: actions/cache/save@v6
        with:
          path: fuzz-corpus
          key: corpus/${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        run: cat fuzz-out/shard-*/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: reproducers
          path: fuzz-out
  parsers:
    runs-on: ubuntu-latest
    container: swift:6.3-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - run: apt-get update -qq && apt-get install -y -qq make && make fuzz-parsers
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: parser-crashes
          path: .build-fuzz/*-*-*
          include-hidden-files: true
