name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests kill servers, which something has to reap, and Chromium needs more than 64 MB of shared memory.
      options: --init --shm-size=1g
    steps:
      # Without git the checkout is a plain archive, in which the linters can't list the files.
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install GCC, CMake and Node.js
        run: |
          scripts/install-toolchain /opt/toolchain
          echo /opt/toolchain/bin >>"$GITHUB_PATH"
      - run: .ci/run
      - name: Keep the traces of failed browser tests
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: test-results
          path: test-results
          if-no-files-found: ignore
