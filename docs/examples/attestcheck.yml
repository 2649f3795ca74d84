# Checks each pull request. Every night it adds the slow checks, and fuzzes. Put this in .github/workflows.
on:
  pull_request:
  schedule: [{ cron: "0 3 * * *" }]
permissions:
  contents: read
env:
  SERVER_START: node server.js
  SERVER_OPTIONS: --intercept --profile profile.json5 --app-id ABCDE12345.com.example.app --leaked-bearer none
jobs:
  attestcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # Install your server's dependencies here, and Swift 6 if the runner lacks it.
      - uses: OWNER/attestcheck/.github/actions/attestcheck@main
        with:
          start: ${{ env.SERVER_START }}
          options: ${{ env.SERVER_OPTIONS }} ${{ github.event_name == 'schedule' && '--slow' || '' }}
      - if: github.event_name == 'schedule' && !cancelled()
        uses: OWNER/attestcheck/.github/actions/attestcheck@main
        with:
          command: nightly
          start: ${{ env.SERVER_START }}
          options: ${{ env.SERVER_OPTIONS }}
