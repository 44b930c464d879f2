"""The Python package, over the program in the build folder."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import trtmend
from harness import BUILD, ROOT, parse
from stand_ins import chain, failing_on

TEXT = """g (float[n, 6] x) => (float[n, 2] y) <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}>
    { axes = Identity(one) [cut] y = Slice(x, zero, two, axes) }"""


@pytest.fixture(autouse=True)
def program(monkeypatch, tmp_path):
    monkeypatch.setenv("TRTMEND_PROGRAM", str(BUILD / "trtmend"))
    monkeypatch.chdir(tmp_path)


def test_a_path_bytes_and_a_proto_give_the_same(tmp_path):
    model = parse(TEXT)
    (tmp_path / "-odd.onnx").write_bytes(model.SerializeToString())
    results = [trtmend.check(each, target="8.6") for each in (model, model.SerializeToString(), "-odd.onnx")]
    assert results[0] == results[1] == results[2] and results[0].blocked
    (finding,) = results[0].findings
    assert (finding.nodes, finding.fix.status, finding.places[0].op) == (["cut"], "available", "Slice")
    assert "Checked model.onnx for TensorRT 8.6" in repr(results[0])


def test_fix_in_memory_leaves_no_file(tmp_path):
    model = parse(TEXT)
    result = trtmend.fix(model, target="8.6", inputs={"x": np.ones((3, 6), "float32")})
    assert result.proof.shapes == ["x:3x6"] and result.output is None and not list(tmp_path.iterdir())
    assert model == parse(TEXT)
    assert not trtmend.check(result.proto(), target="8.6").blocked
    assert trtmend.verify(
        model, result.content, min_shapes={"x": (1, 6)}, opt_shapes="x:2x6", max_shapes={"x": [9, 6]}
    ).same


def test_survey_and_explain():
    verdicts = {each.release: each.verdict for each in trtmend.survey(parse(TEXT)).releases}
    assert (verdicts["8.6"], verdicts["10.3"]) == ("after-fix", "as-it-is")
    result = trtmend.explain(
        "[E] [TRT] This version of TensorRT does not support dynamic axes.", parse(TEXT), target="8.6"
    )
    assert result.causes[0].node == "cut" and result.causes[0].finding.rule == "input-not-constant"


def test_profile():
    result = trtmend.profile(parse(TEXT), min_shapes={"x": (1, 6)}, opt_shapes="x:2x6", max_shapes="x:4x7")
    assert result.blocked and result.profiles[0]["x"].max == [4, 6]
    assert not trtmend.profile(parse(TEXT), "trtexec --onnx=other.onnx " + " ".join(result.flags)).blocked


def test_reduce_and_build(tmp_path, capsys):
    model = chain(tmp_path / "m.onnx", {1: "Softsign"}, length=3)
    stand_in = failing_on("Softsign")[1:]
    assert [each.op for each in trtmend.reduce(model, builder=stand_in).reproducer.nodes] == ["Softsign"]
    assert "build 1: 3 nodes" in capsys.readouterr().err
    result = trtmend.build(model, builder=stand_in, verify=False)
    assert result.built and result.attempts[-1].taken


@pytest.mark.parametrize(
    ("model", "options", "exception", "words"),
    [
        ("missing.onnx", {}, FileNotFoundError, "missing.onnx"),
        (b"", {}, trtmend.Error, "empty"),
        (7, {}, TypeError, "not int"),
        (parse(TEXT), {"target": "8.66"}, trtmend.Error, "8.6"),
        (parse(TEXT), {"target": 10.10}, TypeError, "as text"),
        (parse(TEXT), {"minshapes": "x:1x6"}, TypeError, "minshapes"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_exceptions(model, options, exception, words):
    with pytest.raises(exception, match=words):
        trtmend.check(model, **options)


def test_an_interrupt_reaches_the_caller_and_leaves_nothing(tmp_path, monkeypatch):
    chain(tmp_path / "m.onnx", {})
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    code = "import trtmend; trtmend.reduce('m.onnx', builder=['sh', '-c', 'touch started; sleep 60', '{}'])"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as running:
        while not (tmp_path / "started").exists():
            assert running.poll() is None
            time.sleep(0.01)
        running.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in running.communicate()[1]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["m.onnx", "started"]
