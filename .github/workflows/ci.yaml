name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The tests unpack Debian's Prometheus and Chromium.
    container:
      image: python:3.11-bookworm
      options: --privileged # Alertmanager runs in a private mount namespace
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: make test

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make image IMAGE=gputally TAG=latest
      - run: docker run --rm --read-only gputally --version
