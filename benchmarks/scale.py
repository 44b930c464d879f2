"""How time and memory grow with nodes, findings, nesting, logs and weights. `scale.py 2` takes 2 GB of weights, not 8."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx

from measure import header, measure, result_of, row

CONSTANTS = "int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}"
BLOCKER = "axes{0} = Identity(one) {2} = Slice({1}, zero, two, axes{0})"
TURNS = 7
LOG_LINES = {
    "verbose": "[01/02/2024-10:00:00] [V] [TRT] Tactic: 0x{:016x} Time: 0.0{}\n",
    "warnings": "[01/02/2024-10:00:00] [W] [TRT] Missing scale and zero-point for tensor /layer.{1}/Conv_output_0\n",
    "unmarked text": "Epoch {1}: loss=0.{0} lr=0.001, step {1} of 50000, reading images/train/{1}.jpg\n",
}


def parse(body: str, inputs: str = "float[n, 2] v0") -> onnx.ModelProto:
    return onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g ({inputs}) => (float[n, 2] y) <{CONSTANTS}> {{ {body} }}'
    )


def nodes(count: int, path: Path) -> None:
    layer = "s{0} = Shape(v{0}) a{0} = Relu(v{0}) b{0} = Add(a{0}, v{0}) v{1} = Reshape(b{0}, s{0})\n"
    layers = count // 4
    onnx.save(
        parse("".join(layer.format(i, i + 1) for i in range(layers)) + BLOCKER.format(0, f"v{layers}", "y")), path
    )


def findings(count: int, path: Path) -> None:
    onnx.save(
        parse("\n".join(BLOCKER.format(i, f"v{i}", f"v{i + 1}") for i in range(count)) + f" y = Neg(v{count})"), path
    )


def nesting(depth: int, path: Path) -> None:
    body = BLOCKER.format(0, "v0", "r0")
    for i in range(depth):
        filler = " ".join(f"f{i}_{j + 1} = Neg({f'f{i}_{j}' if j else 'v0'})" for j in range(200))
        body = f"r{i + 1} = If(c) <then_branch = t () => (float[n, 2] r{i}) {{ {body} }}, else_branch = e () => (float[n, 2] f{i}_200) {{ {filler} }}>"
    onnx.save(parse(f"{body} y = Neg(r{depth})", "float[n, 2] v0, bool c"), path)


def log(megabytes: int, path: Path, line: str = LOG_LINES["verbose"]) -> None:
    block = "".join(line.format(i * 2654435761, i) for i in range(15000))
    with path.open("w") as file:
        file.writelines(block for _ in range((megabytes << 20) // len(block)))
        file.write("[01/02/2024-10:00:01] [E] Error[2]: Internal Error (Assertion engine != nullptr failed.)\n")


def weights(gigabytes: int, path: Path) -> None:
    rows, count = 1 << 23, gigabytes * 16
    layer = "g{0} = Gather(w{0}, ids) v{1} = Add(v{0}, g{0})\n"
    model = parse(
        "".join(layer.format(i, i + 1) for i in range(count)) + BLOCKER.format(0, f"v{count}", "y"),
        "float[n, 2] v0, int64[n] ids",
    )
    with path.with_name("weights").open("wb") as data:
        for i in range(count):
            tensor = model.graph.initializer.add(name=f"w{i}", data_type=1, dims=[rows, 2], data_location=1)
            for key, value in (("location", "weights"), ("offset", data.tell()), ("length", rows * 8)):
                tensor.external_data.add(key=key, value=str(value))
            data.write(b"\0\0\x80\x3f" * (rows * 2))
    path.write_bytes(model.SerializeToString())


def tenfold(make: Callable[[int, Path], None], size: int, folder: Path, *commands: list[object]) -> None:
    """The two sizes take turns, so that a change in the machine's speed falls on both."""
    paths = [folder / "once", folder / "ten-times"]
    for path, each in zip(paths, (size, size * 10)):
        make(each, path)
    for command in commands:
        turns = [[measure("trtmend", *command, path, patience=0.1) for path in paths] for _ in range(TURNS)]
        small, large = (sorted(figures, key=lambda figure: figure.seconds)[TURNS // 2] for figures in zip(*turns))
        assert max(small.status, large.status) < 2
        growth = f"{large.seconds / small.seconds:.1f}x, {large.megabytes / small.megabytes:.1f}x"
        row(f"`{command[0]}`", f"{make.__name__}: {size:,}", small, large, growth)


def main(folder: Path, gigabytes: int) -> None:
    path = folder / "input.onnx"
    check: list[object] = ["check", "-t", "8.6"]
    fix: list[object] = ["fix", "-t", "8.6", "-o", folder / "out.onnx"]
    header("Command", "Input", "Once", "Ten times", "Growth")
    for make, size in ((nodes, 20_000), (findings, 5_000), (nesting, 3)):
        tenfold(make, size, folder, check, [*fix, "--no-verify"])
    tenfold(log, 50, folder, ["explain"])

    header("`explain`, on 200 MB of", "MB a second")
    for kind, line in LOG_LINES.items():
        log(200, folder / "build.log", line)
        row(kind, round(200 / measure("trtmend", "explain", folder / "build.log", patience=5).seconds))

    weights(gigabytes, path)
    header(f"{gigabytes} GB of external weights", "")
    row("`check`", measure("trtmend", *check, path))
    row("`cp`", measure("cp", "--reflink=never", folder / "weights", folder / "copy"))
    (folder / "copy").unlink()
    row("`fix --no-verify`", measure("trtmend", *fix, path, "--no-verify"))
    proof = result_of(*fix, path)["proof"]
    row("the proof", proof["status"] + ", by region" * proof["by_region"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 8)
