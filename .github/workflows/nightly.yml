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
    strategy:
      fail-fast: false
      matrix:
        include:
          - { shard: 1, mode: "" }
          - { shard: 2, mode: --lenient }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: corpus
          key: corpus-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.shard }}-
      - run: apt-get update -qq && apt-get install -y -qq make && make install
      - run: mkdir -p corpus && cp Corpus/seeds/*.json corpus/
      - run: >-
          attestcheck fuzz --start 'attestcheck serve ${{ matrix.mode }}' --strict --time 1200
          --shard ${{ matrix.shard }}/2 --corpus corpus --out fuzz-out --report "markdown:$GITHUB_STEP_SUMMARY"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reproducers-${{ matrix.shard }}
          path: fuzz-out
  parsers:
    runs-on: ubuntu-latest
    container: swift:6.3-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update -qq && apt-get install -y -qq make && make fuzz-parsers
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: parser-crashes
          path: .build-fuzz/*-*-*
          include-hidden-files: true
