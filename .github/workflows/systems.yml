name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      # The tests read and write their own files as UTF-8. The job below tries the program without this.
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: packaging/requirements.lock
      - name: Install the programs that the tests use
        if: runner.os == 'Linux'
        run: >-
          sudo apt-get update && sudo apt-get install -y --no-install-recommends
          dbus desktop-file-utils fonts-dejavu-core fonts-noto-cjk gnome-keyring microsocks tinyproxy-bin xdotool xvfb
      - name: Check
        if: matrix.python == '3.11'
        run: python packaging/dev.py check
      # With CI set, a test fails if its model server or Node is missing. Only .ci/run installs those.
      - name: Test
        if: ${{ !cancelled() }}
        run: env -u CI python packaging/dev.py test

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-24.04
            program: dist/prompt-workbench/workbench
            python: .venv/bin/python
          - system: windows-2025
            program: dist/prompt-workbench/workbench.exe
            python: .venv/Scripts/python.exe
          - system: macos-15
            program: dist/Prompt Workbench.app/Contents/MacOS/workbench
            python: .venv/bin/python
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/requirements.lock
      - name: Install the programs that the trial uses
        if: runner.os == 'Linux'
        run: >-
          sudo apt-get update && sudo apt-get install -y --no-install-recommends
          dbus gnome-keyring microsocks xdotool xvfb
      - name: Build the wheel and the source archive
        run: python packaging/dev.py dist
      - name: Build the application
        run: python packaging/dev.py app
      - name: Try the application
        env:
          PYTHON: ${{ matrix.python }}
          PROGRAM: ${{ matrix.program }}
        run: '"$PYTHON" -m tests.installed "$PROGRAM"'
      - uses: actions/upload-artifact@v5
        with:
          name: prompt-workbench-${{ runner.os }}
          path: |
            dist/*.whl
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
