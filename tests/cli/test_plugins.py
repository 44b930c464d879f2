"""Analysis and proof past a plugin."""

import pytest

from harness import op_types, report, save, tool, trtmend

HEADER = '<ir_version: 8, opset_import: ["": 17, "mine": 1]>\n'
# HardSwish is the fault, on 8.2.
AROUND = """g (float[n, 6] x) => (float[n, ?] z) {
    a = HardSwish(x)
    p = mine.Pool<width = 3>(a)
    z = HardSwish(p)
}"""


def model_of(tmp_path, text, name="model.onnx"):
    return save(tmp_path / name, HEADER + text)


def rules_of(result):
    return sorted(finding["rule"] for finding in result["findings"])


@pytest.mark.parametrize(
    ("signature", "shape"),
    [
        ("in0", "float[n, 6]"),
        ("int32[in0]", "int32[n, 6]"),
        ("FP16[in0.0, @width]", "float16[n, 3]"),
        ("in0[in0.-1 * in0.0, (in0.1 + 2) / 4 - 1]", "float[6*n, 1]"),
        ("int64[], bool[7]", "int64[]"),
    ],
)
def test_a_signature_gives_the_shape(signature, shape, tmp_path):
    """A Reshape that can never work shows what its input is known to be."""
    text = """g (float[n, 6] x) => (float[0] z) <int64[1] none = {0}> {
        p, q = mine.Pool<width = 3>(x)
        z = Reshape<allowzero = 1>(p, none)
    }"""
    findings = report("check", model_of(tmp_path, text), "--plugin", f"Pool={signature}")["findings"]
    assert any(f"it reshapes {shape} to" in finding["cause"] for finding in findings), findings


def test_a_stock_plugin_needs_no_signature(tmp_path):
    text = """g (float[n, 900, 4] boxes, float[n, 900, 80] scores) => (float[n, 100, 4] found) {
        count, found, best, classes = mine.EfficientNMS_TRT<max_output_boxes = 100>(boxes, scores)
    }"""
    assert "int32[n, 100]" in tool("audit_facts", model_of(tmp_path, text))


@pytest.mark.parametrize("argument", ["P=flot", "P=in0[", "P=in0[in0,1]", "P=in0 in1", "=in0", "P=", "libp.so"])
def test_a_slip_in_a_signature_is_explained(argument, tmp_path):
    done = trtmend("check", model_of(tmp_path, AROUND), "--plugin", argument)
    assert done.returncode == 2 and "--plugin" in done.stderr


@pytest.mark.parametrize("target", ["8.2", "8.6", "10.3", "11.4", "rtx-1.7"])
def test_nothing_follows_from_an_unknown_op(target, tmp_path):
    text = """g (float[n, 2, h, w] x) => (float[?, ?] z)
        <int64[1] zero = {0}, int64[1] rest = {-1}, float[1, 2, 1, 1] kernel = {1, 2}, int64[1] three = {3}> {
        p = mine.Secret(x)
        c = Conv(p, kernel)
        sizes = Shape(c)
        batch = Gather(sizes, zero)
        flat_sizes = Concat<axis = 0>(batch, rest)
        flat = Reshape(c, flat_sizes)
        soft = Softmax(flat)
        z, places = TopK(soft, three)
    }"""
    model = model_of(tmp_path, text)
    assert rules_of(report("check", model, "-t", target)) == ["unsupported-op"]
    assert rules_of(report("check", model, "-t", target, "--plugin", "mine::Secret")) == []


def test_faults_on_both_sides_of_a_plugin_are_mended_and_proved(tmp_path):
    output = tmp_path / "out.onnx"
    result = report("fix", model_of(tmp_path, AROUND), "-t", "8.2", "-o", output, "--plugin", "Pool=in0[in0.0,@width]")
    assert result["status"] == 0 and result["proof"]["status"] == "passed" and result["proof"]["by_region"]
    assert "Pool" in op_types(output) and "HardSwish" not in op_types(output)


def test_the_proof_asks_for_a_signature_that_it_needs(tmp_path):
    proof = report("fix", model_of(tmp_path, AROUND), "-t", "8.2", "--plugin", "Pool")["proof"]
    assert proof["status"] == "impossible" and "--plugin Pool=in0" in proof["reason"]


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("a = HardSwish", "a = Relu", 1), ("z = HardSwish", "z = Relu", 1), ("width = 3", "width = 4", 2)],
)
def test_verify_sees_a_change_around_a_plugin(old, new, status, tmp_path):
    original, changed = model_of(tmp_path, AROUND), model_of(tmp_path, AROUND.replace(old, new), "changed.onnx")
    assert trtmend("verify", original, changed, "--plugin", "Pool=in0").returncode == status
