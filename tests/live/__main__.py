"""Run the live catalogs against the real sites, with the LLM if one is configured, and write a report."""

import os
import sys
from argparse import ArgumentParser

from functions.cli.exits import FAILED, OK, USAGE
from functions.model.errors import ConfigError
from tests.live.catalog import load_cases
from tests.live.report import write_report
from tests.live.runner import live_config, run_cases


def main(arguments=None):
    parser = ArgumentParser("python -m tests.live", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CATALOG", help="such as chinese; all of them if none is named")
    parser.add_argument("--config", metavar="PATH", help="in place of the usual config file")
    options = parser.parse_args(arguments)
    try:
        config, cases = live_config(options.config), _chosen(load_cases(), options.names)
    except ConfigError as error:
        print(error, file=sys.stderr)
        return USAGE
    run = run_cases(cases, config, "llm" if config.extraction.llm.providers else "heuristic")
    folder = write_report(run, os.environ.get("WEB_FETCH_LIVE_REPORT_DIR") or "live-reports")
    failed = sum(bool(trial.faults) for trial in run.trials)
    print(f"{failed} of {len(cases)} pages failed. See {folder / 'summary.md'}")
    return FAILED if failed else OK


def _chosen(cases, names):
    known = {case.catalog for case in cases}
    if unknown := set(names) - known:
        raise ConfigError(f"There is no catalog {min(unknown)}. Choose from: {', '.join(sorted(known))}.")
    return [case for case in cases if not names or case.catalog in names]


if __name__ == "__main__":
    sys.exit(main())
