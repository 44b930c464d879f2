"""Steps that keep the shape."""

from generator.graph import need, step


def partner(g, x):
    """A value of the same type that broadcasts to `x`."""

    def fits(other):
        pairs = zip(reversed(other.dims), reversed(x.dims))
        return other is not x and other.rank <= x.rank and all(a == 1 or a == b for a, b in pairs)

    others = [each for each in g.values if fits(each) and (each.type == x.type or not each.is_coarse)]
    others = [each for each in others if not (each.is_float and x.type.startswith("u"))]
    if others and g.sometimes(0.6):
        return g.cast(g.pick(*others), x.type)
    return g.random_constant(x.type, [size.fixed or 1 for size in x.dims[-1:] if g.sometimes(0.5)])


def condition(g, x):
    if x.type == "bool":
        return x
    other = partner(g, x)
    need(not x.is_coarse and not other.is_coarse)
    ops = ["Less", "Greater"] + ["LessOrEqual", "GreaterOrEqual", "Equal"] * (not x.is_float)
    return g.op(g.pick(*ops), x, other, dtype="bool")


step(5)(condition)


@step(12)
def activation(g, x):
    ops = "Relu Relu Sigmoid Tanh Erf Softplus Softsign HardSwish HardSigmoid Elu Selu LeakyRelu Celu Mish Gelu Sin Cos Atan"
    return g.op(g.pick(*ops.split()), x)


@step(3)
def unary(g, x):
    return g.op(g.pick("Abs", "Neg", "Identity", "Not", "BitwiseNot"), x)


@step(2)
def positive_unary(g, x):
    positive = g.op("Add", g.op("Abs", x), g.constant(1, x.type))
    return g.op(g.pick("Sqrt", "Log", "Reciprocal"), positive)


@step(3)
def rounding(g, x):
    need(not x.is_coarse)
    return g.op(g.pick("Floor", "Ceil", "Round", "Sign"), x)


@step(1)
def classify(g, x):
    return g.op(g.pick("IsNaN", "IsInf"), x, dtype="bool")


@step(9)
def arithmetic(g, x):
    return g.op(g.pick("Add", "Add", "Sub", "Mul", "Mul", "Min", "Max", "Sum", "Mean"), x, partner(g, x))


@step(3)
def division(g, x):
    divisor = g.constant(g.pick(2, 3, 2 if x.type.startswith("u") else -4), x.type)
    if x.is_coarse or g.sometimes(0.5):
        return g.op("Div", x, divisor)
    return g.op("Mod", x, divisor, fmod=int(x.is_float))


@step(1)
def power(g, x):
    return g.op("Pow", x, g.constant(g.pick(2, 3), g.pick(x.type, x.type, "float32", "int64")))


@step(5)
def logic(g, x):
    ops = ["And", "Or", "Xor", "Equal"] if x.type == "bool" else ["BitwiseAnd", "BitwiseOr", "BitwiseXor"]
    need(x.type == "bool" or g.sometimes(0.3))
    return g.op(g.pick(*ops), x, partner(g, x))


@step(4)
def where(g, x):
    return g.op("Where", condition(g, x), x, partner(g, x), dtype=x.type)


@step(7)
def cast(g, x):
    types = {"float32": 10, "float16": 3, "int32": 4, "int64": 4, "bool": 2, "float64": 1, "uint8": 0.5, "int16": 0.2}
    to = g.weighted(types)
    need(to != x.type and (to.startswith("float") or not x.is_coarse))
    need(not (x.is_float and to == "uint8"))  # Undefined below zero.
    return g.cast(x, to)


@step(2)
def clip(g, x):
    need(x.type != "bool")
    return g.op("Clip", x, g.constant(0, x.type) if g.sometimes(0.7) else None, g.constant(2, x.type))


@step(1)
def fake_quantization(g, x):
    need(x.type == "float32" and not x.is_coarse)
    dtype, offset = g.pick(("int8", 0), ("int8", 0), ("int8", 0), ("uint8", 128), ("int8", 3))
    scale, zero = g.constant(0.0625, "float32"), g.constant(offset, dtype)
    return g.op("DequantizeLinear", g.op("QuantizeLinear", x, scale, zero, dtype=dtype), scale, zero, dtype="float32")
