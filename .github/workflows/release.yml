name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - name: Check the tag against the version and the changelog
        run: |
          version=$(python3 -c 'import functions; print(functions.__version__)')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but functions/model/version.py has $version."
            exit 1
          fi
          if ! grep --quiet --fixed-strings --line-regexp "## $version" CHANGELOG.md; then
            echo "::error::CHANGELOG.md has no section for $version."
            exit 1
          fi
      - run: uv build
      - uses: actions/upload-artifact@v5
        with:
          name: dist
          path: dist
          if-no-files-found: error

  tests:
    needs: build
    uses: ./.github/workflows/tests.yml

  image:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag web-fetch .
      - name: Try the image
        run: |
          test "$(docker run --rm web-fetch id -u)" != 0
          docker run --rm web-fetch web-fetch-mcp --version
          docker run --rm web-fetch web-fetch doctor | grep '^ok  *browser'
          docker run --detach --env WEB_FETCH_TOKEN="$(openssl rand -hex 16)" --publish 127.0.0.1:8080:8080 web-fetch
          curl --fail --retry 15 --retry-all-errors --retry-delay 1 http://127.0.0.1:8080/health

  publish:
    needs: [tests, image]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: pypi # PyPI must list this workflow and environment as a trusted publisher
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
