"""A STAND-IN for TensorRT 8.2, which cannot run without its GPU. It builds nothing.

    stand_in_builder.py MODEL ENGINE

It aborts with the message of the public PointPillars reports if a model with a dynamic input holds a ScatterND. That
ScatterND is the cause is a suspicion; this program only lets the search be tested.
"""

import os
import sys
from pathlib import Path

import onnx

graph = onnx.load(sys.argv[1]).graph
print("[I] TensorRT version: 8.2.1", flush=True)
is_dynamic = any(not dim.dim_value for each in graph.input for dim in each.type.tensor_type.shape.dim)
if is_dynamic and any(node.op_type == "ScatterND" for node in graph.node):
    print(
        "trtexec: /root/gpgpu/MachineLearning/myelin/src/compiler/./ir/operand.h:166: myelin::ir::tensor_t*& "
        "myelin::ir::operand_t::tensor(): Assertion `is_tensor()' failed.",
        flush=True,
    )
    os.abort()
Path(sys.argv[2]).write_text("no engine: this came from a stand-in")
