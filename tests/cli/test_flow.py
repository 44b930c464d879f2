"""What the cases' proofs cannot show of repairs to control flow, declarations and random ops."""

import numpy as np
import onnx
import onnxruntime

from harness import op_types, report, save


def fixed(folder, text, *flags):
    model = save(folder / "model.onnx", text)
    result = report("fix", model, "-o", folder / "out.onnx", "--no-verify", *flags)
    assert result["status"] == 0, result
    return result, folder / "out.onnx"


def test_normal_noise_keeps_its_distribution(tmp_path):
    text = "g (float[n] x) => (float[n] y) { y = RandomNormalLike<mean = 1.0, scale = 2.0>(x) }"
    _, output = fixed(tmp_path, text, "--target", "8.2")
    assert "RandomNormalLike" not in op_types(output)
    onnxruntime.set_seed(0)
    (noise,) = onnxruntime.InferenceSession(output).run(None, {"x": np.zeros(200_000, "float32")})
    assert abs(noise.mean() - 1) < 0.05
    assert abs(noise.std() - 2) < 0.05
    assert abs(np.mean(abs(noise - 1) < 2) - 0.6827) < 0.01


def test_a_wrong_declaration_is_corrected_only_in_passing(tmp_path):
    text = "g (float[batch, 4] x) => (bool[1, 4] y) { y = IsInf(x) }"
    result, _ = fixed(tmp_path, text, "--target", "10.3")
    assert not result["changed"]
    _, output = fixed(tmp_path, text, "--target", "8.2")
    dims = onnx.load(output).graph.output[0].type.tensor_type.shape.dim
    assert (dims[0].dim_param, dims[1].dim_value) == ("batch", 4)


def test_only_calls_at_fault_are_inlined(tmp_path):
    text = """<ir_version: 8, opset_import: ["": 17, "local": 1]>
        g (float[2, 4] x) => (float[2, 4] y) { t = local.Softmax(x) y = local.Square(t) }
        <domain: "local", opset_import: ["": 17]> Softmax (x) => (y) { y = Softmax<axis = 0>(x) }
        <domain: "local", opset_import: ["": 17]> Square (x) => (y) { y = Mul(x, x) }"""
    _, output = fixed(tmp_path, text, "--target", "10.3")
    assert [(node.domain, node.op_type) for node in onnx.load(output).graph.node] == [
        ("", "Softmax"),
        ("local", "Square"),
    ]


def test_the_proof_reaches_a_branch_that_one_value_selects(tmp_path):
    text = """g (float[n, 4] x, int64 rate) => (bool[a, b] y) <int64 usual = {16000}, int64[1] far = {9}> {
        is_usual = Equal(rate, usual)
        chosen = If(is_usual) <then_branch = a () => (float[] same) { same = Identity(x) },
                               else_branch = b () => (float[] failed) { failed = Gather<axis = 1>(x, far) }>
        y = IsInf(chosen) }"""
    model = save(tmp_path / "model.onnx", text)
    proof = report("fix", model, "-o", tmp_path / "out.onnx", "--target", "8.2")["proof"]
    assert proof["status"] == "passed" and not proof["by_region"], proof
