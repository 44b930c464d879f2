"""`build`, on stand-ins for a builder."""

import shlex

import pytest

from harness import op_types, report, save, trtmend
from stand_ins import builder, chain, failing_on


def test_a_way_round_is_found_and_proved(tmp_path):
    model = chain(tmp_path / "m.onnx", {3: "Softsign", 12: "Softsign"}, length=20)
    result = report("build", model, *failing_on("Softsign"))
    assert (result["status"], result["built"]) == (0, True)
    taken = result["attempts"][-1]
    assert taken["nodes"] == ["n3", "n12"] and taken["proof"]["status"] == "passed"
    assert "Softsign" not in op_types(tmp_path / "m.trt.onnx")
    assert (tmp_path / "m.engine").read_text() == "stand-in\n"


def test_with_no_way_round_it_leaves_a_reproducer_and_no_engine(tmp_path):
    done = trtmend("build", chain(tmp_path / "m.onnx", {3: "Tan"}, length=8), *builder('grep -qa n3 "$0" && exit 1'))
    assert done.returncode == 1 and "Not built" in done.stdout and "tried" in done.stdout
    assert op_types(tmp_path / "m.trt.reduced.onnx") == {"Tan"} and not (tmp_path / "m.engine").exists()


def test_weights_that_a_repair_derived_count_as_the_users(tmp_path):
    text = f"""g (float[n, 20] x) => (float[n, 20] y) <int8[20] codes = {{{", ".join(["123"] * 20)}}}, float scale = {{1}}>
        {{ w = DequantizeLinear(codes, scale) y = Add(x, w) }}"""
    as_floats = r"""LC_ALL=C grep -qaP '(\x00\x00\xf6\x42){20}' "$0" && exit 1"""
    model = save(tmp_path / "m.onnx", text)
    result = report("build", model, "--target", "rtx-1.4", "--allow", "all", *builder(as_floats))
    assert not result["built"] and result["reproducer"]["holds_weights"]


@pytest.mark.parametrize(("release", "flag"), [("8.2.1", "--buildOnly"), ("10.3.0", "--skipInference")])
def test_trtexec_gets_its_releases_flags_and_the_users(tmp_path, release, flag):
    trtexec = tmp_path / "trtexec"
    trtexec.write_text(f"""#!/bin/sh
        echo "$@" >> {tmp_path}/calls; echo '[I] TensorRT version: {release}'
        for word; do case $word in --saveEngine=*) echo > "${{word#*=}}";; esac; done""")
    trtexec.chmod(0o755)
    result = report("build", chain(tmp_path / "m.onnx", {}), "--shapes=v0:2x64", "--", trtexec, "--fp16")
    assert result["built"] and release.startswith(result["target"])
    calls = (tmp_path / "calls").read_text().splitlines()
    assert all("--fp16" in call for call in calls) and flag in calls[-1]
    assert {"--fp16", flag, "--maxShapes=v0:2x64"} <= set(shlex.split(result["command"]))


def test_the_engine_cannot_overwrite_the_model(tmp_path):
    model = chain(tmp_path / "m.onnx", {})
    before = model.read_bytes()
    assert trtmend("build", model, "--engine", model, *builder("true")).returncode == 2
    assert model.read_bytes() == before


def test_a_quantized_model_is_built_with_int8(tmp_path):
    model = save(
        tmp_path / "m.onnx",
        """g (float[2, 4] x) => (float[2, 4] y) <float s = {0.5}, int8 z = {0}>
        { q = QuantizeLinear(x, s, z) y = DequantizeLinear(q, s, z) }""",
    )
    assert "--int8" in report("fix", model, "--target", "8.6")["trtexec"]
    assert "--int8" not in report("fix", model, "--target", "11.0")["trtexec"]
