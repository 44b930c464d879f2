"""Padding changes no result, whatever op meets it. Each model selects rows by data, and is mended for a release that
has no such sizes."""

import re

import numpy as np
import onnxruntime
import pytest

from harness import op_types, report, save, trtmend

# `d` is [n, 4], `e` is [m, 4], `v` is [n], `t` is [1, 4, n]; `n` and `m` have the shape [1].
SELECTION = """
    column = Gather <axis = 1> (x, @0) mask = Greater(column, @f0.0) hits = NonZero(mask) rows = Squeeze(hits, @[0])
    d = Gather(x, rows) v = Gather(column, rows) n = Shape(rows) count = Squeeze(n, @[0])
    second = Gather <axis = 1> (x, @1) others = Greater(second, @f0.2) e = Compress <axis = 0> (x, others)
    shape = Shape(e) m = Gather(shape, @[0])
    across = Transpose(d) t = Unsqueeze(across, @[0])
"""
KERNEL = "w = Reshape(@f[1, -2, 3, 4, 0.5, 6, -7, 8, 9, 1, 2, -3], @[1, 4, 3]) "
LOOP = """{outputs} = Loop({limit}, yes, {start}) <body = body (int64 i, bool on, {carried}) => (bool next_on, {results})
    {{ {body} }}>"""


def loop(limit, start, carried, results, body, outputs="y"):
    body += "" if "next_on" in body else " next_on = Identity(on)"
    return "yes = Equal(@1, @1) " + LOOP.format(**locals())


CASES = {
    "reductions": "a = ReduceSum(d, @[0]) b = ReduceMean <axes = [0]> (d) c = ReduceProd <axes = [0]> (d) "
    "f = ReduceMin <axes = [0]> (d) g = ReduceLogSumExp <axes = [0]> (d) y = Concat <axis = 0> (a, b, c, f, g)",
    "softmax": "a = Softmax <axis = 0> (d) y = LogSoftmax(a)",
    "sum from the back": "y = CumSum <reverse = 1> (d, @0)",
    "arg": "l = Concat <axis = 0> (@f[-0.5], v) u = Unsqueeze(l, @[0]) a = ArgMin <axis = 1> (u) y = Cast <to = 1> (a)",
    "top k": "k = Min(n, @[3]) a, i = TopK <axis = 0> (d, k) b = GatherElements(d, i) y = Add(a, b)",
    "least k": "k = Min(n, @[20]) y, i = TopK <largest = 0> (v, k)",
    "concat": "y = Concat <axis = 0> (d, x, e, d)",
    "concat beside": "y = Concat <axis = 1> (d, d)",
    "two sizes": "y = MatMul(e, across)",
    "contraction": "y = MatMul(across, d)",
    "gemm": "y = Gemm <transA = 1> (d, d)",
    "einsum": 'y = Einsum <equation = "ij,ik->jk"> (d, d)',
    "flatten with gaps": "y = Reshape(across, @[-1])",
    "reshape with gaps": "p = MatMul(e, across) s = Concat <axis = 0> (n, m) y = Reshape <allowzero = 1> (p, s)",
    "regroup": "y = Reshape(d, @[2, -1])",
    "broadcast of one": "a = Slice(e, @[0], @[1], @[0]) y = Add(d, a)",
    "broadcast of a dynamic one": "s = Shape(x) r = Gather(s, @[0]) k = Div(r, r) a = Slice(x, @[0], k, @[0]) "
    "y = Mul(a, d)",
    "slices": "a = Slice(d, @[1], @[-1], @[0]) b = Slice(d, @[-2], @[99], @[0]) "
    "c = Slice(d, @[-1], @[-99], @[0], @[-2]) f = Slice(x, m, n, @[0]) y = Concat <axis = 0> (a, b, c, f)",
    "last row": "y = Gather(d, @[-1])",
    "split": "j = Concat <axis = 0> (d, e) s = Concat <axis = 0> (n, m) a, y = Split(j, s)",
    "pad": 'a = Pad(d, @[1, 0, 2, 1], @f7.0) y = Pad <mode = "reflect"> (a, @[1, 0, 2, 0])',
    "tile": "r = Concat <axis = 0> (m, @[2]) y = Tile(d, r)",
    "expand": "s = Concat <axis = 0> (m, @[1, 1]) y = Expand(d, s)",
    "range": "f = Cast <to = 1> (count) a = Range(@f0.0, f, @f1.0) b = Range(@f0.5, f, @f0.75) "
    "y = Concat <axis = 0> (a, b)",
    "division": "a = Add(rows, @1) b = Div(@100, a) y = Cast <to = 1> (b)",
    "scatter rows": "i = Transpose(hits) u = Exp(d) y = ScatterND(x, i, u)",
    "scatter elements": "u = Neg(v) y = ScatterElements(column, rows, u)",
    "select again": "p = Greater(d, @f0.3) h = NonZero(p) i = Transpose(h) y = GatherND(d, i)",
    "unique": "a = Mul(v, @f4.0) r = Floor(a) u, i, j, c = Unique(r) k = Concat <axis = 0> (i, j, c) "
    "f = Cast <to = 1> (k) y = Concat <axis = 0> (u, f)",
    "convolutions": KERNEL + "c = Conv <pads = [1, 1]> (t, w) y = ConvTranspose <strides = [2]> (c, w)",
    "instance norm": "y = InstanceNormalization(t, @f[1, 2, 3, 4], @f[0, 1, 0, 1])",
    "noise": "r = RandomNormalLike(d) y = Add(d, r)",
    "pools": "p = MaxPool <kernel_shape = [3], pads = [1, 1], strides = [2]> (t) y = GlobalAveragePool(p)",
    "recurrence": "u = Unsqueeze(d, @[1]) w = Expand(@f0.3, @[2, 3, 4]) r = Expand(@f0.2, @[2, 3, 1]) "
    'a, h = GRU <hidden_size = 1, direction = "bidirectional"> (u, w, r) y = Add(a, h)',
    "resize a padded axis": 'y = Resize <mode = "linear"> (t, , @f[1, 1, 2])',
    "resize to a count": "u = Unsqueeze(x, @[0, 1]) k = Add(n, @[1]) s = Concat <axis = 0> (@[1, 1], k, @[4]) "
    'y = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"> (u, , , s)',
    "suppression": "b = Unsqueeze(d, @[0]) s = NonMaxSuppression(b, t, @[3], @f[0.1], @f[0.0]) y = Cast <to = 1> (s)",
    "either branch": "c = Greater(count, @3) y = If(c) <then_branch = a () => (float[?, 4] p) "
    "{ p = Gather(d, @[3, 0]) }, else_branch = b () => (float[?, 4] q) { q = Exp(e) }>",
    "scan over the rows": loop(
        "count", "@f[0, 0, 0, 0]", "float[4] sum", "float[4] next, float[4] row",
        "r = Gather(d, i) next = Add(sum, r) row = Exp(next)", "total, stack",
    ) + " y = Add(stack, total)",
    "pieces of their own lengths": "empty = SequenceEmpty() " + loop(
        "@4", "empty", "seq(float) list", "seq(float) longer",
        "c = Gather <axis = 1> (d, i) p = Greater(c, @f0.1) piece = Compress <axis = 0> (d, p) "
        "longer = SequenceInsert(list, piece)", "pieces",
    ) + " y = ConcatFromSequence <axis = 0> (pieces)",
    "a list that shrinks": loop(
        "@3", "v", "float[?] left", "float[?] fewer",
        "f = Cast <to = 1> (i) bar = Mul(f, @f0.2) p = Greater(left, bar) fewer = Compress(left, p)",
    ),
    "a loop that ends early": loop(
        "count", "@f0.0", "float sum", "float next, float seen",
        "r = Gather(v, i) next = Add(sum, r) seen = Identity(next) next_on = Less(next, @f1.0)", "total, y",
    ),
}  # fmt: skip


def model(folder, signature, body):
    """`@1`, `@[1, 2]` and `@f0.5` stand for constants."""
    constants = {}
    body = re.sub(r"@f?(\[[^]]*]|-?[\d.]+)", lambda m: constants.setdefault(m[0], f"const{len(constants)}"), body)
    declared = []
    for text, name in constants.items():
        kind, values = "float" if "f" in text else "int64", text.lstrip("@f")
        shape = f"[{values.count(',') + 1}]" if "[" in values else ""
        declared.append(f"{kind}{shape} {name} = {{{values.strip('[]')}}}")
    return save(folder / "model.onnx", f"g {signature} <{', '.join(declared)}> {{ {body} }}", 14)


def run(path, **inputs):
    session = onnxruntime.InferenceSession(path)
    return dict(zip((output.name for output in session.get_outputs()), session.run(None, inputs), strict=True))


@pytest.mark.parametrize("rows", ["12", "rows"])
@pytest.mark.parametrize("name", CASES)
def test_padding_changes_nothing(name, rows, tmp_path):
    path = model(tmp_path, f"(float[{rows}, 4] x) => (float[] y)", SELECTION + CASES[name])
    shapes = ["--minShapes=x:5x4", "--optShapes=x:12x4", "--maxShapes=x:30x4"] * (rows == "rows")
    result = report("fix", path, "-o", tmp_path / "out.onnx", "--target", "8.4", "--allow", "interface", *shapes)
    assert result["status"] == 0, result
    assert result["proof"]["status"] == "passed" and not result["proof"]["by_region"]


def test_a_padded_output_needs_consent_and_says_what_to_do(tmp_path):
    path = model(tmp_path, "(float[6, 4] x) => (float[?, 4] y)", SELECTION + "y = Identity(d)")
    output = tmp_path / "out.onnx"
    refused = trtmend("fix", path, "-o", output, "--target", "8.2")
    assert refused.returncode == 1 and "--allow interface" in refused.stdout
    assert "`y[:y_count]`" in trtmend("fix", path, "-o", output, "--target", "8.2", "--allow", "interface").stdout
    x = np.outer([-1, 2, -3, 4, -5, -6], np.ones(4)).astype(np.float32)
    outputs = run(output, x=x)
    assert outputs["y_count"] == [2] and outputs["y"][:, 0].tolist() == [2, 4, 0, 0, 0, 0]


def test_data_past_a_bound_is_reported(tmp_path):
    body = "total = ReduceSum <keepdims = 0> (lengths) frames = Range(@0, total, @1) y = Cast <to = 1> (frames)"
    path = model(tmp_path, "(int64[tokens] lengths) => (float[?] y)", body)
    output = tmp_path / "out.onnx"
    arguments = ["fix", path, "-o", output, "--target", "8.4", "--allow", "interface"]
    assert trtmend(*arguments).returncode == 1
    assert "at most 4096" in trtmend(*arguments, "--allow", "bound").stdout
    assert report(*arguments, "--bound", "20")["proof"]["status"] == "passed"
    assert not run(output, lengths=np.array([15, 5]))["bound_exceeded"]
    assert run(output, lengths=np.array([15, 6]))["bound_exceeded"]


@pytest.mark.parametrize("bound", ["0", "ten", "nowhere=5", "5.5"])
def test_a_bad_bound_is_refused(bound, tmp_path):
    path = model(tmp_path, "(float[4] x) => (float[4] y)", "y = Add(x, @f1.0)")
    done = trtmend("check", path, "--bound", bound)
    assert done.returncode == 2 and "--bound" in done.stderr


def test_selecting_and_scattering_back_needs_no_size(tmp_path):
    path = model(tmp_path, "(float[12, 4] x) => (float[12, 4] y)", SELECTION + CASES["scatter rows"])
    assert report("fix", path, "-o", tmp_path / "out.onnx", "--target", "rtx-1.4")["status"] == 0
    assert "NonZero" not in op_types(tmp_path / "out.onnx")
    assert report("check", tmp_path / "out.onnx", "--target", "8.4")["status"] == 0
