"""Whatever is not a usable model gets one clear message and status 2."""

import pickle
import zipfile

import numpy as np
import onnx
import pytest

from harness import parse, save, trtmend

RELU = "g (float[n] x) => (float[n] z) { z = Relu(x) }"


def assert_refused(done, words):
    assert done.returncode == 2
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1 and words in done.stderr, done.stderr


def with_external_data(folder, location="weights.bin"):
    model = parse("g (float[n, 4] x) => (float[n, 4] z) { z = Add(x, w) }")
    weights = onnx.numpy_helper.from_array(np.ones(4, np.float32), "w")
    (folder / location).write_bytes(weights.raw_data)
    onnx.external_data_helper.set_external_data(weights, location)
    weights.ClearField("raw_data")
    model.graph.initializer.append(weights)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


@pytest.mark.parametrize("command", ["check", "fix"])
@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (parse(RELU).SerializeToString()[:30], "cut off"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
        (pickle.dumps({"weight": [1.0]}, protocol=2), "PyTorch checkpoint"),
        (b"ftrt\x00\x00\x00\x00" + bytes(64), "TensorRT engine"),
        (b"hello, world\n", "not an ONNX model"),
        (parse("g (float[1] x) => (float[1] z) { y = Add(x, z) z = Relu(y) }").SerializeToString(), "cycle"),
        (parse("g (float[1] x) => (float[1] z) { z = Add(x, y) }").SerializeToString(), "`y` is used"),
    ],
)
def test_bad_file(tmp_path, command, contents, words):
    path = tmp_path / "model.onnx"
    if contents is not None:
        path.write_bytes(contents)
    assert_refused(trtmend(command, path), words)
    assert {file.name for file in tmp_path.iterdir()} <= {"model.onnx"}


@pytest.mark.parametrize(
    "node",
    [
        "z = QLinearMatMul(u, s, , u, s, , s, )",
        "z = com.microsoft.QLinearAdd(u, s, , u)",
        "z = com.microsoft.QEmbedLayerNormalization(i, , u, u, , u, u)",
        "z = BitwiseAnd(x, x)",
        "z = GridSample(x, s)",
        "z = Pad(x, some, s, most)",
        "none = Constant <value = int64[0] {}> () z = Loop(none) <body = b (int64 k, bool go) => (bool on, float[] row) "
        "{ on = Identity(go) one = Constant <value_ints = [1]> () start = Reshape(k, one) end = Add(start, one) "
        "row = Slice(x, start, end, one) }>",
        "k = Constant <value_ints = [1]> () z, places = TopK <axis = -9223372036854775808> (x, k)",
        "size = Constant <value_int = 9223372036854775807> () z = HannWindow(size)",
        "depth = Constant <value_int = -1> () pair = Shape(x) at = Constant <value_ints = [0]> () "
        "hot = OneHot(at, depth, pair) repeats = Squeeze(hot, at) z = Tile(x, repeats)",
        "z = Scan <num_scan_inputs = -9223372036854775807, body = b (float[2] a) => (float[2] c) { c = Neg(a) }> (x)",
    ],
)
def test_a_node_that_makes_no_sense_gets_an_answer(tmp_path, node):
    """Each was found by the fuzzer."""
    inputs = "float[2, 2] x, uint8[2, 2] u, int32[2, 2] i, float s, int64[n] some, int64[9223372036854775807] most"
    text = f"g ({inputs}) => (float[] z) {{ {node} }}"
    assert trtmend("check", save(tmp_path / "m.onnx", text, 18), "--target", "all").returncode in (0, 1, 2)


def test_every_cut_of_a_model_is_refused(tmp_path):
    whole = parse(RELU).SerializeToString()
    for size in range(len(whole)):
        (tmp_path / "cut.onnx").write_bytes(whole[:size])
        assert_refused(trtmend("check", tmp_path / "cut.onnx"), "cannot read")


def test_zipped_checkpoint(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.pt", "w") as archive:
        archive.writestr("model/data.pkl", "")
    assert_refused(trtmend("check", tmp_path / "model.pt"), "PyTorch checkpoint")


def test_missing_or_short_external_data(tmp_path):
    model = with_external_data(tmp_path)
    (tmp_path / "weights.bin").write_bytes(b"1234")
    assert_refused(trtmend("check", model), "cut off")
    (tmp_path / "weights.bin").unlink()
    assert_refused(trtmend("check", model), "`weights.bin` is missing")


def test_external_data_stays_in_the_folder(tmp_path):
    (tmp_path / "inner").mkdir()
    assert_refused(trtmend("check", with_external_data(tmp_path / "inner", "../weights.bin")), "outside")
    model = with_external_data(tmp_path / "inner")
    (tmp_path / "inner/weights.bin").unlink()
    (tmp_path / "inner/weights.bin").symlink_to(tmp_path / "weights.bin")
    assert_refused(trtmend("check", model), "outside")


def test_output_never_overwrites_the_input(tmp_path):
    model = with_external_data(tmp_path, "out.onnx.data")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert_refused(trtmend("fix", model, "-o", model), "would overwrite")
    assert_refused(trtmend("fix", model, "-o", tmp_path / "out.onnx"), "would overwrite")
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--target", "8.7"], "unknown target `8.7`"),
        (["--allow", "anything"], "--allow takes"),
        (["--optShapes=x:many"], "`many` where a size of `x` should be"),
        (["--ignore", "unsuported-op"], "unsupported-op"),
    ],
)
def test_bad_flag(tmp_path, arguments, words):
    assert_refused(trtmend("fix", save(tmp_path / "model.onnx", RELU), *arguments), words)
