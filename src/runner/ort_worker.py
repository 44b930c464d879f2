"""Loads and runs ONNX models for trtmend, which chooses the inputs and compares the outputs.

A message is its length, a JSON header, and the bytes of the arrays that the header lists.
It must run on Python 3.8.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
from typing import Any

# `python -c` would import from the current folder, which is the user's.
sys.path[:] = [entry for entry in sys.path if entry]

# By ONNX's numbers.
DTYPES = {1: "float32", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64", 9: "bool"}
DTYPES.update({10: "float16", 11: "float64", 12: "uint32", 13: "uint64"})
TYPE_NUMBERS = {name: number for number, name in DTYPES.items()}

MOST_SECONDS = 300

# If memory runs out, the kernel is to end this process, and none of the user's.
with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as eagerness:
    eagerness.write("1000")

requests = sys.stdin.buffer
answers = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)


class Runner:
    def __init__(self, path: str, reference: bool) -> None:
        self.path = path
        if reference:
            self.use_reference()
            return
        import onnxruntime as ort

        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.intra_op_num_threads = int(sys.argv[1])
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.disable_prepacking", "1")
        try:
            self.session: Any = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
            self.outputs = [output.name for output in self.session.get_outputs()]
            self.engine = "ONNX Runtime"
        except Exception as refusal:  # Its errors share no base class.
            # It lacks some kernels and the newest opsets. Any other refusal is the model's fault.
            lacks = ("NOT_IMPLEMENTED", "Unsupported model IR version", "official released", "ValidateOpset")
            lacks_ops = ("Batchwise recurrent operations", "ai.onnx.preview:")
            if not any(sign in str(refusal) for sign in lacks + lacks_ops):
                raise
            try:
                self.use_reference()
            except Exception:
                raise refusal from None

    def use_reference(self) -> None:
        import onnx.reference

        self.session = onnx.reference.ReferenceEvaluator(onnx.load(self.path))
        self.outputs = self.session.output_names
        self.engine = "ONNX's reference evaluator"

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(self.outputs, self.session.run(None, inputs)))


def decode(entry: dict[str, Any], data: bytes) -> Any:
    import numpy as np

    if entry["type"] not in DTYPES:
        raise TypeError("NumPy cannot hold the type of an input")
    return np.frombuffer(data, DTYPES[entry["type"]]).reshape(entry["dims"]).copy()


def encode(name: str, value: Any) -> tuple[dict[str, Any], bytes]:
    import numpy as np

    if isinstance(value, list) and value and isinstance(value[0], dict):  # ZipMap's scores, by label.
        value = np.array([[row[label] for label in sorted(row)] for row in value], "float32")
    is_array = isinstance(value, (np.ndarray, np.generic))
    number = TYPE_NUMBERS.get(value.dtype.name, 0) if is_array else 0
    with np.printoptions(threshold=sys.maxsize, precision=4):
        data = value.tobytes() if number else repr(value).encode()
    return {"name": name, "type": number, "dims": value.shape if is_array else [], "size": len(data)}, data


def spread_sequences(arrays: dict[str, Any]) -> dict[str, Any]:
    """The tensors of a sequence `y` become `y.0`, `y.1` and so on, as `fix` names them."""
    spread = {}
    for name, value in arrays.items():
        if isinstance(value, list) and value and hasattr(value[0], "dtype"):
            spread.update({f"{name}.{place}": element for place, element in enumerate(value)})
        else:
            spread[name] = value
    return spread


def answer(header: dict[str, Any], arrays: list[bytes]) -> None:
    message = json.dumps(header).encode()
    answers.writelines([len(message).to_bytes(8, "little") + message, *arrays])
    answers.flush()


def give_up() -> None:
    """A Loop may never end on inputs that trtmend made up."""
    answer({"error": f"a run took over {MOST_SECONDS} seconds; give real or smaller inputs", "machine": True}, [])
    os._exit(1)


def serve() -> None:
    runner: Any = None
    while length := requests.read(8):
        request = json.loads(requests.read(int.from_bytes(length, "little")))
        received = [(entry, requests.read(entry["size"])) for entry in request.get("arrays", [])]
        header: dict[str, Any] = {}
        encoded = []
        watchdog = threading.Timer(MOST_SECONDS, give_up)
        watchdog.start()
        try:
            path = os.fsdecode(bytes(request.get("path", [])))
            arrays = {}
            if request["do"] == "load":
                runner = None
                runner = Runner(path, request["reference"])
                header["engine"] = runner.engine
            elif request["do"] == "read":
                import numpy as np

                arrays = dict(np.load(path))
            else:
                arrays = runner.run({bytes(e["name"]).decode(): decode(e, data) for e, data in received})
            encoded = [encode(name, value) for name, value in spread_sequences(arrays).items()]
            header["arrays"] = [entry for entry, _ in encoded]
        except Exception as error:
            text = str(error).strip() or type(error).__name__
            if isinstance(error, ImportError):
                text = f"{sys.executable} cannot import {error.name}; install it, or give --python"
            is_machine = isinstance(error, (ImportError, MemoryError)) or "allocate memory" in text
            header = {"error": text[:600], "machine": is_machine or "bad_alloc" in text}
        watchdog.cancel()
        answer(header, [data for _, data in encoded])


serve()
