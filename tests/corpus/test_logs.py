"""Holds `explain` to public reports, to whole logs, and to what a real builder prints."""

import csv
import json

import onnx
import pytest

import rtx
from corpus_models import SHARED, CorpusModel
from harness import nodes, report

LOGS = SHARED / "logs"
WHOLE = list(csv.DictReader((LOGS / "whole" / "sources.csv").read_text().splitlines()))
VERDICTS = (SHARED / "tensorrt" / "verdicts" / "corpus-rtx-1.4.jsonl").read_text().splitlines()
REFUSED = [each["name"] for each in map(json.loads, VERDICTS) if each["verdict"] != "builds"]


def explain(log, folder, *arguments):
    (folder / "build.log").write_text(log)
    return report("explain", folder / "build.log", *arguments)


def test_the_first_cause_of_a_report_is_its_label(tmp_path):
    reports = [json.loads(line) for line in (LOGS / "reports.jsonl").read_text().splitlines()]
    missed = []
    for each in reports:
        kinds = [cause["kind"] for cause in explain(each["log"], tmp_path)["causes"]]
        if not kinds or kinds[0] not in [each["cause"], *each["also"]]:
            missed.append((each["cause"], kinds[:1], each["log"][:80]))
    print(f"{len(reports) - len(missed)} of {len(reports)}")
    assert len(missed) <= 0.05 * len(reports), missed


@pytest.mark.parametrize("source", WHOLE, ids=lambda source: source["file"])
def test_whole_log(source):
    result = report("explain", LOGS / "whole" / source["file"])
    assert (result["causes"][0]["kind"] if result["causes"] else result["outcome"]) == source["cause"]
    assert result["status"] == (source["cause"] != "passed")
    assert result["release"] in (source["release"], None)


def test_mask_rcnn_fails_at_a_slice_in_a_body_not_at_the_constant_that_is_blamed(tmp_path):
    model = CorpusModel("maskrcnn").path
    findings = report("check", model, "--target", "10.0")["findings"]
    place = next(each for each in findings if "dynamic axes" in each["message"])["places"][0]
    graph = onnx.load(model).graph
    holder = next(node for node in nodes(graph) if node.name == place["inside"])
    index = next(i for a in holder.attribute for i, node in enumerate(a.g.node) if node.name == place["node"])
    blamed = graph.node[index]
    assert blamed.op_type == "Constant"
    log = f"""[E] [TRT] ModelImporter.cpp:826: While parsing node number {index} [Constant -> "{blamed.output[0]}"]:
[E] [TRT] ModelImporter.cpp:829: --- Begin node ---
output: "{blamed.output[0]}"
name: "{blamed.name}"
op_type: "Constant"

[E] [TRT] ModelImporter.cpp:830: --- End node ---
[E] [TRT] ModelImporter.cpp:832: ERROR: onnxOpImporters.cpp:5141 In function importSlice:
[8] Assertion failed: (axes.allValuesKnown()): This version of TensorRT does not support dynamic axes.
&&&& FAILED TensorRT.trtexec [TensorRT v100001] # trtexec --onnx=maskrcnn.onnx
"""
    cause = explain(log, tmp_path, model)["causes"][0]
    assert (cause["kind"], cause["op"], cause["node"]) == ("needs-constant", "Slice", place["node"])
    assert cause["blamed"] == blamed.name


@pytest.mark.parametrize("name", REFUSED)
def test_the_builders_log_is_tied_to_what_check_finds(name, tmp_path):
    model = CorpusModel(name)
    arguments = [model.path, "--target", rtx.target(), *model.flags]
    findings = report("check", *arguments)["findings"]
    verdict = rtx.build(model.path, model.flags)
    if verdict.builds or not findings:
        pytest.skip("there is nothing to tie")
    assert explain(verdict.stderr, tmp_path, *arguments)["causes"][0]["finding"] in findings
