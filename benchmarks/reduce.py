"""`reduce` beside `polygraphy debug reduce`: on real faults of TensorRT-RTX, and on faults planted in large models."""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx

from corpus_models import CorpusModel
from harness import ROOT, nodes
from measure import header, result_of, row

REAL = {
    "silero-vad": "kUNDEFINED",
    "llama-opset23-dynamo": "is_decomposable",
    "resnet-qdq-symmetric": "myelinTypeFloat",
    "topk-4096-keypoints": "3840",
}
PLANTED = ["swin", "rt-detr", "detr", "wenet-encoder", "whisper-dynamo", "t5", "convnext", "mobilenet-v3"]
PEER_SECONDS = 60


def node_count(path: Path) -> int:
    return sum(node.op_type != "Constant" for node in nodes(onnx.load(path).graph))


def polygraphy(model: CorpusModel, check: list[str], pattern: str, folder: Path) -> tuple[int, int | None]:
    """Its builds and its result's nodes. It needs static shapes."""
    shapes = [f"{name}:{spec['opt']}".replace(" ", "") for name, spec in model.inputs.items()]
    result = folder / "theirs.onnx"
    result.unlink(missing_ok=True)
    command = [
        "timeout",
        str(PEER_SECONDS),
        "polygraphy",
        "debug",
        "reduce",
        str(model.path),
        "-o",
        str(result),
        "--mode=bisect",
    ]
    command += ["--model-input-shapes", *shapes, "--fail-regex", pattern, "--check", *check, "polygraphy_debug.onnx"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    return log.count("Running check command"), node_count(result) if result.exists() else None


def compare(model: CorpusModel, check: list[str], pattern: str, folder: Path) -> None:
    their_builds, their_nodes = polygraphy(model, check, pattern, folder)
    # With every rule off, so that the analysis gives no hint.
    rules = ",".join(rule["id"] for rule in result_of("rules")["rules"])
    command = ["trtmend", "reduce", str(model.path), "-o", f"{folder}/ours.onnx", "--ignore", rules, *model.flags]
    log = subprocess.run([*command, "--", *check, "{}", "{shapes}"], capture_output=True, text=True)
    needed = re.search(r"It needs only (\d+)", log.stdout)
    assert needed, log.stderr
    adopted = [
        (int(build), int(size)) for build, size in re.findall(r"^build (\d+).*\n  kept: (\d+)", log.stderr, re.M)
    ]
    as_small = next((build for build, size in adopted if size <= (their_nodes or 0)), "-")
    builds = len(re.findall(r"^build \d+", log.stderr, re.M))
    row(model, node_count(model.path), their_builds, their_nodes or "no result", as_small, builds, needed[1])


def planted_fault(model: CorpusModel) -> list[str]:
    """A stand-in builder that refuses one node, chosen at random, and does not say which."""
    graph = onnx.load(model.path).graph
    name = random.Random(model.name).choice([node.name for node in graph.node if node.op_type != "Constant"])
    field = rf"\x1a\x{len(name):02x}\Q{name}\E"
    return ["sh", "-c", f"""if LC_ALL=C grep -qazP '{field}' "$0"; then echo refused; exit 1; fi"""]


def main(folder: Path) -> None:
    header(
        "Model",
        "Nodes",
        "Polygraphy's builds",
        "Its nodes",
        "Our builds to get as small",
        "All our builds",
        "Our nodes",
    )
    for model in map(CorpusModel, sys.argv[1:] or [*REAL, *PLANTED]):
        if model.name in REAL:
            compare(model, [sys.executable, str(ROOT / "tests" / "rtx.py")], REAL[model.name], folder)
        else:
            compare(model, planted_fault(model), "refused", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
