"""`reduce` and `build` on real faults of TensorRT-RTX, with the rules that know them switched off."""

import sys

import pytest

from corpus_models import CorpusModel
from harness import ROOT, op_types, report


def blind(model):
    """The model's flags, with every rule that finds anything in it left out."""
    findings = report("check", model.path, "--target", "rtx-1.4", *model.flags)["findings"]
    return [model.path, *model.flags, "--ignore", ",".join(finding["rule"] for finding in findings)]


@pytest.mark.parametrize(("name", "op"), [("llama-opset23-dynamo", "Attention"), ("topk-4096-keypoints", "TopK")])
def test_a_real_fault_is_isolated_and_got_round(tmp_path, name, op):
    result = report("build", *blind(CorpusModel(name)), "-o", tmp_path / "out.onnx")
    taken = result["attempts"][-1]
    assert result["built"] and (taken["op"], taken["proof"]["status"]) == (op, "passed")
    assert (tmp_path / "out.engine").stat().st_size > 0


def test_pointpillars_on_a_stand_in_for_8_2(tmp_path):
    model = CorpusModel("pointpillars")
    stand_in = [sys.executable, ROOT / "tests" / "stand_in_builder.py", "{}", "{engine}"]
    result = report("build", model.path, *model.flags, "-o", tmp_path / "out.onnx", "--", *stand_in)
    taken = result["attempts"][-1]
    assert (result["built"], result["target"]) == (True, "8.2") and "is_tensor()" in taken["error"]
    assert (taken["op"], taken["proof"]["status"]) == ("ScatterND", "passed")
    assert "ScatterND" not in op_types(tmp_path / "out.onnx")
