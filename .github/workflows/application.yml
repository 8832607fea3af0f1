name: application
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The application needs a C library no older than the one that builds it, so Linux builds in an old container.
          - { os: ubuntu-latest, container: "ubuntu:22.04", program: dist/ggmdesk/ggmdesk, display: xvfb-run -a }
          - { os: windows-latest, program: dist/ggmdesk/ggmdesk-cli.exe }
          - { os: macos-latest, program: dist/ggmdesk.app/Contents/MacOS/ggmdesk-cli }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      # The container's own Python is too old, and the runner's needs the runner's C library.
      - if: runner.os == 'Linux'
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update
          apt-get install -y --no-install-recommends binutils ca-certificates python3-pip xauth xvfb \
            $(cat packaging/debian-packages.txt)
          pip install uv
          uv python install
          dirname "$(uv python find --managed-python)" >> "$GITHUB_PATH"
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - run: python packaging/build.py
      - run: ${{ matrix.display }} python packaging/check.py ${{ matrix.program }}
      - uses: actions/upload-artifact@v4
        with:
          name: ggmdesk-${{ matrix.os }}
          path: dist/ggmdesk-*
