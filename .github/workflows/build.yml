name: Quick tests and archives

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  unix:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      - run: scripts/test --quick
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: booth-${{ matrix.system }}
          path: target/package/*.tar.gz

  windows:
    runs-on: windows-2025
    timeout-minutes: 90
    steps:
      # The pages and the test data must keep their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: scripts/run.ps1 --version
      # The other crates' tests need Unix programs.
      - run: cargo test --locked --package booth-protocol --package booth-core --package booth-system --package booth-process
      - run: python tools/packaging/windows.py x86_64-pc-windows-msvc target/release/booth.exe target/lib/booth target/package
      - uses: actions/upload-artifact@v4
        with:
          name: booth-windows
          path: target/package/*.zip
