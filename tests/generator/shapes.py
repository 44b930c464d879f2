"""Shape programs, and sizes that depend on data."""

from generator.elementwise import condition
from generator.graph import need, step, volume


def size_of(g, x, axis):
    """As a vector of one int64, sometimes by one of the detours that exporters take."""
    axis %= x.rank
    if g.opset >= 15 and g.sometimes(0.3):
        size = g.op("Shape", x, dtype="int64", dims=[1], start=axis, end=axis + 1)
    else:
        shape = g.op("Shape", x, dtype="int64", dims=[x.rank])
        op, *places = ("Slice", [axis], [axis + 1], [0]) if g.sometimes(0.3) else ("Gather", [axis])
        size = g.op(op, shape, *places, dims=[1])
    return g.pick(*DETOURS)(g, size) if g.sometimes(0.4) else size


def through_floats(g, size):
    real = g.op("Add", g.cast(size, "float32"), g.constant(0.25, "float32"))
    return g.cast(g.op(g.pick("Floor", "Round", "Identity"), real), "int64")


def through_a_matrix(g, size):
    matrix = g.op("Transpose", g.op("Reshape", size, [-1, 1], dims=[1, 1]))
    return g.op("Reshape", matrix, [-1], dims=[1])


def through_one_hot(g, size):
    hot = g.op("OneHot", g.constant([0]), g.constant(1), g.op("Concat", g.constant([1]), size, axis=0), dims=[1, 1])
    return g.op("Reshape", hot, [-1], dims=[1])


DETOURS = [
    through_floats,
    through_a_matrix,
    through_one_hot,
    lambda g, size: g.op("Where", g.op("Equal", size, [-1], dtype="bool"), [1], size, dtype="int64"),
    lambda g, size: g.op("Div", g.op("Mul", size, [3]), [3]),
    lambda g, size: g.op("Abs", g.op("Neg", size)),
    lambda g, size: g.op("Mod", size, [100_000]),
    lambda g, size: g.op("ReduceProd", size),
    lambda g, size: g.op("CumSum", size, g.constant(0)),
    lambda g, size: g.cast(g.cast(size, "int32"), "int64"),
]


def scalar(g, vector):
    return g.with_axes("Squeeze", vector, [0], [])


def join(g, sizes):
    return g.op("Concat", *sizes, dtype="int64", dims=[len(sizes)], axis=0)


@step(5)
def reshape(g, x):
    """Merges two axes."""
    need(x.rank >= 2 and volume(x.dims).least > 0)
    axis = g.chance.randrange(x.rank - 1)
    sizes = [[size.fixed] if size.fixed and g.sometimes(0.7) else size_of(g, x, i) for i, size in enumerate(x.dims)]
    sizes[axis : axis + 2] = [g.op("Mul", *sizes[axis : axis + 2], dtype="int64", dims=[1])]
    dims = [*x.dims[:axis], x.dims[axis] * x.dims[axis + 1], *x.dims[axis + 2 :]]
    return g.op("Reshape", x, join(g, sizes), dims=dims)


def some_size(g):
    source = g.pick(*g.values)
    axis = g.axis(source)
    return size_of(g, source, axis), source.dims[axis]


@step(3)
def expand(g, x):
    count, size = some_size(g)
    return g.op("Expand", x, join(g, [count, *[[1]] * x.rank]), dims=[size, *x.dims])


@step(2)
def repeat(g, x):
    need(x.rank > 0)
    count, size = some_size(g)
    return g.op("Tile", x, join(g, [count, *[[1]] * (x.rank - 1)]), dims=x.dims_with(0, x.dims[0] * size))


@step(3)
def first_half(g, x):
    axis = g.axis(x, least=2)
    end = g.op("Div", size_of(g, x, axis), [2])
    return g.op("Slice", x, [0], end, [axis], dims=x.dims_with(axis, x.dims[axis] // 2))


@step(1)
def pad_to_multiple(g, x):
    axis = g.axis(x) % x.rank
    extra = g.op("Mod", g.op("Neg", size_of(g, x, axis)), [4])
    pads = join(g, [extra if i == x.rank + axis else [0] for i in range(2 * x.rank)])
    return g.op("Pad", x, pads, dims=x.dims_with(axis, (x.dims[axis] + 3) // 4 * 4))


@step(3)
def positions(g, x):
    need(x.rank > 0)
    dtype = g.pick("int64", "int64", "int32", "float32")
    count = g.cast(scalar(g, size_of(g, x, -1)), dtype)
    places = g.op("Range", g.constant(0, dtype), count, g.constant(1, dtype), dims=x.dims[-1:])
    return g.op("Add", x, g.cast(places, x.type))


@step(2)
def zeros_like(g, x):
    need(x.rank > 0)
    sizes = join(g, [size_of(g, x, axis) for axis in range(x.rank)])
    return g.op("Add", x, g.cast(g.op("ConstantOfShape", sizes, dtype="float32", dims=x.dims), x.type))


@step(2)
def scale_by_size(g, x):
    return g.op("Mul", x, g.cast(scalar(g, size_of(g, x, g.axis(x))), x.type))


@step(1)
def mask_select(g, x):
    need(x.rank > 0)
    mask, count = condition(g, x), g.unknown_size(0, volume(x.dims).most)
    if g.sometimes(0.25):
        return g.op("Compress", x, g.op("Reshape", mask, [-1], dims=[volume(x.dims)]), dims=[count])
    places = g.op("NonZero", mask, dtype="int64", dims=[x.rank, count])
    return g.op("GatherND", x, g.op("Transpose", places, dims=[count, x.rank]), dims=[count])


@step(1.5)
def cut_at_count(g, x):
    """Keeps as many slices as a test has hits."""
    axis = g.axis(x, least=1)
    hits = g.reduce_all("ReduceSum", g.cast(condition(g, x), "int64"))
    end = g.op("Reshape", hits, [1], dims=[1])
    return g.op("Slice", x, [0], end, [axis], dims=x.dims_with(axis, g.unknown_size(0, x.dims[axis].most)))
