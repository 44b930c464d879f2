"""Puts every case of tests/rules and tests/forms through `check` and `fix`."""

import os
import re

import onnx
import pytest

from cases import cases_in, read_cases
from harness import ROOT, report, trtmend

RULE_FILES = sorted((ROOT / "tests" / "rules").glob("*.onnxtxt"))


def assert_mended(case, model, folder):
    output = folder / "mended.onnx"
    result = report("fix", model, "-o", output, *case.args)
    assert result["status"] == 0, result
    assert result["changed"]
    assert result["proof"]["status"] == ("impossible" if case.expect == "unproved" else "passed"), result["proof"]
    onnx.checker.check_model(output, full_check=True)

    again = folder / "again.onnx"
    assert not report("fix", output, "-o", again, *case.args)["changed"]
    report("fix", model, "-o", again, "--no-verify", *case.args)
    assert again.read_bytes() == output.read_bytes()


@pytest.mark.parametrize("case", cases_in("rules"), ids=str)
def test_rule(case, tmp_path):
    model = case.save(tmp_path)
    if case.file.stem == "op-not-in-opset":  # It fires only on what another repair made.
        result = report("fix", model, "-o", tmp_path / "out.onnx", *case.args)
        assert (result["opset"]["after"] != case.opset) == (case.expect != "silent")
    else:
        found = {finding["rule"] for finding in report("check", model, *case.check_args)["findings"]}
        assert (case.file.stem in found) == (case.expect != "silent"), found
    if case.expect in ("mended", "unproved"):
        assert_mended(case, model, tmp_path)
    elif case.expect == "stands":
        findings = report("fix", model, "-o", tmp_path / "out.onnx", *case.args)["findings"]
        assert any(each["rule"] == case.file.stem and each["fix"]["status"] != "applied" for each in findings)


@pytest.mark.parametrize("case", cases_in("forms"), ids=str)
def test_form(case, tmp_path):
    model = case.save(tmp_path)
    if case.expect == "stands":
        assert report("fix", model, "-o", tmp_path / "out.onnx", *case.args)["status"] == 1
    else:
        assert_mended(case, model, tmp_path)


@pytest.mark.parametrize("file", RULE_FILES, ids=lambda file: file.stem)
def test_wording(file, tmp_path):
    """Compares what `check` prints for a rule's first case with its snapshot. UPDATE=1 writes the snapshot."""
    case = next(read_cases(file))
    case.save(tmp_path)
    printed = trtmend("check", "model.onnx", *case.check_args, cwd=tmp_path).stdout
    printed = re.sub(r"The oldest release that takes.*\n", "", printed)  # Every other rule has a say in this line.
    if os.environ.get("UPDATE"):
        file.with_suffix(".snap").write_text(printed)
    assert printed == file.with_suffix(".snap").read_text()


@pytest.mark.parametrize("source", sorted((ROOT / "src" / "rules").glob("*.cpp")), ids=lambda source: source.stem)
def test_rule_has_a_firing_case_and_a_near_miss(source):
    expectations = {case.expect for case in read_cases(ROOT / f"tests/rules/{source.stem.replace('_', '-')}.onnxtxt")}
    assert "silent" in expectations and len(expectations) > 1
