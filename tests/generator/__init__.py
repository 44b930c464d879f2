"""Small valid random models, each made from a seed: dynamic dimensions, mixed types, shape programs and bodies."""

import random
from dataclasses import dataclass

import numpy as np
import onnx

from corpus_models import session
from generator import bodies, elementwise, layers, layout, shapes  # noqa: F401 (they register their steps)
from generator.graph import SYMBOLS, Graph, Size

OPSETS = [11, 13, 13, 14, 16, 17, 17, 17, 18, 18, 20, 21]
TYPES = {"float32": 60, "float16": 10, "int64": 10, "int32": 8, "bool": 5, "uint8": 3, "float64": 2, "int8": 1}
POINTS = {"min": {"n": 1, "m": 2}, "opt": {"n": 2, "m": 5}, "max": {"n": 4, "m": 7}}


@dataclass
class RandomModel:
    seed: int
    proto: onnx.ModelProto

    def shapes(self, sizes):
        return {
            each.name: [dim.dim_value or sizes[dim.dim_param] for dim in each.type.tensor_type.shape.dim]
            for each in self.proto.graph.input
        }

    @property
    def flags(self):
        """The profile, as trtexec takes it."""
        if self.shapes(POINTS["min"]) == self.shapes(POINTS["max"]):
            return []
        return [
            f"--{point}Shapes="
            + ",".join(f"{name}:{'x'.join(map(str, shape))}" for name, shape in self.shapes(sizes).items())
            for point, sizes in POINTS.items()
        ]

    def feeds(self):
        """Inputs at the profile's points, and at one between them."""
        numbers = np.random.default_rng(self.seed)
        for sizes in [*POINTS.values(), {"n": 3, "m": 4}]:
            yield {
                each.name: random_array(numbers, type_of(each), shape)
                for each, shape in zip(self.proto.graph.input, self.shapes(sizes).values())
            }

    def is_valid(self):
        """ONNX's checker takes it, and ONNX Runtime, which lacks many kernels, runs it to finite results."""
        try:
            onnx.checker.check_model(self.proto, full_check=True)
            runner = session(self.proto.SerializeToString())
            return all(np.isfinite(result).all() for feed in self.feeds() for result in runner.run(None, feed))
        except Exception:
            return False


def type_of(value_info):
    return onnx.helper.tensor_dtype_to_np_dtype(value_info.type.tensor_type.elem_type)


def random_array(numbers, dtype, shape):
    if dtype.kind == "f":
        return numbers.uniform(-3, 3, shape).astype(dtype)
    return numbers.integers(-9 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 10, shape).astype(dtype)


def add_input(g, shape):
    dims = [SYMBOLS.get(size) or Size(size) for size in shape]
    return g.input(g.weighted(TYPES), dims, shape)


def draft(chance):
    g = Graph(chance, chance.choice(OPSETS))
    rank = g.weighted({1: 1, 2: 4, 3: 4, 4: 6, 5: 1})
    dynamic = g.pick(0, 0.3, 0.3, 0.6)
    shape = [
        ("n" if axis == 0 else "m") if g.sometimes(dynamic * (2 if axis == 0 else 1)) else g.pick(1, 2, 3, 4, 4, 6)
        for axis in range(rank)
    ]
    add_input(g, shape)
    if g.sometimes(0.4):
        add_input(g, shape[g.pick(0, 0, rank - 1) :])
    for _ in range(chance.randint(2, 7)):
        g.grow(g.values[-1] if g.sometimes(0.65) else g.pick(*g.values))
    graph = g.finish(g.leaves(), "random")
    opsets = [onnx.helper.make_opsetid("", g.opset)]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8 if g.opset < 19 else 10)


def generate(seed):
    chance = random.Random(seed)
    while not (model := RandomModel(seed, draft(chance))).is_valid():
        pass
    return model
