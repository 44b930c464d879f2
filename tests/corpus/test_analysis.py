"""The analysis never lies: each type, size and value that it infers is what ONNX Runtime computes."""

import collections
import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from corpus_models import POINTS, all_models, session
from harness import nodes, tool

MODELS = all_models()
totals = collections.Counter()


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_round_trip(model, tmp_path):
    tool("rewrite_unchanged", model.path, tmp_path / "copy.onnx")
    assert onnx.load(tmp_path / "copy.onnx") == onnx.load(model.path)
    (tmp_path / "copy.onnx").unlink()


def expose_shapes(graph, claims):
    """Makes `graph` compute the shape of each value in it, and in its bodies. Returns {value: its shape's name}."""
    exposed = {}
    for output in graph.output:  # Exporters declare wrong shapes, and ONNX Runtime would believe them.
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")
    for node in list(graph.node):
        for name in node.output:
            if name in claims and (claims[name]["rank"] >= 0 or graph.name == "main"):
                exposed[name] = f"shape of {name}"
                graph.node.append(helper.make_node("Shape", [name], [exposed[name]]))
        bodies = [attribute.g for attribute in node.attribute if attribute.HasField("g")]
        for body, inner in [(body, expose_shapes(body, claims)) for body in bodies]:
            for name, shape in inner.items():
                exposed[name] = f"{shape}, outside"
                node.output.append(exposed[name])
                for each in bodies:
                    result = shape if each is body else f"{shape}, not taken"
                    each.output.append(helper.make_tensor_value_info(result, TensorProto.INT64, None))
                    if each is not body:
                        absent = onnx.numpy_helper.from_array(np.full(max(claims[name]["rank"], 1), -1))
                        each.node.append(helper.make_node("Constant", [], [result], value=absent))
    return exposed


def number(value):
    return None if isinstance(value, float) and not np.isfinite(value) else value + 0


@pytest.mark.parametrize("model", [model for model in MODELS if model.runs], ids=str)
def test_facts_are_true(model, tmp_path):
    proto = onnx.load(model.path)
    graph = proto.graph
    graph.name = "main"
    # Sibling bodies may use one name for two values.
    uses = collections.Counter(name for node in nodes(graph) for name in node.output)
    claims = {name: claim for name, claim in json.loads(tool("audit_facts", model.path)).items() if uses[name] == 1}
    top = [name for node in graph.node for name in node.output if name in claims]
    shapes = expose_shapes(graph, claims)
    del graph.output[:], graph.value_info[:]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in [*top, *shapes.values()])
    runtime = session(proto.SerializeToString())
    types = {output.name: output.type[len("tensor(") : -1].upper() for output in runtime.get_outputs()}
    small = [name for name in top if claims[name]["contents"]]

    for point in POINTS:
        feeds = model.feeds(point)
        wanted = [*small, *shapes.values()]
        results = dict(zip(wanted, runtime.run(wanted, feeds)))
        seen = {name: {"shape": array.shape} for name, array in feeds.items()}
        for name, shape in shapes.items():
            rank = results[shape].shape[-1]
            runs = [run for run in results[shape].reshape(-1, rank).tolist() if -1 not in run] if rank else [[]]
            if runs and (rank or name in types):
                seen[name] = {"shape": runs[-1]}
        for name in top:
            seen[name]["type"] = TensorProto.DataType.Value(types[name])
        for name, array in [*feeds.items(), *((name, results[name]) for name in small)]:
            if array.size <= 64:
                seen[name]["values"] = [number(value) for value in array.ravel().tolist()]
        (tmp_path / "seen.json").write_text(json.dumps(seen))
        audit = json.loads(tool("audit_facts", model.path, tmp_path / "seen.json"))
        assert audit.pop("lies")[:5] == [], point
        totals.update(audit)
    print(f"{audit['dims'] - audit['resolved']} of {audit['dims']} sizes unresolved")


def test_most_sizes_are_resolved(capsys):
    share = totals["resolved"] / totals["dims"]
    with capsys.disabled():
        print(f"\n{share:.2%} of {totals['dims']} sizes resolved; {totals['elements']} elements checked")
    assert share >= 0.99
