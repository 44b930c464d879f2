"""Builds one engine with the `tensorrt` or `tensorrt_rtx` package, taking trtexec's flags. It must run on Python 3.8."""

from __future__ import annotations

import argparse
import ctypes
import importlib
import sys
from typing import Any

# `python -c` would import from the current folder, which is the user's.
sys.path[:] = [entry for entry in sys.path if entry]

POINTS = ("min", "opt", "max")


def shapes(text: str) -> dict[str, list[int]]:
    items = [item.rpartition(":") for item in text.split(",") if item]
    return {name.strip("'"): [int(n) for n in dims.split("x") if n not in ("", "scalar")] for name, _, dims in items}


def read_flags() -> argparse.Namespace:
    flags = argparse.ArgumentParser(prog="the Python builder")
    flags.add_argument("package")
    flags.add_argument("--onnx", required=True)
    flags.add_argument("--saveEngine")
    for point in POINTS:
        flags.add_argument(f"--{point}Shapes", dest=point, type=shapes, default={})
    flags.add_argument("--plugins", "--staticPlugins", action="append", default=[])
    flags.add_argument("--workspace", type=int, help="MiB")
    flags.add_argument("--computeCapability", default="89", help="for TensorRT-RTX")
    for switch in ("fp16", "bf16", "int8", "stronglyTyped", "verbose"):
        flags.add_argument(f"--{switch}", action="store_true")
    return flags.parse_args()


def configure(trt: Any, builder: Any, network: Any, flags: argparse.Namespace) -> Any:
    config = builder.create_builder_config()
    profile = builder.create_optimization_profile()
    for tensor in (network.get_input(i) for i in range(network.num_inputs)):
        is_shape = tensor.is_shape_tensor
        # As trtexec does, take 1 for whatever is not given.
        ones = [1] * trt.volume(tensor.shape) if is_shape else [1 if size == -1 else size for size in tensor.shape]
        points = [getattr(flags, point).get(tensor.name, ones) for point in POINTS]
        if is_shape or -1 in tensor.shape:
            (profile.set_shape_input if is_shape else profile.set_shape)(tensor.name, *points)
    config.add_optimization_profile(profile)
    for precision in ("fp16", "bf16", "int8"):
        if getattr(flags, precision):
            config.set_flag(getattr(trt.BuilderFlag, precision.upper()))
    if flags.workspace and hasattr(trt, "MemoryPoolType"):
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, flags.workspace << 20)
    elif flags.workspace:
        config.max_workspace_size = flags.workspace << 20
    if flags.package == "tensorrt_rtx":
        config.num_compute_capabilities = 1
        config.set_compute_capability(getattr(trt.ComputeCapability, f"SM{flags.computeCapability}"), 0)
    return config


def main() -> int:
    flags = read_flags()
    trt = importlib.import_module(flags.package)
    product = "TensorRT-RTX" if flags.package == "tensorrt_rtx" else "TensorRT"
    print(f"{product} version: {trt.__version__}", flush=True)
    for library in flags.plugins:
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    logger = trt.Logger(trt.Logger.VERBOSE if flags.verbose else trt.Logger.WARNING)
    trt.init_libnvinfer_plugins(logger, "")
    builder = trt.Builder(logger)
    wanted = ["EXPLICIT_BATCH"] * (product == "TensorRT") + ["STRONGLY_TYPED"] * flags.stronglyTyped
    known = trt.NetworkDefinitionCreationFlag.__members__
    network = builder.create_network(sum(1 << int(known[name]) for name in wanted if name in known))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file(flags.onnx):
        for index in range(parser.num_errors):
            print(parser.get_error(index), file=sys.stderr)
        return 1
    engine = builder.build_serialized_network(network, configure(trt, builder, network, flags))
    if engine is not None and flags.saveEngine:
        with open(flags.saveEngine, "wb") as file:
            file.write(engine)
    return int(engine is None)


sys.exit(main())
