name: CI

on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu's Chromium is a snap.
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  # The tests need Linux's software drivers. These check the build, the CPU and the runner's Chrome.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npx isobit demo
      - run: npx isobit verify --backend cpu
      - run: npx isobit verify --backend webgl2 --quick --area known-faults maths kernels
      - run: npx vitest run packages/cpu/test/runtime.test.ts
