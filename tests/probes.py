"""Small models on both sides of each limit's edge. They say nothing of the answer: `probe.py` asks a real TensorRT."""

from dataclasses import dataclass, field

import onnx

from cases import cases_in
from harness import parse


@dataclass
class Probe:
    name: str
    model: onnx.ModelProto
    flags: list = field(default_factory=list)


def probe(name, inputs, body, constants="", opset=21):
    """The result is `y`, and ONNX infers its type. None if ONNX does not allow the model."""
    model = parse(f"g ({inputs}) => (y) <{constants}> {{ {body} }}", opset)
    try:
        model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except onnx.shape_inference.InferenceError:
        return None
    model.graph.ClearField("value_info")
    return Probe(name, model)


def listed(numbers):
    return ", ".join(map(str, numbers))


def cases():
    """The rules' and forms' own cases, whichever release they were written for."""
    for case in cases_in("rules") + cases_in("forms"):
        if not any(argument.startswith(("--plugin", "--ignore")) for argument in case.args):
            yield Probe(str(case), parse(case.text, case.opset), case.shape_flags)


UNARY = """Abs Neg Sign Not Floor Round Sqrt Exp Erf Sin Relu Sigmoid Softplus HardSwish Mish Gelu IsNaN IsInf Identity Transpose
Flatten Softmax Hardmax ReduceSum ReduceMax ReduceMean ReduceProd ReduceL2 ArgMax Shape Trilu<upper=1> GlobalAveragePool
MaxPool<kernel_shape=[1,1]> LpNormalization DepthToSpace<blocksize=1> Cast<to=1> NonZero"""
BINARY = "Add Mul Div Pow Mod Mod<fmod=1> Min Less Equal And BitwiseAnd MatMul PRelu Concat<axis=0>"
CALLS = [
    *(f"{op}(x)" for op in UNARY.split()),
    *(f"{op}(x, x)" for op in BINARY.split()),
    *(f"{op}(x, first)" for op in ("Gather", "Unsqueeze")),
    *(f"{op}(x, ones)" for op in ("Expand", "Tile")),
    *["Slice(x, first, one, first)", "CumSum(x, axis)", "Pad(x, pads)", "Resize(x, , scales)", "Where(mask, x, x)"],
]
CONSTANTS = {
    "first": "int64[1] first = {0}",
    "one": "int64[1] one = {1}",
    "ones": "int64[4] ones = {2, 1, 1, 1}",
    "axis": "int64 axis = {1}",
    "pads": "int64[8] pads = {0, 0, 0, 1, 0, 0, 0, 1}",
    "scales": "float[4] scales = {1, 1, 2, 2}",
    "mask": "bool[3] mask = {1, 0, 1}",
}


def types():
    for call in CALLS:
        constants = ", ".join(text for name, text in CONSTANTS.items() if name in call)
        for element in ("float16", "bfloat16", "double", "int32", "int64", "int8", "uint8", "bool"):
            yield probe(f"{call} of {element}", f"{element}[2, 2, 3, 3] x", f"y = {call}", constants)


def ranks():
    least_ranks = {"Relu(x)": 0, "Transpose(x)": 0, "ReduceSum(x)": 0, "Softmax(x)": 1, "ArgMax(x)": 1}
    least_ranks |= {"MatMul(x, x)": 1, "Trilu<upper = 1>(x)": 2, "GlobalMaxPool(x)": 3}
    for call, least in least_ranks.items():
        for rank in (least, least + 1, 5, 6, 8, 9):
            shape = f"[{listed([2] * rank)}]" if rank else ""
            yield probe(f"{call} of rank {rank}", f"float{shape} x", f"y = {call}")
    for spatial in (1, 2, 3, 4):
        ones, image = listed([1] * spatial), f"float[1, 1, {listed([4] * spatial)}] x"
        for op in ("Conv", "ConvTranspose"):
            yield probe(f"{op} on {spatial} axes", image, f"y = {op}(x, w)", f"float[1, 1, {ones}] w = {{2}}")
        yield probe(f"MaxPool on {spatial} axes", image, f"y = MaxPool<kernel_shape = [{ones}]>(x)")
        grid = f"{image}, float[1, {ones}, {spatial}] grid"
        yield probe(f"GridSample on {spatial} axes", grid, "y = GridSample(x, grid)")
        for mode in ("nearest", "linear", "cubic"):
            scales = f"float[{spatial + 2}] s = {{1, 1, {listed([2] * spatial)}}}"
            yield probe(f"{mode} Resize on {spatial} axes", image, f'y = Resize<mode = "{mode}">(x, , s)', scales)


def sizes():
    for k in (1024, 1025, 3840, 3841):
        yield probe(f"TopK of {k}", "float[1, 5000] x", "y, places = TopK(x, k)", f"int64[1] k = {{{k}}}")
    for last in (2**15 - 1, 2**15):
        yield probe(f"65536 x {last} elements", f"float16[65536, {last}] x", "y = Relu(x)")
    for length in (16, 17, 64, 65):
        body = "s = Shape(x) long = Tile(s, count) size = ReduceMax(long) y = ConstantOfShape(size)"
        yield probe(f"a shape tensor of {length}", "float[n] x", body, f"int64[1] count = {{{length}}}")


def nesting():
    for depth in (2, 22, 23, 24, 25):
        body = f"v{depth} = Neg(x)"
        for level in reversed(range(depth)):
            first = f"a () => (float[2] v{level + 1}) {{ {body} }}"
            second = f"b () => (float[2] w{level}) {{ w{level} = Identity(x) }}"
            body = f"v{level} = If(c) <then_branch = {first}, else_branch = {second}>"
        yield probe(f"{depth} Ifs inside each other", "float[2] x, bool c", f"{body} y = Abs(v0)")


def constness():
    """Each input `p` as weights, as a constant behind a node, and as a size."""
    calls = {
        "Slice axes": "y = Slice(x, zero, one, p)",
        "Slice steps": "y = Slice(x, zero, one, zero, p)",
        "Squeeze axes": "y = Squeeze(x, p)",
        "Unsqueeze axes": "y = Unsqueeze(x, p)",
        "ReduceSum axes": "y = ReduceSum(x, p)",
        "ReduceMax axes": "y = ReduceMax(x, p)",
        "CumSum axis": "axis = Squeeze(p, zero) y = CumSum(x, axis)",
        "TopK K": "y, places = TopK(x, p)",
        "OneHot depth": "y = OneHot(zero, p, two)",
        "Pad axes": "y = Pad(x, two, , p)",
        "Trilu k": "k = Squeeze(p, zero) y = Trilu<upper = 1>(x, k)",
    }
    sources = {
        "weights": "p = Constant<value = int64[1] {1}>()",
        "a constant": "p = Add(zero, one)",
        "a size": "s = Shape<end = 1>(x) p = Abs(s)",
    }
    constants = "int64[1] zero = {0}, int64[1] one = {1}, int64[2] two = {0, 1}"
    for name, call in calls.items():
        declared = probe(name, "float[n, 1, 4] x", f"{sources['weights']} {call}", constants).model.graph.output
        for level, source in sources.items():
            each = probe(f"{name} from {level}", "float[n, 1, 4] x", f"{source} {call}", constants)
            each.model.graph.output[0].CopyFrom(declared[0])
            each.flags = ["--minShapes=x:1x1x4", "--optShapes=x:1x1x4", "--maxShapes=x:2x1x4"]
            yield each


FAMILIES = {family.__name__: family for family in (cases, types, ranks, sizes, nesting, constness)}
