# A tag builds and tries the packages on each platform, and drafts a release that holds them.
# Publishing them to the registries is left to a person.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.100.0

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 26 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: EmbarkStudios/cargo-deny-action@v2
        with: { command: check licenses advisories, rust-version: 1.100.0 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux that is offered, since the addon needs the glibc that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 26 }
      - uses: actions/setup-python@v6
        with:
          # Python 3.10 has no build for Windows on Arm.
          python-version: |
            ${{ matrix.os != 'windows-11-arm' && '3.10' || '' }}
            3.11
            3.12
            3.13
            3.14
            3.15
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --target wasm32-unknown-unknown
      - name: Build the npm package and the wheels
        run: |
          npm ci
          pip install maturin
          maturin build --release --locked --find-interpreter --out built
          cp bindings/typescript/dist/*.node built
      - name: Run the demo from them
        run: |
          pip install --find-links built --only-binary gatewright --no-index --no-deps gatewright
          pip install pydantic pytest
          pytest --quiet sdk-tests/processes/test_demo.py -k demo_places
      - uses: actions/upload-artifact@v5
        with: { name: "built-${{ matrix.os }}", path: built }

  release:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 26 }
      - uses: actions/download-artifact@v6
        with: { pattern: "built-*", merge-multiple: true, path: built }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --target wasm32-unknown-unknown
      - name: Pack
        run: |
          npm ci --ignore-scripts
          npm run build -- --no-addon
          node bindings/typescript/pack.mjs built
          rm built/*.node
          pipx run maturin sdist --out built
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md built/*
        env:
          GH_TOKEN: ${{ github.token }}
