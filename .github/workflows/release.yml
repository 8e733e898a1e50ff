# Builds the command for three systems and, for a tag such as v0.1.0, publishes it and the crates.
# It starts from the output of `maturin generate-ci github`. It has not run yet; "Releasing" in docs/architecture.md
# lists what it needs.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, manylinux: "2_28" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_28" }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Check out links as links
        run: git config --global core.symlinks true
      - uses: actions/checkout@v6
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          args: --release --out wheels
      - name: Try the wheel, and archive its binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          pipx run --spec wheels/*.whl include-skill check -D strict skills
          mkdir archives command
          cp LICENSE-* "target/$TARGET/release/include-skill" command
          tar -czf "archives/include-skill-$TARGET.tar.gz" -C command .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: |
            wheels
            archives

  crates:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: The tag is the crates' version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid include-skill | sed 's/.*[@#]//')"
      - run: cargo publish --workspace --locked --dry-run

  publish:
    if: github.ref_type == 'tag'
    needs: [build, crates]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
      - name: Publish the crates, which Cargo puts in their order
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        run: cargo publish --workspace --locked --no-verify
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - uses: astral-sh/setup-uv@v7
      - run: uv publish wheels/*
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes archives/*
