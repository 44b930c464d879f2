"""The target data and the rules' cases, before the real builder."""

import pytest

import probe
import rtx
from cases import cases_in
from harness import report
from probes import FAMILIES

MENDED = [
    case
    for case in cases_in("rules") + cases_in("forms")
    if case.target == rtx.target() and case.expect in ("mended", "unproved")
]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_builder_refuses_exactly_what_check_does(family):
    assert [f"{each.name}: {comparison}" for each, comparison in probe.run(family) if comparison.is_wrong] == []


@pytest.mark.parametrize("case", MENDED, ids=str)
def test_the_mended_case_builds(case, tmp_path):
    output = tmp_path / "mended.onnx"
    assert report("fix", case.save(tmp_path), "-o", output, "--no-verify", *case.args)["status"] == 0
    verdict = rtx.build_once(output, case.shape_flags)
    assert verdict.builds, verdict.reason
