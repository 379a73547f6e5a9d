# A failure here reaches no class that installs with uv. Before moving `exclude-newer` in
# pyproject.toml, adapt to the library's new release or exclude it.
name: Newest libraries

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: python:3.15-bookworm
    timeout-minutes: 45
    env:
      UV_EXCLUDE_NEWER: "false"
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
