"""The proof can fail, and says so when it proves nothing."""

import numpy as np
import pytest

from harness import report, save

CONSTANTS = "<int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[2] frozen = {1, -1}>"


def verify(folder, signature, original, candidate, *arguments):
    files = [
        save(folder / f"{i}.onnx", f"g {signature} {CONSTANTS} {{ {body} }}")
        for i, body in enumerate((original, candidate))
    ]
    return report("verify", *files, *arguments)


@pytest.mark.parametrize(
    ("original", "candidate"),
    [
        pytest.param("z = Flatten(x)", "z = Reshape(x, frozen)", id="frozen dimension"),
        pytest.param("z = Flatten(x)", "t = Transpose <perm = [0, 2, 1]> (x) z = Flatten(t)", id="swapped axis"),
        pytest.param(
            "s = Slice(x, zero, one, two) z = Flatten(s)", "s = Slice(x, one, two, two) z = Flatten(s)", id="off by one"
        ),
    ],
)
def test_catches(tmp_path, original, candidate):
    result = verify(tmp_path, "(float[n, 3, 3] x) => (float[a, b] z)", original, candidate)
    assert (result["status"], result["proof"]["status"]) == (1, "failed")


def test_finds_legal_shapes_and_indices_by_itself(tmp_path):
    body = """
        table = Constant <value = float[2] {3, 4}> ()
        picked = Gather(table, ids)
        rows = Constant <value = int64[2] {-1, 7}> ()
        z = Reshape(picked, rows)"""
    result = verify(tmp_path, "(int64[n] ids) => (float[a, 7] z)", body, body)
    assert result["status"] == 0
    assert len(set(result["proof"]["shapes"])) >= 2


def test_runs_at_the_profile(tmp_path):
    flags = ["--minShapes=x:2", "--optShapes=x:5", "--maxShapes=x:9"]
    result = verify(tmp_path, "(float[n] x) => (float[n] z)", "z = Add(x, x)", "z = Sum(x, x)", *flags)
    assert result["proof"]["shapes"] == ["x:2", "x:5", "x:9", "x:7"]


def test_uses_the_users_inputs(tmp_path):
    pair = ("(float[n] x) => (float[n] z)", "z = Abs(x)", "z = Relu(x)")
    np.savez(tmp_path / "positive.npz", x=np.float32([1, 2]))
    assert verify(tmp_path, *pair)["status"] == 1
    assert verify(tmp_path, *pair, "--inputs", tmp_path / "positive.npz")["status"] == 0


def test_random_ops_are_seeded(tmp_path):
    noise = "z = RandomNormalLike(y)"
    result = verify(tmp_path, "(float[n] x) => (float[n] z)", f"y = Neg(x) {noise}", f"w = Abs(x) y = Neg(w) {noise}")
    assert result["status"] == 0


def test_empty_outputs_prove_nothing(tmp_path):
    body = "z = Slice(x, zero, zero)"
    result = verify(tmp_path, "(float[n] x) => (float[a] z)", body, body)
    assert (result["status"], result["proof"]["status"]) == (2, "impossible")


COMPUTED_AXES = "axes = Identity(zero) y = Slice(x, zero, two, axes)"


def test_without_python_the_model_is_written_and_unproved(tmp_path):
    model = save(tmp_path / "m.onnx", f"g (float[n] x) => (float[a] y) {CONSTANTS} {{ {COMPUTED_AXES} }}")
    result = report("fix", model, "--target", "8.6", "--python", tmp_path / "absent")
    assert (result["status"], result["proof"]["status"]) == (0, "impossible")
    assert (tmp_path / "m.trt.onnx").exists()


def test_a_model_that_magnifies_rounding_is_proved_by_region(tmp_path):
    """The highest frequency of a real signal has no imaginary part but rounding, and the model takes its sign."""
    text = """g (float[1, n, 1] x) => (float[1, ?, 11, 2] y) <int64 hop = {5}, int64 length = {20}>
        { spectrum = STFT(x, hop, , length) y = Sign(spectrum) }"""
    shapes = ["--minShapes=x:1x40x1", "--optShapes=x:1x100x1", "--maxShapes=x:1x200x1"]
    proof = report("fix", save(tmp_path / "m.onnx", text), "--target", "8.6", *shapes)["proof"]
    assert proof["status"] == "passed" and proof["by_region"] and "magnifies" in proof["reason"]


def test_a_model_that_cannot_run_is_proved_by_region(tmp_path):
    text = f"""<ir_version: 8, opset_import: ["": 17, "mine": 1]>
        g (float[n] x) => (float[a] z) {CONSTANTS} {{ {COMPUTED_AXES} z = mine.Secret(y) }}"""
    proof = report("fix", save(tmp_path / "m.onnx", text), "--target", "8.6")["proof"]
    assert proof["status"] == "passed" and proof["by_region"]


def verify_selection(folder, threshold, end):
    """The candidate takes no more than `end` of the places that the original takes."""
    mask = f"limit = Constant <value_float = {threshold}> () mask = Greater(x, limit) "
    places = f"end = Constant <value_ints = [{end}]> () few = Slice(mask, zero, end) z = Compress(x, few)"
    original = mask + "hits = NonZero(mask) i = Squeeze(hits, zero) z = Gather(x, i)"
    return verify(folder, "(float[40] x) => (float[?] z)", original, mask + places)


def test_selections_are_steered_to_the_hard_cases(tmp_path):
    proof = verify_selection(tmp_path, 5.0, 40)["proof"]
    assert proof["status"] == "passed" and proof["hard_cases"] == ["none", "one", "all"]


def test_a_fault_that_no_input_reaches_is_found_by_steering(tmp_path):
    assert verify_selection(tmp_path, 5.0, 39)["proof"]["status"] == "failed"


def test_an_output_that_is_always_empty_is_named(tmp_path):
    body = "z = Slice(x, zero, zero) y = Neg(x)"
    proof = verify(tmp_path, "(float[4] x) => (float[4] y, float[?] z)", body, body)["proof"]
    assert proof["status"] == "passed" and proof["empty_outputs"] == ["z"]
