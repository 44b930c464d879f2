"""`check` against the real builder's stored verdicts, on the corpus and on ONNX's operator cases."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from corpus_models import SHARED, CorpusModel
from harness import ROOT, op_types, report

OPERATORS = Path(os.environ.get("TRTMEND_OPERATORS", ROOT / "build" / "operators"))
# On 1.7 these are plugins, which the builder's Python package lacks or cannot load without a GPU.
UNASKABLE = {"rtx-1.4": set(), "rtx-1.7": {"NonZero", "RoiAlign"}}


def disagreements(kind, target, locate):
    """The names of the models that `check` judges otherwise, and the number of all."""
    lines = (SHARED / "tensorrt" / "verdicts" / f"{kind}-{target}.jsonl").read_text().splitlines()
    wrong, count = [], 0
    for verdict in map(json.loads, lines):
        path, flags = locate(verdict["name"])
        findings = report("check", path, "--target", target, *flags)["findings"]
        agrees = any(each["severity"] == "error" for each in findings) == (verdict["verdict"] != "builds")
        if UNASKABLE[target] and verdict["verdict"] != "builds" and op_types(path) & UNASKABLE[target]:
            continue
        count += 1
        wrong += [] if agrees else [verdict["name"]]
    print(f"{kind} on {target}: {count - len(wrong)} of {count} agree")
    return wrong, count


@pytest.mark.parametrize("target", UNASKABLE)
def test_every_corpus_model_agrees(target):
    wrong, _ = disagreements("corpus", target, lambda name: (CorpusModel(name).path, CorpusModel(name).flags))
    assert wrong == []


@pytest.mark.parametrize("target", UNASKABLE)
def test_99_percent_of_operator_cases_agree(target):
    if not OPERATORS.exists():
        subprocess.run([sys.executable, SHARED / "corpus" / "conformance.py", OPERATORS], check=True)
    wrong, count = disagreements("operators", target, lambda name: (OPERATORS / f"{name}.onnx", []))
    assert len(wrong) <= count // 100, wrong
