"""For the releases that cannot run here: each fault that a user reported is flagged on that user's release."""

import json
from pathlib import Path

import pytest

from cases import read_cases
from corpus_models import SHARED
from harness import report

REPORTS = dict(enumerate(map(json.loads, (SHARED / "logs" / "reports.jsonl").read_text().splitlines()), 1))
CASES = {
    int(line): case
    for case in read_cases(Path(__file__).with_name("reported_faults.onnxtxt"))
    for line in case.fields["reports"].split()
}
CAUSES_OUTSIDE_THE_GRAPH = set(
    [
        "bad-file",
        "builder-internal",
        "dla",
        "engine-mismatch",
        "environment",
        "fp16-accuracy",
        "other",
        "out-of-memory",
        "profile-syntax",
    ]
)
NOT_VISIBLE = {
    111: "the plugin's own formats",
    115: "plugins were not registered",
    127: "a plugin fails as it is timed",
    189: "calibration",
    191: "calibration",
    254: "an older parser library was loaded",
    262: "7.1 is older than every target",
    263: "a tool marked every tensor as an output",
}
NOT_FLAGGED = {
    135: "the early-access 8.4.0 refused it; the target follows the source of 8.4.1, which does not",
    183: "the report does not show what keeps the closed builder from fusing the weights",
}


def test_every_report_is_accounted_for():
    wanted = {n for n, each in REPORTS.items() if each["tensorrt"] and each["cause"] not in CAUSES_OUTSIDE_THE_GRAPH}
    assert wanted == CASES.keys() | NOT_VISIBLE.keys()


@pytest.mark.parametrize("line", CASES, ids=lambda line: f"{line}: {CASES[line].name}")
def test_reported_fault_is_flagged(line, tmp_path, request):
    if line in NOT_FLAGGED:
        request.applymarker(pytest.mark.xfail(reason=NOT_FLAGGED[line], strict=True))
    case, release = CASES[line], REPORTS[line]["tensorrt"]
    target = release if "." in release else f"{release}.0"
    findings = report("check", case.save(tmp_path), "--target", target, *case.args)["findings"]
    blockers = [each for each in findings if each["severity"] != "risk" or case.expect == "risk"]
    blamed = {place["op"] for each in blockers for place in each["places"]}
    assert blamed & set(case.fields["blames"].split()) if "blames" in case.fields else blockers, findings
