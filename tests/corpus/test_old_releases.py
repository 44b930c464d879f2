"""What `fix` writes for the releases that people are stuck on, over the whole corpus. No TensorRT of theirs runs here."""

import csv
import filecmp
import functools

import onnx
import pytest

from corpus_models import SHARED, CorpusModel, all_models, session
from harness import op_types, report


@functools.cache
def ops_of(release):
    with (SHARED / "tensorrt" / "op-support.csv").open() as table:
        return {row["op"] for row in csv.DictReader(table) if row[release] == "1"}


@pytest.mark.parametrize("model", all_models(), ids=str)
@pytest.mark.parametrize("release", ["8.2", "8.6", "10.3"])
def test_fix_is_legal_and_final(release, model, tmp_path):
    flags = ["--target", release, *model.flags]

    def fix(source, name):
        return report("fix", source, "-o", tmp_path / name, "--allow", "all", "--no-verify", *flags)

    first = fix(model.path, "first.onnx")
    output = tmp_path / "first.onnx"
    assert first["status"] in (0, 1)
    assert report("check", output, *flags)["status"] == first["status"]
    if not first["blocked"]:
        assert op_types(output) <= ops_of(release)

    if first["changed"]:
        assert report("check", model.path, *flags)["blocked"], "it needed nothing"
        assert not fix(output, "second.onnx")["changed"]
        fix(model.path, "second.onnx")
        assert filecmp.cmp(output, tmp_path / "second.onnx", shallow=False)
    for file in tmp_path.iterdir():  # Together they would fill a small disk.
        file.unlink()


def test_a_reconstructed_output_is_declared_as_it_now_is(tmp_path):
    output = tmp_path / "out.onnx"
    report(
        "fix", CorpusModel("bevformer-scatter").path, "-o", output, "--target", "8.6", "--allow", "all", "--no-verify"
    )
    good = CorpusModel("bevformer-scatter-good")
    truth = session(good.path).run(None, good.feeds("opt"))[0]
    declared = onnx.load(output).graph.output[0].type.tensor_type.shape.dim
    assert tuple(dim.dim_value for dim in declared) == truth.shape
