name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  system:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      QT_QPA_PLATFORM: offscreen
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries, which the application packs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq libegl1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0
      - name: Run the tests
        run: python build.py test -q
      - name: Build the application and try it
        run: |
          python build.py app
          .ci/try-application "$PWD/dist/tokenizer-explorer/tokenizer-explorer"
      - uses: actions/upload-artifact@v4
        with:
          name: application-${{ matrix.os }}
          path: dist/tokenizer-explorer-*

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Run ruff, mypy and import-linter
        run: python build.py check
        env:
          TOKENIZER_EXPLORER_WERROR: "1"
      - name: Run the C under the sanitizers
        run: .venv/bin/python tests/native/run.py
      - name: Build the source package and the wheels
        run: python build.py dist linux-x86_64 linux-arm64 windows-x86_64 macos-arm64
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/
