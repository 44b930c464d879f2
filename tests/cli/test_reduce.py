"""`reduce`, on stand-ins for a builder."""

import os
import select
import signal
import subprocess
import time

import onnx
import pytest

from harness import BUILD, ENVIRONMENT, op_types, report, save, trtmend
from stand_ins import builder, chain, failing_on, has_op

SHAPES = ["--minShapes=v0:2x64", "--optShapes=v0:8x64", "--maxShapes=v0:32x64"]


def guilty(result):
    return [node["node"] for node in result["reproducer"]["nodes"]]


@pytest.mark.parametrize("jobs", [1, 3])
def test_one_node_is_found_and_stays_dynamic(tmp_path, jobs):
    result = report("reduce", chain(tmp_path / "m.onnx", {37: "Erf"}), "--jobs", jobs, *SHAPES, *failing_on("Erf"))
    assert (result["status"], guilty(result), result["finished"]) == (0, ["n37"], True)
    reduced = onnx.load(tmp_path / "m.reduced.onnx")
    onnx.checker.check_model(reduced, full_check=True)
    assert reduced.graph.input[0].type.tensor_type.shape.dim[0].dim_param
    assert "made_up" in (tmp_path / "m.reduced.onnx.log").read_text()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["m.onnx", "m.reduced.onnx", "m.reduced.onnx.log"]


def test_two_nodes_far_apart_are_both_kept(tmp_path):
    result = report("reduce", chain(tmp_path / "m.onnx", {7: "Erf", 50: "Tanh"}), *failing_on("Erf", "Tanh"))
    assert guilty(result) == ["n7", "n50"]


def test_it_does_not_drift_to_another_failure(tmp_path):
    script = f"""{has_op("Erf")} && {{ echo '[E] Error[2]: Internal Error (Assertion first failed.)'; exit 1; }}
                 {has_op("Tanh")} && {{ echo '[E] Error[2]: Internal Error (Assertion second failed.)'; exit 1; }}"""
    model = chain(tmp_path / "m.onnx", {7: "Tanh", 50: "Erf"})
    assert guilty(report("reduce", model, *builder(script))) == ["n50"]
    assert guilty(report("reduce", model, "--match", "first|second", *builder(script))) in (["n7"], ["n50"])


def test_a_name_that_is_not_utf8_is_left_out_of_the_failure_in_silence(tmp_path):
    complaint = r"printf '[E] Error Code 4: Miscellaneous (IShuffleLayer caf\351: reshape changes volume)\n'; exit 1"
    done = trtmend("reduce", chain(tmp_path / "m.onnx", {1: "Erf"}, length=2), *failing_on("Erf", otherwise=complaint))
    assert done.returncode == 0 and "UTF-8" not in done.stderr


def test_it_enters_bodies(tmp_path):
    model = save(
        tmp_path / "m.onnx",
        """g (float[n] x, bool c) => (float[n] y) {
        a = Relu(x)
        y = If(c) <then_branch = t () => (float[n] r) { b = Neg(a) [deep] d = Erf(b) r = Abs(d) },
                   else_branch = e () => (float[n] s) { s = Neg(a) }> }""",
    )
    assert guilty(report("reduce", model, *failing_on("Erf"))) == ["deep"]
    assert op_types(tmp_path / "m.reduced.onnx") == {"Erf"}


def test_the_users_weights_are_replaced(tmp_path):
    result = report("reduce", chain(tmp_path / "m.onnx", {}), *failing_on("Add"))
    assert not result["reproducer"]["holds_weights"]
    (weights,) = onnx.load(tmp_path / "m.reduced.onnx").graph.initializer
    assert weights.dims[0] < 64 and onnx.numpy_helper.to_array(weights).min() > 0


def test_weights_in_an_attribute_are_owned_up_to(tmp_path):
    numbers = ", ".join(f"0.{i}" for i in range(1, 21))
    text = f"""g (float[n, 20] x) => (float[n, 1] y)
        {{ a = Neg(x) y = ai.onnx.ml.LinearRegressor <coefficients = [{numbers}]> (a) }}"""
    result = report("reduce", save(tmp_path / "m.onnx", text), *failing_on("LinearRegressor"))
    assert result["reproducer"]["holds_weights"]


def test_training_state_and_unused_functions_stay_out_of_the_result(tmp_path):
    model = onnx.load(chain(tmp_path / "m.onnx", {1: "Erf"}, length=4))
    model.training_info.add().initialization.initializer.add(name="secret")
    model.functions.add(name="secret", domain="local")
    onnx.save(model, tmp_path / "m.onnx")
    assert guilty(report("reduce", tmp_path / "m.onnx", *failing_on("Erf"))) == ["n1"]
    assert b"secret" not in (tmp_path / "m.reduced.onnx").read_bytes()


@pytest.mark.parametrize(("ending", "words"), [("kill -SEGV $$", "signal 11"), ("sleep 30", "time limit")])
def test_a_crash_and_a_hang_are_failures(tmp_path, ending, words):
    model = chain(tmp_path / "m.onnx", {1: "Erf"}, length=2)
    result = report("reduce", model, "--timeout", 1, "--jobs", 7, *failing_on("Erf", otherwise=ending))
    assert guilty(result) == ["n1"] and words in result["reproducer"]["error"]


def test_it_resumes_where_the_budget_ended(tmp_path):
    model = chain(tmp_path / "m.onnx", {5: "Erf"})
    first = report("reduce", model, "--budget", 3, *SHAPES, *failing_on("Erf"))
    assert not first["finished"] and 1 < len(guilty(first)) < 60
    second = report("reduce", model, *SHAPES, *failing_on("Erf"))
    assert second["resumed"] and guilty(second) == ["n5"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("true", "the model builds"),
        ("echo '[E] broken'; exit 1", "even on a model of one Neg"),
        ("echo >> COUNT; [ $(($(wc -l < COUNT) % 3)) = 0 ] || { echo '[E] broken'; exit 1; }", "fails at random"),
    ],
)
def test_no_false_culprit(tmp_path, script, words):
    done = trtmend("reduce", chain(tmp_path / "m.onnx", {}), *builder(script), cwd=tmp_path)
    assert done.returncode == 2 and words in done.stderr and not done.stdout
    assert not list(tmp_path.glob("m.reduced*"))


def test_an_interrupt_ends_the_builder_and_its_children(tmp_path):
    script = f"sleep 60 & echo $! > {tmp_path}/draft; mv {tmp_path}/draft {tmp_path}/id; wait"
    command = [BUILD / "trtmend", "reduce", chain(tmp_path / "m.onnx", {}), *builder(script)]
    with subprocess.Popen(command, env={**ENVIRONMENT, "TMPDIR": str(tmp_path)}) as running:
        while not (tmp_path / "id").exists():
            assert running.poll() is None
            time.sleep(0.01)
        sleeper = os.pidfd_open(int((tmp_path / "id").read_text()))
        running.send_signal(signal.SIGINT)
    assert running.returncode == -signal.SIGINT
    assert select.select([sleeper], [], [], 20)[0]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["id", "m.onnx"]
