name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          # The container decides the oldest glibc on which the binary runs.
          - { runner: ubuntu-24.04, container: "swift:6.3-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "swift:6.3-bookworm" }
          - { runner: macos-26, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - if: matrix.container
        run: apt-get update -qq && apt-get install -y -qq make
      - run: make test dist
      - name: The tag is the version
        run: test "attestcheck ${GITHUB_REF_NAME#v}" = "$(.build/release/attestcheck --version)"
      - name: Only one job uploads the vectors
        if: matrix.runner != 'ubuntu-24.04'
        run: rm dist/attestcheck-vectors.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}
          path: dist
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
      - run: |
          sha256sum attestcheck-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" attestcheck-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
