"""A repair keeps a layer in int8 wherever the target can run it so, and says when it cannot."""

import onnx

from cases import read_cases
from harness import ROOT, report

DEFAULT_CONV = next(read_cases(ROOT / "tests/rules/unsupported-quantization.onnxtxt"))


def mend(folder, target):
    output = folder / "mended.onnx"
    result = report("fix", DEFAULT_CONV.save(folder), "-o", output, "--target", target, "--no-verify")
    nodes = onnx.load(output).graph.node
    makers = {name: node.op_type for node in nodes for name in node.output}
    (conv,) = (node for node in nodes if node.op_type == "Conv")
    return [makers.get(name) for name in conv.input], str(result["findings"])


def test_an_asymmetric_conv_stays_in_int8(tmp_path):
    makers, findings = mend(tmp_path, "10.3")
    assert makers == ["DequantizeLinear", "DequantizeLinear", None]
    assert "now run in float" not in findings


def test_a_layer_that_leaves_int8_is_reported(tmp_path):
    makers, findings = mend(tmp_path, "rtx-1.4")
    assert "DequantizeLinear" not in makers
    assert "now run in float" in findings
