"""The live suite: one test for each page of the catalogs."""

import os

import pytest

from tests.live.catalog import load_cases
from tests.live.report import write_report
from tests.live.runner import live_config, run_cases

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def trials(request):
    """Fetches the selected pages together. Its scope puts it before `home`, so it has the real proxy and config."""
    cases = [item.callspec.params["case"] for item in request.session.items if item.module is request.module]
    run = run_cases(cases, live_config(), "heuristic")
    if folder := os.environ.get("WEB_FETCH_LIVE_REPORT_DIR"):
        write_report(run, folder)
    return {trial.case.name: trial for trial in run.trials}


@pytest.mark.parametrize("case", load_cases(), ids=lambda case: case.name)
def test_the_page_is_as_expected(case, trials):
    if faults := trials[case.name].faults:
        pytest.fail("\n".join(faults), pytrace=False)
