name: book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish the book to GitHub Pages
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: bash .ci/run
      - uses: actions/upload-artifact@v7
        with:
          name: book
          path: _book
      - if: inputs.publish
        uses: actions/upload-pages-artifact@v5
        with:
          path: _book

  versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      matrix:
        libraries: [lowest, highest]
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: make test-${{ matrix.libraries }}

  publish:
    if: inputs.publish
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
