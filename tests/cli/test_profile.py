"""`profile`, and the same logic in `check` and `fix`."""

import ast
import shlex

import onnx
import pytest

from harness import report, save, trtmend

PAIR = "g (float[b, 3, h] image, float[b, 1, 1] gain) => (float[b, 3, h] z) { z = Mul(image, gain) }"
TILES = """g (float[1, 1, h] x) => (float[1, 2, h] z) <float[1, 1, 8] k = {1, 1, 1, 1, 1, 1, 1, 1}> {
    small = Conv<strides = [8]>(x, k)
    large = ConvTranspose<strides = [8]>(small, k)
    z = Concat<axis = 1>(large, x)
}"""
CACHE = """g (float[1, now] x, float[1, past] cache, float[1, total] mask) => (float[1, total] z) {
    all = Concat<axis = 1>(cache, x)
    z = Mul(all, mask)
}"""
SIZED = "g (float[1] x, int64[2] size) => (float[?, ?] z) { z = Expand(x, size) }"
OUTER = "g (float[n, 4] x) => (float[n, n] z) { t = Transpose(x) z = MatMul(x, t) }"
GOOD = ["image:1x3x8,gain:1x1x1", "image:2x3x16,gain:2x1x1", "image:4x3x32,gain:4x1x1"]


def flags(*texts):
    return [f"--{point}Shapes={text}" for point, text in zip(("min", "opt", "max"), texts, strict=True) if text]


def each(change):
    return flags(*map(change, GOOD))


def faults(result):
    return [(finding["severity"], finding["rule"]) for finding in result["findings"]]


@pytest.fixture
def profile(tmp_path):
    return lambda text, *arguments: report("profile", save(tmp_path / "model.onnx", text), *arguments)


def test_a_good_profile_is_kept(profile):
    result = profile(PAIR, *flags(*GOOD))
    assert (result["status"], result["findings"], result["origin"], result["flags"]) == (0, [], "given", flags(*GOOD))


@pytest.mark.parametrize(
    ("arguments", "rule", "words"),
    [
        (each(lambda text: text.replace("image", "imgae")), "profile-unknown-input", "did you mean `image`?"),
        (each(lambda text: text.replace("x3x", "x4x")), "profile-misfit", "fixed at 3"),
        (each(lambda text: text.replace("x3x", "x")), "profile-misfit", "has rank 3, not 2"),
        (flags(*reversed(GOOD)), "profile-misfit", "min <= opt <= max"),
        (flags("image:-1x3x8,gain:1x1x1", *GOOD[1:]), "profile-misfit", "cannot have the size -1"),
        (flags(GOOD[0], "image:2x3x16,gain:3x1x1", GOOD[2]), "profile-named-dimension", "named `b` disagree"),
        (["--optShapes=image:2x3x16"], "profile-omitted-input", "`gain` was left out, which pins `b` to 1"),
        (flags("image:1x3x8", *GOOD[1:]), "profile-syntax", "`gain` has no min shape"),
        (each(lambda text: text.replace("x3x", "X3X")), "profile-syntax", "small `x`"),
        (each(lambda text: text.replace(",", ", ")), "profile-syntax", "space after a comma"),
    ],
)
def test_a_fault_is_named_and_mended(profile, arguments, rule, words):
    result = profile(PAIR, *arguments)
    finding = result["findings"][0]
    assert (result["status"], finding["rule"]) == (1, rule) and words in finding["title"] + finding["cause"]
    assert profile(PAIR, *result["flags"])["findings"] == []


@pytest.mark.parametrize(
    ("arguments", "refuses", "takes"),
    [
        (flags(GOOD[0], "", GOOD[2]), "8.4", "8.5"),
        (["--optShapes=image:1x3x8,g*n:1x1x1"], "8.6", "9.0"),
        (["--optShapes=image:2x3x8"], "8.2", "8.0"),
        (flags(GOOD[0], "image:2x3x16,gain:1x1x1", GOOD[2]), "8.5", "8.4"),
        (["--profile=0", *flags(*GOOD), "--profile=1", "--optShapes=" + GOOD[2]], "8.6", "9.0"),
        ([*flags(*GOOD), "--workspace=1024"], "10.0", "9.3"),
        ([*flags(*GOOD), "--fp16"], "11.0", "10.16"),
    ],
)
def test_each_release_has_its_own_grammar(profile, arguments, refuses, takes):
    assert [profile(PAIR, *arguments, "-t", release)["status"] for release in (refuses, takes)] == [1, 0]


def test_an_omitted_input_that_lets_the_build_pass_is_a_risk(profile):
    result = profile(PAIR, *each(lambda text: text.split(",")[0]))
    assert (result["status"], faults(result)) == (0, [("risk", "profile-omitted-input")])
    assert "only batch 1 could ever run" in result["findings"][0]["title"] and result["flags"] == flags(*GOOD)


OPTIONS = {f"trt_profile_{point}_shapes": text for point, text in zip(("min", "opt", "max"), GOOD, strict=True)}
LINES = {
    "one argument": [f"trtexec --onnx=other.onnx {' '.join(flags(*GOOD))} --verbose > log.txt 2>&1"],
    "many arguments": ["/usr/src/tensorrt/bin/trtexec", "--verbose", *flags(*GOOD), "--shapes=" + GOOD[1]],
    "after two dashes": ["--", "trtexec", *flags(*GOOD)],
    "from a log": [f"&&&& FAILED TensorRT.trtexec [TensorRT v8601] # trtexec {' '.join(flags(*GOOD))}"],
    "continued lines": ["trtexec \\\r\n  " + " \\\r\n  ".join(flags(*GOOD)) + "\r\n"],
    "from a blog": ["trtexec " + " ".join(flags(*(f"\u201c{text}\u201d" for text in GOOD))).replace("--", "\u2013")],
    "quoted names": each(lambda text: text.replace("image", "'image'")),
    "no equals sign": [word for flag in flags(*GOOD) for word in flag.lower().split("=")],
    "provider options": [str(OPTIONS)],
    "perf test": [" ".join(f"{key}|{value}" for key, value in OPTIONS.items())],
}


@pytest.mark.parametrize("line", LINES)
def test_a_line_as_people_paste_it(profile, line):
    result = profile(PAIR, *LINES[line])
    assert (result["findings"], result["flags"]) == ([], flags(*GOOD))


def test_the_line_names_the_model_and_is_put_right(tmp_path):
    save(tmp_path / "model.onnx", PAIR)
    line = "trtexec --onnx=model.onnx --saveEngine=a.plan --workspace=64 --explicitBatch --shapes=image:2x3x8"
    done = trtmend("profile", "-", "-t", "10.3", input=line, cwd=tmp_path)
    shapes = " ".join(flags(*["image:2x3x8,gain:2x1x1"] * 3))
    assert done.stdout.endswith(f"trtexec --onnx=model.onnx --saveEngine=a.plan --memPoolSize=workspace:64 {shapes}\n")


def test_every_style_says_the_same(profile):
    result = profile(PAIR, *flags(*GOOD))
    styles = result["styles"]
    assert ast.literal_eval(styles["onnxruntime"]) == OPTIONS
    assert 'profile.set_shape("gain", min=[1, 1, 1], opt=[2, 1, 1], max=[4, 1, 1])' in styles["python"]
    for style in ("trtexec", "polygraphy", "onnxruntime"):
        assert profile(PAIR, styles[style])["profiles"] == result["profiles"]


def test_an_odd_name_stays_text(tmp_path):
    model = onnx.load(save(tmp_path / "model.onnx", "g (float[n] x) => (float[n] z) { z = Relu(x) }"))
    model.graph.input[0].name = model.graph.node[0].input[0] = name = '$(a) "b":0'
    onnx.save(model, tmp_path / "model.onnx")
    styles = report("profile", tmp_path / "model.onnx")["styles"]
    assert shlex.split(styles["trtexec"])[-1].startswith(f"--maxShapes={name}:") and styles["onnxruntime"] is None
    assert ast.parse(styles["python"]).body[1].value.args[0].value == name


def test_the_graphs_constraints(profile):
    result = profile(TILES, *flags("x:1x1x4", "x:1x1x30", "x:1x1x64"))
    assert [each["text"] for each in result["constraints"]] == ["`h` is a multiple of 8"]
    assert faults(result) == [("error", "profile-constraint"), ("risk", "profile-constraint")]
    assert result["flags"] == flags("x:1x1x8", "x:1x1x32", "x:1x1x64")
    assert result["gap"]["sizes"] == "`h` is 9"


def test_a_mask_is_as_long_as_past_plus_current(profile):
    result = profile(CACHE, *flags("x:1x2,cache:1x0", "x:1x8,cache:1x100", "x:1x16,cache:1x9000"))
    assert "`now + past` equals `total`" in result["constraints"][0]["text"]
    mask = result["profiles"][0]["mask"]
    assert [mask[point][1] for point in ("min", "opt", "max")] == [2, 108, 9016]


def test_sizes_whose_sum_is_too_large_give_way_together(profile):
    text = """g (float[now] x, float[past] cache, float[64] table) => (float[?] z) <int64[1] zero = {0}> {
        all = Concat<axis = 0>(cache, x)
        length = Shape(all)
        positions = Slice(table, zero, length)
        z = Add(all, positions)
    }"""
    result = profile(text, *flags("x:1,cache:1", "x:8,cache:8", "x:64,cache:64"))
    assert [each["text"] for each in result["constraints"]] == ["`now + past` is at most 64"]
    assert result["unsolved"] == [] and sum(each["max"][0] for each in result["profiles"][0].values()) == 64


def test_a_shape_tensor_needs_values(profile):
    assert faults(profile(SIZED, "--optShapes=size:2")) == [("error", "profile-shape-input")]
    assert faults(profile(SIZED, "trtexec")) == [("risk", "profile-shape-input")]
    result = profile(SIZED, "--optShapes=size:480x640")
    assert result["findings"] == [] and "set_shape_input" in result["styles"]["python"]


def test_volume(profile):
    arguments = flags("x:1x4", "x:8x4", "x:50000x4")
    result = profile(OUTER, *arguments, "-t", "8.6")
    assert faults(result) == [("error", "profile-volume")] and result["unsolved"] == []
    assert profile(OUTER, *arguments, "-t", "11.0")["findings"] == []


def test_a_static_model_takes_no_shapes(profile):
    result = profile("g (float[1, 4] x) => (float[1, 4] z) { z = Relu(x) }", "--optShapes=x:1x4")
    assert (result["status"], result["flags"]) == (1, [])


@pytest.mark.parametrize(("word", "words"), [("--targt=8.6", "did you mean --target"), ("fast", "holds no shapes")])
def test_a_slip_is_not_taken_for_trtexecs(word, words, tmp_path):
    done = trtmend("profile", save(tmp_path / "model.onnx", PAIR), word)
    assert done.returncode == 2 and words in done.stderr


def test_check_and_fix_report_the_profiles_faults(tmp_path):
    model = save(tmp_path / "model.onnx", PAIR)
    assert report("check", model)["findings"] == []
    partial = ["--optShapes=image:2x3x16", "-t", "8.6"]
    assert faults(report("check", model, *partial)) == [("error", "profile-omitted-input")]
    assert report("check", model, *partial, "--ignore", "profile-omitted-input")["status"] == 0
    done = trtmend("fix", "model.onnx", *partial, cwd=tmp_path)
    line = ["trtexec", "--onnx=model.trt.onnx", "--saveEngine=model.trt.engine", *flags(*[GOOD[1]] * 3)]
    assert done.returncode == 1 and done.stdout.splitlines()[-1].split() == line
