"""The graph under construction. A step adds a few nodes after a value, or raises Unfit and leaves no trace."""

import functools
import itertools
import math
import operator
from dataclasses import dataclass

import numpy as np
import onnx

STEPS = {}  # With their weights.
# Every (n, m) of the profile.
GRID = list(itertools.product(range(1, 5), range(2, 8)))
MOST_ELEMENTS = 20_000


class Unfit(Exception):
    pass


def need(condition):
    if not condition:
        raise Unfit


def step(weight):
    def register(function):
        STEPS[function] = weight
        return function

    return register


class Size:
    """A dimension, as its value at each point of the grid. That decides equality and bounds with no algebra."""

    def __init__(self, values):
        self.values = (values,) * len(GRID) if isinstance(values, int) else tuple(values)
        self.least, self.most = min(self.values), max(self.values)
        self.fixed = self.least if self.least == self.most else None

    @staticmethod
    def of(size):
        return size if isinstance(size, Size) else Size(size)

    def combine(self, function, other):
        return Size(map(function, self.values, Size.of(other).values))

    __add__ = functools.partialmethod(combine, operator.add)
    __sub__ = functools.partialmethod(combine, operator.sub)
    __mul__ = functools.partialmethod(combine, operator.mul)
    __floordiv__ = functools.partialmethod(combine, operator.floordiv)

    def __eq__(self, other):
        return self.values == Size.of(other).values


SYMBOLS = {"n": Size(n for n, _ in GRID), "m": Size(m for _, m in GRID)}


def volume(dims):
    return math.prod(dims, start=Size(1))


@dataclass(eq=False)
class Value:
    name: str
    type: str
    dims: list
    # It was computed in float16, where one rounding would move a Floor or a comparison.
    is_coarse: bool = False

    @property
    def rank(self):
        return len(self.dims)

    @property
    def is_float(self):
        return self.type.startswith("float")

    def dims_with(self, axis, *sizes):
        """With `sizes` in the place of that axis."""
        axis %= self.rank
        return [*self.dims[:axis], *sizes, *self.dims[axis + 1 :]]


def element_type(name):
    return onnx.helper.np_dtype_to_tensor_dtype(np.dtype(name))


@functools.cache
def takes(op, opset, types):
    if not onnx.defs.has(op, opset):
        return False
    formals = onnx.defs.get_schema(op, opset).inputs
    spelled = {"float32": "float", "float64": "double"}
    return all(
        each is None or f"tensor({spelled.get(each, each)})" in formals[min(i, len(formals) - 1)].types
        for i, each in enumerate(types)
    )


class Graph:
    def __init__(self, chance, opset, outer=None):
        self.chance, self.opset = chance, opset
        self.depth = outer.depth + 1 if outer else 0
        self.counter = outer.counter if outer else itertools.count()
        self.values = list(outer.values) if outer else []  # What later steps may use.
        self.inputs, self.nodes, self.weights = [], [], []

    def body(self):
        return Graph(self.chance, self.opset, self)

    def pick(self, *choices):
        need(choices)
        return self.chance.choice(choices)

    def weighted(self, weights):
        return self.chance.choices(list(weights), list(weights.values()))[0]

    def sometimes(self, probability):
        return self.chance.random() < probability

    def axis(self, x, least=0):
        """One whose size is always at least `least`, counted from either end."""
        axis = self.pick(*(i for i, size in enumerate(x.dims) if size.least >= least))
        return axis - x.rank if self.sometimes(0.3) else axis

    def unknown_size(self, least, most):
        """A size that depends on data, and so equals no other."""
        return Size([least, most, *(self.chance.randint(least, most) for _ in GRID[2:])])

    def input(self, dtype, dims, declared=None):
        value = Value(f"x{next(self.counter)}", dtype, dims)
        self.inputs.append(declare(value, declared))
        self.values.append(value)
        return value

    def constant(self, numbers, dtype="int64"):
        array = np.array(numbers).astype(dtype)
        value = Value(f"c{next(self.counter)}", dtype, [Size(size) for size in array.shape])
        tensor = onnx.numpy_helper.from_array(array, value.name)
        if self.sometimes(0.5):
            self.weights.append(tensor)
        else:
            self.nodes.append(onnx.helper.make_node("Constant", [], [value.name], value=tensor))
        return value

    def random_constant(self, dtype, shape, low=-2, high=2):
        draw = self.chance.uniform if dtype.startswith("float") else self.chance.randint
        low, high = (0, 1) if dtype == "bool" else (max(low, 0) if dtype.startswith("u") else low, high)
        return self.constant(np.reshape([draw(low, high) for _ in range(math.prod(shape))], shape), dtype)

    def multi(self, op, inputs, results, **attributes):
        """`results` has each output's type and dimensions. An input that is a list is an int64 constant."""
        inputs = [self.constant(each) if isinstance(each, list) else each for each in inputs]
        need(takes(op, self.opset, tuple(each and each.type for each in inputs)))
        is_coarse = any(each and (each.is_coarse or each.type == "float16") for each in inputs) and op != "Shape"
        name = f"{op}_{next(self.counter)}"
        outputs = [
            Value(f"{name}_{i}", dtype, [Size.of(size) for size in dims], is_coarse or dtype == "float16")
            for i, (dtype, dims) in enumerate(results)
        ]
        need(all(each.rank <= 6 and volume(each.dims).most <= MOST_ELEMENTS for each in outputs))
        names = [[each.name if each else "" for each in side] for side in (inputs, outputs)]
        self.nodes.append(onnx.helper.make_node(op, *names, name, **attributes))
        return outputs

    def op(self, op, *inputs, dtype=None, dims=None, **attributes):
        """The result is like the first input, where nothing else is said."""
        result = (dtype or inputs[0].type, inputs[0].dims if dims is None else dims)
        return self.multi(op, inputs, [result], **attributes)[0]

    def with_axes(self, op, x, axes, dims, **attributes):
        """For the ops whose `axes` went from an attribute to an input."""
        if self.opset < (13 if op in ("Squeeze", "Unsqueeze", "ReduceSum") else 18):
            return self.op(op, x, dims=dims, axes=axes, **attributes)
        return self.op(op, x, self.computed(axes), dims=dims, **attributes)

    def computed(self, numbers):
        """A constant that is sometimes hidden behind a node, as exporters leave them."""
        value = self.constant(numbers)
        return self.op("Identity", value) if self.sometimes(0.08) else value

    def cast(self, x, dtype):
        return x if x.type == dtype else self.op("Cast", x, dtype=dtype, to=element_type(dtype))

    def reduce_all(self, op, x):
        return self.op(op, x, dims=[], keepdims=0)

    def grow(self, x):
        """Applies some step to `x`, and returns its result."""
        while True:
            marks = len(self.nodes), len(self.weights)
            try:
                self.values.append(self.weighted(STEPS)(self, x))
                return self.values[-1]
            except Unfit:
                del self.nodes[marks[0] :], self.weights[marks[1] :]

    def leaves(self):
        made = {name for node in self.nodes for name in node.output}
        used = {name for node in self.nodes for name in node.input}
        return [each for each in self.values if each.name in made - used]

    def finish(self, outputs, name):
        return onnx.helper.make_graph(self.nodes, name, self.inputs, list(map(declare, outputs)), self.weights)


def declare(value, dims=None):
    dims = dims or [size.fixed for size in value.dims]
    return onnx.helper.make_tensor_value_info(value.name, element_type(value.type), dims)
