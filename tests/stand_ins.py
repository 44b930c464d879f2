"""Quick stand-ins for a builder, as shell commands, and a model to fail them."""

import onnx

from harness import parse


def has_op(op):
    """A shell test for a node of this op: its op_type field, as protobuf spells it."""
    return f"LC_ALL=C grep -qaP '\\x22\\x{len(op):02x}{op}' \"$0\""


def builder(script):
    """`script` has the model in $0."""
    return ["--", "sh", "-c", script + '; echo stand-in > "$1"', "{}", "{engine}"]


def failing_on(*ops, otherwise="echo '[E] Error[2]: Internal Error (Assertion made_up failed.)'; exit 1"):
    return builder(f"if {' && '.join(map(has_op, ops))}; then {otherwise}; fi")


def chain(path, planted, length=60):
    """Layers with weights and a dynamic batch, and at the places that `planted` names, other unary ops."""
    layers = [
        f"[n{i}] v{i + 1} = " + (f"{planted[i]}(v{i})" if i in planted else f"Add(v{i}, w)" if i % 2 else f"Relu(v{i})")
        for i in range(length)
    ]
    weights = ", ".join(str(i / 100) for i in range(64))
    header = f"g (float[batch, 64] v0) => (float[batch, 64] v{length}) <float[64] w = {{{weights}}}>"
    onnx.save(parse(f"{header} {{ {' '.join(layers)} }}"), path)
    return path
