"""Input at and past the stated limits, and writes that are cut short."""

import os
import resource
import signal
import subprocess
import sys

import onnx
import pytest

from harness import BUILD, parse, report, save, trtmend

CONSTANTS = "<int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}>"
BLOCKER = "axes = Identity(one) y = Slice({}, zero, two, axes)"


def capped():
    """A runaway would be killed, and fail its test."""
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))
    if BUILD.name != "sanitize":  # ASan reserves terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def fix(model):
    return trtmend("fix", model, "--target", "8.6", "--no-verify", preexec_fn=capped)


def field(number, payload):
    size, length = len(payload), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + payload


def test_nesting_past_the_limit_is_refused(tmp_path):
    graph = b""
    for _ in range(3000):
        graph = field(1, field(4, b"If") + field(5, field(1, b"then_branch") + field(6, graph)))
    (tmp_path / "m.onnx").write_bytes(b"\x08\x08" + field(7, graph) + field(8, b"\x10\x11"))
    done = fix(tmp_path / "m.onnx")
    assert done.returncode == 2 and "100" in done.stderr


@pytest.mark.parametrize("callee", [lambda i: i + 1, lambda i: 0], ids=["doubling", "recursive"])
def test_functions_that_would_not_end_are_refused(tmp_path, callee):
    header = '<domain: "l", opset_import: ["": 17, "l": 1]>'
    functions = [f"{header} F{i} (a) => (c) {{ b = l.F{callee(i)}(a) c = l.F{callee(i)}(b) }}" for i in range(60)]
    text = '<ir_version: 8, opset_import: ["": 17, "l": 1]> g (float[n] x) => (float[n] y) { y = l.F0(x) }'
    done = fix(save(tmp_path / "m.onnx", "\n".join([text, *functions, f"{header} F60 (a) => (b) {{ b = Neg(a) }}"])))
    assert done.returncode == 2 and "function" in done.stderr


@pytest.mark.parametrize("layer", ["Neg({0})", "Concat <axis = 0> ({0}, {0})", "Unsqueeze({0}, zero)"])
def test_a_deep_chain_with_sizes_or_ranks_that_explode(tmp_path, layer):
    body = " ".join(f"v{i + 1} = {layer.format(f'v{i}')}" for i in range(10_000))
    text = f"g (float[n, 4] v0) => (float[] y) {CONSTANTS} {{ {body} {BLOCKER.format('v10000')} }}"
    assert fix(save(tmp_path / "m.onnx", text)).returncode in (0, 1)


def test_a_size_whose_expression_explodes_is_unknown(tmp_path):
    steps = " ".join(f"a{i} = Add(s{i}, t) m{i} = Mul(a{i}, s{i}) s{i + 1} = Mod(m{i}, a{i})" for i in range(300))
    text = f"""g (float[n] x, float[m] z) => (float[?] y)
        {{ s0 = Shape(x) t = Shape(z) {steps} y = ConstantOfShape(s300) }}"""
    assert fix(save(tmp_path / "m.onnx", text)).returncode in (0, 1)


def test_sizes_do_not_wrap(tmp_path):
    """2^32 * 2^32 is not 0, so this Reshape must not be called impossible."""
    text = """g (float[4294967296, 4294967296] x) => (float[?, ?] y) <int64[2] shape = {2, -1}>
        { y = Reshape(x, shape) }"""
    result = report("check", save(tmp_path / "m.onnx", text), preexec_fn=capped)
    assert "impossible-shape" not in {finding["rule"] for finding in result["findings"]}


def test_a_tensor_of_no_type_gets_no_memory_for_the_size_that_it_claims(tmp_path):
    model = parse("g (float[1, 4, 4] x) => (float[] y) { y = Col2Im(x, sizes, sizes) }", 18)
    model.graph.initializer.add(name="sizes", dims=[4, 1 << 31])
    onnx.save(model, tmp_path / "m.onnx")
    assert "out of memory" not in fix(tmp_path / "m.onnx").stderr


def test_a_huge_constant_is_not_folded(tmp_path):
    text = """g (float[1, 1, 8, 8] x) => (float[?, ?, ?, ?] y) <int64[4] size = {60000, 1, 60000, 60000}>
        { flat = ConstantOfShape(size) w = Cos(flat) y = ConvTranspose(x, w) }"""
    done = trtmend("fix", save(tmp_path / "m.onnx", text), "--target", "8.2", "--no-verify", preexec_fn=capped)
    assert done.returncode == 1 and (tmp_path / "m.trt.onnx").stat().st_size < 1000


def test_a_model_that_does_not_fit_in_memory_is_proved_by_region(tmp_path):
    text = f"""g (float[n, 4] x) => (float[n, 2] y) {CONSTANTS} {{
        size = Constant <value_ints = [65536, 65536]> () least = ReduceMin <keepdims = 0> (x)
        huge = Expand(least, size) total = ReduceMax <keepdims = 0> (huge) s = Add(x, total) {BLOCKER.format("s")} }}"""
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nulimit -d 2000000; exec {sys.executable} "$@"')
    python.chmod(0o755)
    proof = report("fix", save(tmp_path / "m.onnx", text), "--target", "8.6", "--python", python)["proof"]
    assert (proof["status"], proof["by_region"]) == ("passed", True) and "memory" in proof["reason"]


@pytest.fixture
def heavy(tmp_path):
    """A model with 64 MB of external weights, and an earlier output."""
    model = parse(
        f"g (float[n, 4] x, int64[n] i) => (float[n, 2] y) {CONSTANTS} {{ r = Gather(w, i) s = Add(x, r) {BLOCKER.format('s')} }}"
    )
    weights = model.graph.initializer.add(name="w", data_type=1, dims=[1 << 22, 4], data_location=1)
    weights.external_data.add(key="location", value="weights")
    (tmp_path / "weights").write_bytes(bytes(64 << 20))
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    (tmp_path / "m.trt.onnx").write_text("earlier")
    return tmp_path / "m.onnx"


def test_a_full_disk_leaves_every_file_as_it_was(heavy, tmp_path):
    def with_no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    done = trtmend("fix", heavy, "--target", "8.6", preexec_fn=with_no_room)
    assert done.returncode == 2 and "cannot write" in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["m.onnx", "m.trt.onnx", "weights"]
    assert (tmp_path / "m.trt.onnx").read_text() == "earlier"


@pytest.mark.parametrize("blow", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_while_the_draft_exists_leaves_no_half_output(heavy, tmp_path, blow):
    stall = tmp_path / "stall"
    stall.write_text("#!/bin/sh\nexec sleep 60")
    stall.chmod(0o755)
    with subprocess.Popen([BUILD / "trtmend", "fix", heavy, "--target", "8.6", "--python", stall]) as running:
        while not list(tmp_path.glob(".trtmend-*/*.data")):
            assert running.poll() is None
        running.send_signal(blow)
    assert running.returncode == -blow
    assert (tmp_path / "m.trt.onnx").read_text() == "earlier" and not (tmp_path / "m.trt.onnx.data").exists()
    assert onnx.load(heavy).graph.initializer[-1].raw_data == bytes(64 << 20)
    assert blow == signal.SIGKILL or not list(tmp_path.glob(".trtmend-*"))
