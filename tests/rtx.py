"""Asks a real TensorRT-RTX whether a model builds. It needs no GPU.

As a program: rtx.py MODEL [--minShapes=... --optShapes=... --maxShapes=...]
"""

import subprocess
import sys


def build(model, flags=()):
    """Builds in a child process, since TensorRT may abort. The status is 0 if it built."""
    return subprocess.run([sys.executable, __file__, model, *flags], capture_output=True, text=True, errors="replace")


def read_flag(flags, point):
    text = next((flag.partition("=")[2] for flag in flags if flag.startswith(f"--{point}Shapes")), "")
    items = [item.rpartition(":") for item in text.split(",") if item]
    return {name.strip("'"): [int(size) for size in dims.split("x") if size.isdigit()] for name, _, dims in items}


def main(model, *flags):
    import tensorrt_rtx as trt

    logger = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(logger)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file(model):
        sys.exit("\n".join(str(parser.get_error(i)) for i in range(parser.num_errors)))

    points = [read_flag(flags, point) for point in ("min", "opt", "max")]
    profile = builder.create_optimization_profile()
    for i in range(network.num_inputs):
        tensor = network.get_input(i)
        # As trtexec does, take 1 for whatever is not given.
        if tensor.is_shape_tensor:
            ones = [1] * trt.volume(tensor.shape)
            profile.set_shape_input(tensor.name, *[point.get(tensor.name, ones) for point in points])
        elif -1 in tensor.shape:
            smallest = [1 if size == -1 else size for size in tensor.shape]
            profile.set_shape(tensor.name, *[point.get(tensor.name, smallest) for point in points])
    config = builder.create_builder_config()
    config.add_optimization_profile(profile)
    config.num_compute_capabilities = 1
    config.set_compute_capability(trt.ComputeCapability.SM89, 0)
    if builder.build_serialized_network(network, config) is None:
        sys.exit("the build failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
