"""The public failures that trtmend was written for."""

import onnx

import rtx
from corpus_models import CorpusModel
from harness import nodes, op_types, report


def test_sam2_loses_its_one_hot_and_stays_dynamic(tmp_path):
    model, output = CorpusModel("sam2-decoder"), tmp_path / "out.onnx"
    result = report("fix", model.path, "--target", "8.6", "-o", output)
    assert result["status"] == 0 and result["proof"]["status"] == "passed"
    finding = next(each for each in result["findings"] if each["rule"] == "op-in-shape-tensor")
    assert finding["nodes"] == ["/OneHot"] and finding["path"][-1]["node"] == "/Tile"
    assert "OneHot" not in op_types(output)
    assert onnx.load(output).graph.input == onnx.load(model.path).graph.input
    assert report("verify", model.path, output, *model.flags)["status"] == 0
    assert rtx.build(output, model.flags).returncode == 0


def test_mask_rcnn_has_eight_slices_in_bodies(tmp_path):
    model, output = CorpusModel("maskrcnn"), tmp_path / "out.onnx"
    findings = report("check", model.path, "--target", "10.0")["findings"]
    slices = [place for each in findings if "`Slice` needs" in each["title"] for place in each["places"]]
    assert len(slices) == 8 and all(place["inside"] for place in slices)

    assert report("fix", model.path, "--target", "10.0", "-o", output)["proof"]["status"] == "passed"
    mended = list(nodes(onnx.load(output).graph))
    computed = {name for node in mended if node.op_type != "Constant" for name in node.output}
    assert not [node.name for node in mended if node.op_type == "Slice" and computed & set(node.input[3:4])]


def test_bevformer_is_proved_wrong_and_rebuilt(tmp_path):
    bad, good, output = CorpusModel("bevformer-scatter"), CorpusModel("bevformer-scatter-good"), tmp_path / "out.onnx"
    (finding,) = [each for each in report("check", bad.path)["findings"] if each["rule"] == "impossible-shape"]
    assert "exporter froze" in finding["title"] and len(finding["nodes"]) == 4
    assert report("check", good.path)["status"] == 0

    assert report("fix", bad.path, "-o", output)["status"] == 1
    assert report("fix", bad.path, "-o", output, "--allow", "all")["status"] == 0
    assert report("verify", good.path, output)["status"] == 0
    assert rtx.build(output).returncode == 0
