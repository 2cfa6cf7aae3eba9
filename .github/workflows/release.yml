# Builds and smoke-tests the double-click app for each system. A tag such as v1.2.3 also drafts a release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The README's command, with the oldest and the newest Python. The Intel Mac has no numba.
  source:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest, macos-15-intel]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py train lecture-2 --episodes 4 | grep --fixed-strings 5.12

  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        include:
          # A Linux bundle runs only where glibc is as new as the builder's. GitHub retires its runners sooner than
          # students leave a system, so the builder is a container.
          - os: ubuntu-latest
            container: ubuntu:22.04
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      ARCHIVE: qboard-${{ github.ref_type == 'tag' && github.ref_name || 'snapshot' }}
    steps:
      - name: Install the tools, Qt's system libraries and a display
        if: runner.os == 'Linux'
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git binutils xz-utils libsqlite3-0 xvfb xauth \
            libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 \
            libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml

      - uses: actions/setup-python@v6
        env:
          # The Pythons that the runner has ready need a newer glibc than the container's, so one is fetched afresh.
          AGENT_TOOLSDIRECTORY: ${{ matrix.container && '/opt/tools' || '' }}
        with:
          python-version: "3.11"

      - name: Build
        run: python run.py bundle

      - name: Smoke-test
        if: runner.os != 'Windows'
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} python .ci/bundle/smoke.py

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Pack
        run: |
          mkdir archives
          name="$PWD/archives/$ARCHIVE-$RUNNER_OS-$RUNNER_ARCH"
          case "$RUNNER_OS" in
            Linux)
              tar --create --xz --file "$name.tar.xz" --directory dist qboard
              ;;
            macOS)
              ditto dist/qboard.app build/image/qboard.app
              ln -s /Applications build/image/Applications
              tries=0  # on a runner, hdiutil often fails with "Resource busy"
              until hdiutil create -ov -volname qboard -srcfolder build/image -format ULMO "$name.dmg"; do
                tries=$((tries + 1))
                [ "$tries" -lt 10 ] || exit 1
                sleep 10
              done
              ;;
            Windows)
              "/c/Program Files (x86)/NSIS/makensis" -V2 .ci/bundle/installer.nsi
              cp dist/qboard-setup.exe "$name-setup.exe"
              ;;
          esac

      - name: Install, smoke-test and uninstall
        if: runner.os == 'Windows'
        run: python .ci/bundle/smoke_installer.py

      - uses: actions/upload-artifact@v6
        with:
          name: bundle-${{ runner.os }}
          path: archives
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: pictures-${{ runner.os }}
          path: build/smoke

  draft:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: bundle-*
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes qboard-*
