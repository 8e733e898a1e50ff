# The README's test command on three systems. This workflow has not run yet: so far the project has
# been tested on Linux and under Wine, and only type-checked for macOS.
name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Check out links as links, and line ends as they are
        run: |
          git config --global core.symlinks true
          git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - name: Allow the user namespaces that the sandbox needs, so that no test has a reason to skip
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          echo INCLUDE_SKILL_NO_SKIPS=1 >>"$GITHUB_ENV"
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo +1.95.0 test --workspace --locked --no-fail-fast
