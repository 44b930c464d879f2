"""BEVFormer's encoder as its TensorRT port exports it: three plugin nodes among 800."""

import numpy as np
import onnx

from corpus_models import CorpusModel
from harness import op_types, report

MODEL = CorpusModel("bevformer-encoder-plugin")
PLUGINS = [
    "--plugin=RotateTRT=in0",
    "--plugin=MultiScaleDeformableAttnTRT=in0[in0.0,in2.1,in0.2,in0.3]",
]


def with_frozen_ranges(path):
    """Makes the faulty exporter's mistake in the four assignments to the camera points: each range becomes [0]."""
    model = onnx.load(MODEL.path)
    for tensor in (node.attribute[0].t for node in model.graph.node if node.op_type == "Constant"):
        if tensor.data_type == onnx.TensorProto.INT64 and list(tensor.dims) in ([4, 1, 1, 1, 1], [2500, 1]):
            tensor.CopyFrom(onnx.numpy_helper.from_array(np.zeros([1] * len(tensor.dims), np.int64)))
    onnx.save(model, path)
    return path


def test_only_the_plugins_block():
    findings = report("check", MODEL.path, "--target", "8.5")["findings"]
    assert sorted(len(finding["nodes"]) for finding in findings) == [1, 2]
    assert report("check", MODEL.path, "--target", "8.5", *PLUGINS)["findings"] == []


def test_what_an_old_release_lacks_is_mended_and_proved_around_the_plugins(tmp_path):
    result = report("fix", MODEL.path, "--target", "8.0", "-o", tmp_path / "out.onnx", *PLUGINS)
    assert any(each["fix"]["status"] == "applied" for each in result["findings"])
    assert result["proof"]["status"] == "passed" and result["proof"]["by_region"]


def test_the_frozen_scatter_is_found_and_rebuilt(tmp_path):
    broken, output = with_frozen_ranges(tmp_path / "broken.onnx"), tmp_path / "out.onnx"
    findings = report("check", broken, "--target", "8.5")["findings"]
    assert [len(each["nodes"]) for each in findings if "exporter froze" in each["title"]] == [4]

    result = report("fix", broken, "--target", "8.5", "--allow", "reconstruct", "-o", output, *PLUGINS)
    assert result["status"] == 0 and "RotateTRT" in op_types(output)
    # The broken file cannot be the yardstick, but the file that it was made from can.
    assert result["proof"]["status"] == "impossible" and "the original cannot run at" in result["proof"]["reason"]
    assert report("verify", MODEL.path, output, *PLUGINS)["proof"]["status"] == "passed"
