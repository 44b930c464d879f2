"""What `fix` does not touch comes back as it was."""

import numpy as np
import onnx

from harness import ROOT, op_types, parse, report, save, trtmend

WITH_FUNCTIONS = """
<ir_version: 10, opset_import: ["": 17, "local": 1]>
g (float[n, 6] x) => (float[n, 2] z) {
    y = local.Scale <by = 3.0> (x)
    z = local.Front(y)
}
<domain: "local", opset_import: ["": 17]>
Scale <by> (a) => (b) {
    factor = Constant <value_float: float = @by> ()
    b = Mul(a, factor)
}
<domain: "local", opset_import: ["": 17]>
Front (a) => (b) {
    zero = Constant <value_ints = [0]> ()
    one = Constant <value_ints = [1]> ()
    two = Constant <value_ints = [2]> ()
    axes = Identity(one)
    b = Slice(a, zero, two, axes)
}
"""


def test_the_example_is_mended_and_stays_dynamic(tmp_path):
    result = report("fix", ROOT / "examples/repeat_interleave.onnxtxt", "--target", "8.6", "-o", tmp_path / "o.onnx")
    assert result["status"] == 0 and len(set(result["proof"]["shapes"])) >= 3
    assert "OneHot" not in op_types(tmp_path / "o.onnx")


def test_a_model_that_needs_nothing_keeps_its_bytes(tmp_path):
    model = save(tmp_path / "m.onnx", WITH_FUNCTIONS)
    assert trtmend("fix", model, "--target", "10.3").returncode == 0
    assert (tmp_path / "m.trt.onnx").read_bytes() == model.read_bytes()


def test_only_the_function_that_blocks_is_inlined(tmp_path):
    result = report("fix", save(tmp_path / "m.onnx", WITH_FUNCTIONS), "--target", "10.0")
    assert result["status"] == 0 and result["proof"]["status"] == "passed"
    assert op_types(tmp_path / "m.trt.onnx") == {"Scale", "Constant", "Slice"}


def test_external_data_and_metadata_follow_the_model(tmp_path):
    model = parse("""g (float[batch, 600] x) => (float[batch, 2] z) <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}>
        { y = Add(x, w) axes = Identity(one) z = Slice(y, zero, two, axes) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(600, dtype=np.float32), "w"))
    onnx.helper.set_model_props(model, {"labels": "cat,dog"})
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="weights")
    (tmp_path / "out").mkdir()
    result = report("fix", tmp_path / "m.onnx", "--target", "8.6", "-o", tmp_path / "out/o.onnx")
    assert result["proof"]["status"] == "passed"
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["o.onnx", "o.onnx.data"]
    mended = onnx.load(tmp_path / "out/o.onnx")
    for field in ("metadata_props", "opset_import", "ir_version"):
        assert getattr(mended, field) == getattr(model, field)
    assert (mended.graph.input, mended.graph.output) == (model.graph.input, model.graph.output)


def test_a_finding_shows_the_exporters_source_line(tmp_path):
    model = parse("g (float[n, 2, 2] x) => (float[n] z) { [det] z = Det(x) }")
    trace = 'File "net.py", line 41, in forward\n    return x.det()\n  File "/lib/torch/_ops.py", line 9, in call\n'
    model.graph.node[0].metadata_props.add(key="pkg.torch.onnx.stack_trace", value=trace)
    model.graph.node[0].name = "det\x1b[31m"
    onnx.save(model, tmp_path / "m.onnx")
    printed = trtmend("check", tmp_path / "m.onnx").stdout
    assert "--> net.py:41 in forward\n41 | return x.det()" in printed
    assert "\x1b" not in printed
