"""If, Loop and Scan. Their bodies hold steps of any kind."""

from generator.elementwise import condition
from generator.graph import Size, need, step, volume
from generator.shapes import scalar, size_of

MOST_DEPTH = 2


def transform(body, x):
    """A value like `x`, by way of a few steps."""
    y = x
    for _ in range(body.pick(1, 1, 2)):
        y = body.grow(y)
    if (y.type, y.dims) == (x.type, x.dims):
        return y
    total = body.reduce_all("ReduceSum", body.cast(y, "float32"))
    return body.op("Add", x, body.cast(body.op("Tanh", total), x.type))


def enter(g, x):
    need(g.depth < MOST_DEPTH and x.type != "bool")
    return g.body()


def coarse_if(value, *sources):
    value.is_coarse |= any(each.is_coarse for each in sources)
    return value


def decision(g, x):
    kind = g.pick("data", "data", "shape", "shape", "constant")
    if kind == "constant":
        return g.constant(g.pick(False, True), "bool")
    if kind == "shape":
        return g.op(g.pick("Greater", "Equal"), scalar(g, size_of(g, x, g.axis(x))), g.constant(2), dtype="bool")
    need(volume(x.dims).least > 0)
    return g.cast(g.reduce_all(g.pick("ReduceMax", "ReduceMin"), g.cast(condition(g, x), "int32")), "bool")


@step(4)
def branch(g, x):
    test, first, second = decision(g, x), enter(g, x), enter(g, x)
    a, dims = transform(first, x), x.dims
    if x.rank > 0 and g.sometimes(0.2):
        b = second.op("Concat", x, x, dims=x.dims_with(0, x.dims[0] * 2), axis=0)
        dims = x.dims_with(0, g.unknown_size(x.dims[0].least, b.dims[0].most))
    else:
        b = transform(second, x) if g.sometimes(0.5) else second.op("Identity", x)
    bodies = {"then_branch": first.finish([a], "then"), "else_branch": second.finish([b], "else")}
    return coarse_if(g.op("If", test, dtype=x.type, dims=dims, **bodies), a, b)


@step(3)
def loop(g, x):
    body = enter(g, x)
    count, size = g.constant(2), Size(2)
    if x.rank > 0 and 0 < x.dims[0].least <= x.dims[0].most < 8 and g.sometimes(0.5):
        count, size = scalar(g, size_of(g, x, 0)), x.dims[0]
    index, go_on, state = body.input("int64", []), body.input("bool", []), body.input(x.type, x.dims)
    state.is_coarse = x.is_coarse or x.type == "float16"
    result = transform(body, state)
    stops_early = g.sometimes(0.25)
    go_on = body.op("Less", index, body.constant(1), dtype="bool") if stops_early else body.op("Identity", go_on)
    outputs, results = [go_on, result], [(x.type, x.dims)]
    if g.sometimes(0.35):
        outputs.append(body.op("Identity", result))
        results.append((x.type, [size.combine(min, 2) if stops_early else size, *x.dims]))
    last = g.multi("Loop", [count, g.constant(True, "bool"), x], results, body=body.finish(outputs, "body"))[-1]
    return coarse_if(last, result)


@step(1)
def scan(g, x):
    body = enter(g, x)
    need(x.rank > 0 and x.dims[0].most < 8 and volume(x.dims).least > 0)
    first = g.op("Gather", x, g.constant(0), dims=x.dims[1:])
    state, row = body.input(x.type, first.dims), body.input(x.type, first.dims)
    state.is_coarse = row.is_coarse = x.is_coarse
    total = body.op("Add", state, row)
    result = transform(body, total)
    results = [(x.type, first.dims), (x.type, x.dims)]
    last = g.multi("Scan", [first, x], results, body=body.finish([total, result], "body"), num_scan_inputs=1)[-1]
    return coarse_if(last, result)
