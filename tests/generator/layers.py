"""Reductions, products, norms and windows."""

from generator.graph import need, step


def channels(x, axis):
    need(x.dims[axis].fixed)
    return x.dims[axis].fixed


def need_image(x, ranks=(3, 4, 5)):
    need(x.is_float and x.rank in ranks and all(size.least > 0 for size in x.dims))


@step(8)
def reduce(g, x):
    op = "Reduce" + g.pick("Sum", "Sum", "Mean", "Mean", "Max", "Max", "Min", "L1", "L2", "LogSumExp", "SumSquare")
    need(x.is_float or op in ("ReduceSum", "ReduceMax", "ReduceMin", "ReduceL1"))
    axis, keep = g.axis(x, least=int(op != "ReduceSum")), g.pick(0, 1)
    return g.with_axes(op, x, [axis], x.dims_with(axis, *[1] * keep), keepdims=keep)


@step(2)
def arg_max(g, x):
    need(not x.is_coarse)
    axis, keep = g.axis(x, least=1), g.pick(0, 1)
    last = {"select_last_index": 1} if g.opset > 11 and g.sometimes(0.2) else {}
    dims = x.dims_with(axis, *[1] * keep)
    return g.op(g.pick("ArgMax", "ArgMin"), x, dtype="int64", dims=dims, axis=axis, keepdims=keep, **last)


@step(2)
def top_k(g, x):
    need(not x.is_coarse)
    axis = g.axis(x, least=1)
    k = g.chance.randint(1, min(x.dims[axis].least, 8))
    results = [(dtype, x.dims_with(axis, k)) for dtype in (x.type, "int64")]
    return g.pick(*g.multi("TopK", [x, g.computed([k])], results, axis=axis, largest=g.pick(1, 1, 0)))


@step(3)
def softmax(g, x):
    return g.op(g.pick("Softmax", "Softmax", "LogSoftmax", *["Hardmax"] * (not x.is_coarse)), x, axis=g.axis(x, 1))


@step(2)
def running_sum(g, x):
    return g.op("CumSum", x, g.computed(g.axis(x)), exclusive=g.pick(0, 0, 1), reverse=g.pick(0, 0, 1))


@step(4)
def linear(g, x):
    need(x.rank > 0 and x.type != "bool")
    width = g.pick(1, 3, 4)
    inputs = [x, g.random_constant(x.type, [channels(x, -1), width], -1, 1)]
    is_gemm = x.rank == 2 and x.is_float and g.sometimes(0.5)
    inputs += [g.random_constant(x.type, [width])] if is_gemm else []
    return g.op("Gemm" if is_gemm else "MatMul", *inputs, dims=x.dims_with(-1, width))


@step(2)
def similarity(g, x):
    need(x.rank >= 2 and x.dims[-1].least > 0)
    dims = x.dims_with(-1, x.dims[-2])
    if g.sometimes(0.4):
        batch = g.pick("...", "abcd"[: x.rank - 2])
        return g.op("Einsum", x, x, dims=dims, equation=f"{batch}ik,{batch}jk->{batch}ij")
    order = [*range(x.rank - 2), x.rank - 1, x.rank - 2]
    return g.op("MatMul", x, g.op("Transpose", x, dims=[x.dims[i] for i in order], perm=order), dims=dims)


@step(7)
def norm(g, x):
    # In float16, a small variance magnifies rounding without bound.
    need(x.is_float and x.rank >= 2 and not x.is_coarse and all(size.least > 0 for size in x.dims))
    op, axis, count = g.pick(("Layer", -1, 2), ("Layer", -1, 2), ("Instance", 1, 2), ("Batch", 1, 4))
    weights = [g.random_constant(x.type, [channels(x, axis)], 1, 2) for _ in range(count)]
    return g.op(f"{op}Normalization", x, *weights, epsilon=0.01)


@step(14)
def convolution(g, x):
    need_image(x)
    count, spatial = channels(x, 1), x.rank - 2
    kernel, stride, width = g.pick(1, 3), g.pick(1, 1, 2), g.pick(2, 4)
    window = {"kernel_shape": [kernel] * spatial, "strides": [stride] * spatial, "pads": [kernel // 2] * 2 * spatial}
    if g.sometimes(0.25):
        weights = g.random_constant(x.type, [count, width, *window["kernel_shape"]], -0.5, 0.5)
        dims = [x.dims[0], width, *((size - 1) * stride + 1 for size in x.dims[2:])]
        return g.op("ConvTranspose", x, weights, dims=dims, **window)
    weights = g.random_constant(x.type, [width, count, *window["kernel_shape"]], -0.5, 0.5)
    dims = [x.dims[0], width, *((size - 1) // stride + 1 for size in x.dims[2:])]
    return g.op("Conv", x, weights, g.random_constant(x.type, [width]), dims=dims, **window)


@step(14)
def pool(g, x):
    need_image(x)
    op, spatial = g.pick("MaxPool", "AveragePool"), x.rank - 2
    if g.sometimes(0.25):
        return g.op("Global" + op, x, dims=[*x.dims[:2], *[1] * spatial])
    kernel, stride, dilation = g.pick(2, 3), g.pick(1, 2), 2 if op == "MaxPool" and g.sometimes(0.15) else 1
    pad = g.pick(0, 1)
    room = [size + 2 * pad - dilation * (kernel - 1) - 1 for size in x.dims[2:]]
    need(all(size.least >= 0 for size in room) and (dilation == 1 or pad == 0))
    window = {"kernel_shape": [kernel] * spatial, "strides": [stride] * spatial, "pads": [pad] * 2 * spatial}
    window |= {"dilations": [dilation] * spatial} if dilation > 1 else {}
    return g.op(op, x, dims=[*x.dims[:2], *(size // stride + 1 for size in room)], **window)


@step(6)
def resize(g, x):
    need_image(x)
    mode = g.pick("nearest", "nearest", "linear", "linear", *["cubic"] * (x.rank == 4))
    transform = g.pick("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")
    roi = g.constant([], "float32") if g.opset < 13 else None
    scales = g.constant([1, 1, *[2] * (x.rank - 2)], "float32")
    dims = [*x.dims[:2], *(size * 2 for size in x.dims[2:])]
    return g.op("Resize", x, roi, scales, dims=dims, mode=mode, coordinate_transformation_mode=transform)


@step(10)
def grid_sample(g, x):
    need_image(x, (4, 5) if g.opset >= 20 else (4,))
    need(x.dims[0].fixed)
    spatial = [2, 3, 2][: x.rank - 2]
    grid = g.random_constant(x.type, [x.dims[0].fixed, *spatial, x.rank - 2], -1.1, 1.1)
    options = {
        "mode": g.pick("linear" if g.opset >= 20 else "bilinear", "nearest"),
        "padding_mode": g.pick("zeros", "border", "reflection"),
        "align_corners": g.pick(0, 1),
    }
    return g.op("GridSample", x, grid, dims=[*x.dims[:2], *spatial], **options)


@step(6)
def recurrence(g, x):
    need_image(x, (3,))
    op, gates = g.pick(("LSTM", 4), ("GRU", 3), ("RNN", 1))
    weights = [g.random_constant(x.type, [1, gates * 2, width], -0.5, 0.5) for width in (channels(x, 2), 2)]
    return g.op(op, x, *weights, dims=[x.dims[0], 1, x.dims[1], 2], hidden_size=2)
