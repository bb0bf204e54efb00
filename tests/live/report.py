"""Writes a run as `summary.md`, `summary.json` and `timing-breakdown.csv`."""

import csv
import json
import math
import re
from dataclasses import asdict, fields
from pathlib import Path

from functions.model.result import Timings
from functions.model.version import VERSION
from tests.live.catalog import outcome_of
from tests.live.runner import CONCURRENCY

_STAGES = [stage.name for stage in fields(Timings)]
_OPENING = """# Live suite, {started_at}

{passed} of {pages} pages passed, with web-fetch {version} and {extraction_mode} extraction.
At {concurrency} at a time they took {wall_clock_s} s, which is {pages_per_s} pages a second."""


def write_report(run, parent):
    """Returns the new folder, which is named for the time that the run started."""
    folder, summary = _new_folder(Path(parent), f"{run.started:%Y-%m-%dT%H-%M-%SZ}"), _summary(run)
    (folder / "summary.json").write_text(json.dumps(summary, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    (folder / "summary.md").write_text(_markdown(summary), encoding="utf-8")
    rows = [_row(trial) for trial in run.trials]
    with (folder / "timing-breakdown.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return folder


def _new_folder(parent, name):
    folder, number = parent / name, 1
    while folder.exists():
        number += 1
        folder = parent / f"{name}-{number}"
    folder.mkdir(parents=True)
    return folder


def _summary(run):
    catalogs = {}
    for trial in run.trials:
        catalogs.setdefault(trial.case.catalog, []).append(trial)
    return {
        "version": VERSION,
        "started_at": f"{run.started:%Y-%m-%dT%H:%M:%SZ}",
        "extraction_mode": run.extraction_mode,
        "concurrency": CONCURRENCY,
        "wall_clock_s": round(run.wall_clock_s, 3),
        "pages_per_s": round(len(run.trials) / run.wall_clock_s, 2),
        **_tally(run.trials),
        "latency_ms": {stage: _latency(run.trials, stage) for stage in _STAGES},
        "catalogs": {name: _tally(trials) for name, trials in catalogs.items()},
        "failures": [
            {"catalog": trial.case.catalog, "url": trial.case.url, "faults": trial.faults}
            for trial in run.trials
            if trial.faults
        ],
    }


def _tally(trials):
    failed = sum(bool(trial.faults) for trial in trials)
    return {"pages": len(trials), "passed": len(trials) - failed, "failed": failed}


def _latency(trials, stage):
    """Nearest-rank percentiles."""
    times = sorted(getattr(trial.result.diagnostics.timings_ms, stage) for trial in trials)
    return {name: times[math.ceil(share * len(times)) - 1] for name, share in (("p50", 0.5), ("p95", 0.95), ("max", 1))}


def _row(trial):
    diagnostics = trial.result.diagnostics
    return {
        "catalog": trial.case.catalog,
        "url": trial.case.url,
        "passed": not trial.faults,
        "outcome": outcome_of(trial.result),
        "render_mode_used": diagnostics.render_mode_used,
        "extraction_used": diagnostics.extraction_used,
        **{f"{stage}_ms": time for stage, time in asdict(diagnostics.timings_ms).items()},
    }


def _markdown(summary):
    catalogs = [[name, *tally.values()] for name, tally in summary["catalogs"].items()]
    stages = [[stage, *times.values()] for stage, times in summary["latency_ms"].items()]
    failures = [[each["catalog"], each["url"], "; ".join(each["faults"])] for each in summary["failures"]]
    parts = [
        _OPENING.format_map(summary),
        _table(["Catalog", "Pages", "Passed", "Failed"], catalogs),
        _table(["Stage", "p50 ms", "p95 ms", "Worst ms"], stages),
        *(["## Failures", _table(["Catalog", "URL", "Faults"], failures)] if failures else []),
    ]
    return "\n\n".join(parts) + "\n"


def _table(header, rows):
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(cell):
    """A fault may quote a page, which must not become markup."""
    return re.sub(r"[\\`*\[\]<&|]", r"\\\g<0>", " ".join(str(cell).split()))
