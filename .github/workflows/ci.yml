name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: cargo test --locked --workspace

  # A tag's release stays a draft until every archive is attached.
  draft-release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [checks, test]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env: &release-environment
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes

  archives:
    needs: draft-release
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    permissions:
      contents: write
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: .ci/package "$GITHUB_REF_NAME"
      - run: gh release upload "$GITHUB_REF_NAME" target/archives/* --clobber
        env: *release-environment

  publish-release:
    needs: archives
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env: *release-environment
    steps:
      - run: gh release edit "$GITHUB_REF_NAME" --draft=false
