"""Asks a real TensorRT whether a model builds: TensorRT-RTX, which needs no GPU, or else the `tensorrt` package.

TRTMEND_TENSORRT names the Python module to use. As a program: rtx.py MODEL [--minShapes=... --optShapes=... --maxShapes=...]
"""

import functools
import hashlib
import importlib
import importlib.util
import json
import os
import re
import signal
import sys
import tempfile
import traceback
from dataclasses import astuple, dataclass
from pathlib import Path

TIME_LIMIT_SECONDS = 300
VERDICTS = Path(__file__).parent.parent / "build" / "verdicts"
# The dump of a failing node, and the search for a GPU.
NOISE = re.compile(r"\[E\] ModelImporter.cpp|catchCudaError")


@dataclass
class Verdict:
    returncode: int  # 0 if it built; negative for a signal.
    stderr: str

    @property
    def builds(self):
        return self.returncode == 0

    @property
    def reason(self):
        """The first error."""
        lines = (line for line in self.stderr.splitlines() if "[E]" in line and not NOISE.search(line))
        return next(lines, f"status {self.returncode}").split("[E] ")[-1]


@functools.cache
def library():
    usual = "tensorrt_rtx" if importlib.util.find_spec("tensorrt_rtx") else "tensorrt"
    return importlib.import_module(os.environ.get("TRTMEND_TENSORRT", usual))


def is_rtx():
    return hasattr(library(), "ComputeCapability")


def target():
    """The installed release, as `--target` takes it."""
    return "rtx-" * is_rtx() + ".".join(library().__version__.split(".")[:2])


def build(model, flags=()):
    """Builds in a forked child, since TensorRT may abort, and importing it costs more than a small build."""
    library()
    with tempfile.TemporaryFile() as log:
        child = os.fork()
        if child == 0:
            status = 1
            try:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(TIME_LIMIT_SECONDS)
                status = build_here(str(model), flags)
            except Exception:
                complain(traceback.format_exc())
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        log.seek(0)
        return Verdict(status, log.read().decode(errors="replace"))


def build_once(model, flags=()):
    """Like `build`, but a release is asked about the same bytes only once."""
    digest = hashlib.sha1(model.read_bytes() + " ".join(flags).encode()).hexdigest()
    stored = VERDICTS / library().__version__ / f"{digest}.json"
    if stored.exists():
        return Verdict(*json.loads(stored.read_text()))
    verdict = build(model, flags)
    stored.parent.mkdir(parents=True, exist_ok=True)
    draft = stored.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(astuple(verdict)))
    draft.replace(stored)
    return verdict


def complain(text):
    os.write(2, f"[E] {text}\n".encode())


def read_flag(flags, point):
    text = next((flag.partition("=")[2] for flag in flags if flag.startswith(f"--{point}Shapes")), "")
    items = [item.rpartition(":") for item in text.split(",") if item]
    return {name.strip("'"): [int(size) for size in re.findall(r"-?\d+", dims)] for name, _, dims in items}


def fill_profile(profile, network, flags):
    """As trtexec does, it copies a missing flag from another, and takes 1 for an input that is left out."""
    least, usual, most = (read_flag(flags, point) for point in ("min", "opt", "max"))
    points = [least or usual or most, usual or most or least, most or usual or least]
    for tensor in map(network.get_input, range(network.num_inputs)):
        if tensor.is_shape_tensor:
            ones = [1] * library().volume(tensor.shape)
            profile.set_shape_input(tensor.name, *[point.get(tensor.name, ones) for point in points])
        elif -1 in tensor.shape:
            smallest = [1 if size == -1 else size for size in tensor.shape]
            profile.set_shape(tensor.name, *[point.get(tensor.name, smallest) for point in points])
    return profile


def build_here(model, flags):
    trt = library()
    logger = trt.Logger(trt.Logger.ERROR)
    trt.init_libnvinfer_plugins(logger, "")
    builder = trt.Builder(logger)
    explicit_batch = getattr(trt.NetworkDefinitionCreationFlag, "EXPLICIT_BATCH", None)
    network = builder.create_network(0 if is_rtx() or explicit_batch is None else 1 << int(explicit_batch))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file(model):
        for i in range(parser.num_errors):
            complain(parser.get_error(i))
        return 1

    config = builder.create_builder_config()
    config.add_optimization_profile(fill_profile(builder.create_optimization_profile(), network, flags))
    if is_rtx():
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.SM89, 0)
    if builder.build_serialized_network(network, config) is None:
        complain("the build failed")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(build_here(sys.argv[1], sys.argv[2:]))
