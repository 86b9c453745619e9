name: Scheduled

# These checks take too long for every change.
on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.target }} ${{ matrix.mode }}
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        include:
          - target: test-soak
          - target: test-guides
          - target: web-soak
          - {target: conformance, mode: assist}
          - {target: conformance, mode: full}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # HELM names the version that the Makefile pins, in place of the runner's.
      - run: make "$TARGET" HELM="$PWD/bin/helm"
        env:
          TARGET: ${{ matrix.target }}
          MODE: ${{ matrix.mode }}
