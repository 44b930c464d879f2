"""Steps that move elements, by constant amounts."""

import numpy as np

from generator.elementwise import partner
from generator.graph import Size, need, step, volume

END = 2**63 - 1


@step(4)
def transpose(g, x):
    need(x.rank >= 2)
    order = g.chance.sample(range(x.rank), x.rank)
    return g.op("Transpose", x, dims=[x.dims[i] for i in order], perm=order)


@step(3)
def flatten(g, x):
    need(volume(x.dims).least > 0)
    axis = g.axis(x) % x.rank
    if g.sometimes(0.4):
        return g.op("Flatten", x, dims=[volume(x.dims[:axis]), volume(x.dims[axis:])], axis=axis)
    return g.op("Reshape", x, [0] * axis + [-1], dims=[*x.dims[:axis], volume(x.dims[axis:])])


@step(3)
def unsqueeze(g, x):
    axis = g.chance.randint(0, x.rank)
    return g.with_axes("Unsqueeze", x, [axis], [*x.dims[:axis], 1, *x.dims[axis:]])


@step(3)
def squeeze(g, x):
    axis = g.pick(*(i for i, size in enumerate(x.dims) if size == 1))
    if all(size == 1 or size.least > 1 for size in x.dims) and g.sometimes(0.25):
        return g.op("Squeeze", x, dims=[size for size in x.dims if size != 1])
    return g.with_axes("Squeeze", x, [axis], x.dims_with(axis))


@step(3)
def concat(g, x):
    axis = g.axis(x)
    alike = [y for y in g.values if (y.type, y.rank) == (x.type, x.rank) and y.dims_with(axis) == x.dims_with(axis)]
    other = g.pick(x, *alike)
    return g.op("Concat", x, other, dims=x.dims_with(axis, x.dims[axis] + other.dims[axis]), axis=axis)


@step(2)
def split(g, x):
    axis = g.axis(x, least=2)
    size = x.dims[axis]
    if size.fixed:
        parts = [1, size.fixed - 1]
        inputs, attributes = ([x], {"split": parts}) if g.opset < 13 else ([x, parts], {})
    else:
        need(g.opset >= 18 or size // 2 * 2 == size)
        parts = [size - size // 2, size // 2]
        inputs, attributes = [x], {"num_outputs": 2} if g.opset >= 18 else {}
    results = [(x.type, x.dims_with(axis, part)) for part in parts]
    return g.pick(*g.multi("Split", inputs, results, axis=axis, **attributes))


@step(5)
def slice_(g, x):
    axis = g.axis(x)
    start, end, stride = g.pick((1, END, 1), (0, -1, 1), (0, END, 2), (-1, -END, -1), (0, 2, 1), (-2, END, 1))
    size = Size(len(range(each)[start:end:stride]) for each in x.dims[axis].values)
    need(size.least > 0 or x.dims[axis].least == 0)
    return g.op("Slice", x, [start], [end], g.computed([axis]), [stride], dims=x.dims_with(axis, size))


def places(g, size, shape):
    reach = min(size.least, 6)
    return g.random_constant(g.pick("int64", "int64", "int32"), shape, -reach * g.sometimes(0.3), reach - 1)


@step(4)
def gather(g, x):
    axis, shape = g.axis(x, least=1), g.pick([], [], [3], [2, 2])
    return g.op("Gather", x, places(g, x.dims[axis], shape), dims=x.dims_with(axis, *shape), axis=axis)


@step(2)
def lookup(g, x):
    """With indices that are computed."""
    need(x.type in ("int32", "int64"))
    index = g.op("Mod", x, g.constant(5, x.type))
    if g.sometimes(0.4):
        values = g.constant([0, 1], dtype := g.pick("float32", "int64"))
        return g.op("OneHot", index, g.computed(5), values, dtype=dtype, dims=[*x.dims, 5], axis=-1)
    return g.op("Gather", g.random_constant("float32", [5, 3]), index, dims=[*x.dims, 3])


@step(1)
def gather_elements(g, x):
    axis = g.axis(x, least=1)
    need(all(size.fixed for size in x.dims_with(axis)) and volume(x.dims_with(axis)).most < 100)
    shape = [size.fixed for size in x.dims_with(axis, Size(2))]
    return g.op("GatherElements", x, places(g, x.dims[axis], shape), dims=shape, axis=axis)


@step(1)
def gather_nd(g, x):
    depth = g.pick(1, 2)
    need(x.rank >= depth and volume(x.dims[:depth]).least > 0)
    rows = [[g.chance.randrange(size.least) for size in x.dims[:depth]] for _ in range(3)]
    return g.op("GatherND", x, rows, dims=[3, *x.dims[depth:]])


@step(3)
def scatter(g, x):
    """Writes the first slice over the last that is always there."""
    is_nd = g.sometimes(0.6)
    need(x.rank > 0 and volume(x.dims).least > 0)
    axis = 0 if is_nd else g.axis(x)
    first = g.op("Slice", x, [0], [1], [axis], dims=x.dims_with(axis, 1))
    reduction = {"reduction": g.pick("none", "add", "mul")} if g.opset >= 16 and g.sometimes(0.3) else {}
    place = x.dims[axis].least - 1
    if is_nd:
        return g.op("ScatterND", x, [[place]], first, **reduction)
    sizes = g.op("Shape", first, dtype="int64", dims=[x.rank])
    index = g.op("Expand", g.constant(np.full([1] * x.rank, place)), sizes, dims=first.dims)
    return g.op("ScatterElements", x, index, first, axis=axis, **reduction)


@step(2)
def tile(g, x):
    need(x.rank > 0)
    repeats = [g.pick(1, 1, 2) for _ in x.dims]
    return g.op("Tile", x, repeats, dims=[size * count for size, count in zip(x.dims, repeats)])


@step(3)
def pad(g, x):
    mode = g.pick("constant", "constant", "edge", "reflect", *["wrap"] * (g.opset >= 19))
    axis = g.axis(x, least=0 if mode == "constant" else 2) % x.rank
    pads = [0] * (2 * x.rank)
    pads[axis], pads[axis + x.rank] = g.pick((1, 1), (0, 1), (1, 0))
    value = [g.constant(1, x.type)] if mode == "constant" and g.sometimes(0.5) else []
    return g.op("Pad", x, g.computed(pads), *value, dims=x.dims_with(axis, x.dims[axis] + sum(pads)), mode=mode)


@step(2)
def triangle(g, x):
    need(x.rank >= 2)
    return g.op("Trilu", x, *[g.constant(g.pick(-1, 1))] * g.pick(0, 1), **g.pick({}, {"upper": 0}, {"upper": 1}))


@step(12)
def pixel_shuffle(g, x):
    need(x.rank == 4 and x.dims[1] // 4 * 4 == x.dims[1] and x.dims[1].least > 0)
    dims = [x.dims[0], x.dims[1] // 4, x.dims[2] * 2, x.dims[3] * 2]
    return g.op("DepthToSpace", x, dims=dims, blocksize=2, mode=g.pick("DCR", "CRD"))


@step(0.5)
def sequence(g, x):
    """A list of tensors, of which one is taken."""
    other = g.op("Add", x, partner(g, x))
    (both,) = g.multi("SequenceConstruct", [x, other], [(x.type, x.dims)])
    both.type = None  # No tensor, so no type to check.
    return g.op("SequenceAt", both, g.constant(g.pick(0, 1, -1)), dtype=x.type)
