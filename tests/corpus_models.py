"""The corpus of real exports, which is kept outside the project. `.ci/run` shows how to fill it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from harness import ROOT

SHARED = Path(os.environ.get("TRTMEND_SHARED", ROOT.parent / "shared"))
FILLED = Path(os.environ.get("TRTMEND_CORPUS", ROOT / "build" / "corpus"))
POINTS = ("min", "opt", "max")


@dataclass
class CorpusModel:
    name: str

    def __post_init__(self):
        self.path = FILLED / f"{self.name}.onnx"
        description = json.loads((SHARED / "corpus" / "models" / f"{self.name}.json").read_text())
        self.inputs = description["inputs"]
        self.runs = description["runs"] is True

    def __str__(self):
        return self.name

    @property
    def flags(self):
        """The shapes as trtexec takes them."""
        numbers = {name: spec["fill"] if spec.get("shape_tensor") else spec for name, spec in self.inputs.items()}
        return [
            f"--{point}Shapes="
            + ",".join(f"'{n}':{'x'.join(map(str, s[point]))}" for n, s in numbers.items() if s[point])
            for point in POINTS
        ]

    def feeds(self, point):
        random = np.random.default_rng(POINTS.index(point))
        return {name: make_array(spec, point, random) for name, spec in self.inputs.items()}


def make_array(spec, point, random):
    array = np.empty(spec[point], spec["dtype"])
    if "fill" in spec:
        array[...] = spec["fill"][point] if isinstance(spec["fill"], dict) else spec["fill"]
    elif array.dtype.kind == "f":
        array[...] = random.uniform(*spec.get("range", [-1, 1]), array.shape)
    else:
        low, high = spec.get("range", [0, 1])
        array[...] = random.integers(low, high + 1, array.shape)
    return array


def all_models():
    return [CorpusModel(file.stem) for file in sorted((SHARED / "corpus" / "models").glob("*.json"))]


def session(model):
    """`model` is a path or bytes."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
