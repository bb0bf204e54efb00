# Real sites change, so this informs a release and does not hold it up.
name: Live suite

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      BROWSER_WORKER_URL: ${{ vars.BROWSER_WORKER_URL }}
      WEB_FETCH_LIVE_REPORT_DIR: live-reports
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: python3 run.py pytest -m live tests/live
      - if: ${{ !cancelled() }}
        run: cat live-reports/*/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: live-report
          path: live-reports
