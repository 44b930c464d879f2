"""`check` and `fix` beside their peers, and the other commands alone. Arguments name other models or files."""

import statistics
import sys
import tempfile
from pathlib import Path

import trtmend
from corpus_models import SHARED, CorpusModel
from measure import Figure, header, measure, median_seconds, result_of, row, run

MODELS = ["sam2-decoder", "piper", "maskrcnn", "bert-base", "llama-80-layers"]
MODELS += ["rt-detr", "minilm-quantized", "whisper-dynamo", "wenet-encoder", "swin"]
WORKER = Path(__file__).parent.parent / "src" / "runner" / "ort_worker.py"
RECORDER = Path(__file__).parent / "recorder.py"
ONNXSCRIPT = "import sys, onnx, onnxscript.optimizer as o; onnx.save(o.optimize(onnx.load(sys.argv[1])), sys.argv[2])"


def target_with_work(model: Path, output: Path) -> str:
    fixes = (
        (t, result_of("fix", model, "-o", output, "-t", t, "--allow=all", "--no-verify")) for t in ("8.6", "8.2", "8.0")
    )
    return next((target for target, result in fixes if result["changed"]), "")


def fastest_rewriter(model: Path, output: Path) -> tuple[str, Figure]:
    """Each is stopped once it has lost."""
    commands: dict[str, list[object]] = {
        "onnxslim": ["onnxslim", model, output],
        "onnxsim": ["onnxsim", model, output],
        "onnxscript": [sys.executable, "-c", ONNXSCRIPT, model, output],
        "Polygraphy": ["polygraphy", "surgeon", "sanitize", "--fold-constants", model, "-o", output],
    }
    best = ("none finished", Figure(30, 0, 0))
    for name, command in commands.items():
        # Some leave files where they run.
        figure = measure("env", "-C", output.parent, "timeout", "--signal=KILL", best[1].seconds, *command)
        if figure.status == 0 and figure.seconds < best[1].seconds:
            best = (name, figure)
    return best


def bare_runs(fix: list[object], folder: Path) -> float:
    """Records what `fix` asks of ONNX Runtime, and plays it back with nothing else, one model after the other."""
    with tempfile.TemporaryDirectory(dir=folder) as tapes:
        python = Path(tapes) / "python"
        python.write_text(f'#!/bin/sh\nexec {sys.executable} {RECORDER} {tapes} "$@"\n')
        python.chmod(0o755)
        run([*fix, "--python", python])
        replay = f"for tape in {tapes}/*/tape; do {sys.executable} {WORKER} 0 < $tape; done"
        return measure("sh", "-c", replay).seconds


def compare(name: str, folder: Path) -> dict[str, float]:
    model = Path(name).resolve() if name.endswith(".onnx") else CorpusModel(name).path
    name, output = model.stem, folder / "out.onnx"
    target = target_with_work(model, output)
    if not target:
        row(name, "`fix` has no work")
        return {}
    peer = measure("trtcheck", model, "--target-trt", "8.6")
    check = measure("trtmend", "check", model, "-t", target)
    rewriter_name, rewriter = fastest_rewriter(model, output)
    fix: list[object] = ["trtmend", "fix", model, "-o", output, "-t", target, "--allow=all"]
    unproved, proved = measure(*fix, "--no-verify"), measure(*fix)
    bare = bare_runs(fix, folder)
    in_python = median_seconds(lambda: trtmend.check(model, target=target))
    fix_in_python = median_seconds(lambda: trtmend.fix(model, output, target=target, allow="all", verify=False))
    row(name, target, check, peer, unproved, f"{proved.seconds:.3g} s", f"{rewriter} ({rewriter_name})")
    return {
        "trtcheck / `check`": peer.seconds / check.seconds,
        "trtcheck / `trtmend.check()`": peer.seconds / in_python,
        "rewriter / `fix --no-verify`": rewriter.seconds / unproved.seconds,
        "rewriter / `trtmend.fix(verify=False)`": rewriter.seconds / fix_in_python,
        "rewriter / `fix`": rewriter.seconds / proved.seconds,
        "`fix` / its bare ONNX Runtime runs": proved.seconds / bare,
    }


def other_commands() -> None:
    small, large = CorpusModel("sam2-decoder").path, CorpusModel("llama-80-layers").path
    log = max((SHARED / "logs" / "whole").glob("*.log"), key=lambda file: file.stat().st_size)
    header("Command", "Program", "Python")
    for model in (small, large):
        in_python = median_seconds(lambda: trtmend.profile(model))  # noqa: B023
        row(f"`profile {model.stem}`", measure("trtmend", "profile", model), f"{in_python:.3g} s")
        in_python = median_seconds(lambda: trtmend.survey(model))  # noqa: B023
        row(f"`check {model.stem} --target all`", measure("trtmend", "check", model, "-t", "all"), f"{in_python:.3g} s")
    row(
        f"`explain`, {log.stat().st_size >> 10} KB",
        measure("trtmend", "explain", log),
        f"{median_seconds(lambda: trtmend.explain(log)):.3g} s",
    )


def main() -> None:
    header("Model", "Target", "`check`", "trtcheck", "`fix --no-verify`", "`fix`", "Fastest rewriter")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [each for name in sys.argv[1:] or MODELS if (each := compare(name, Path(folder)))]
    header("Ratio of times", "Geometric mean", "Least", "Greatest")
    for name in ratios[0]:
        column = [each[name] for each in ratios]
        row(name, *(f"{figure:.3g}" for figure in (statistics.geometric_mean(column), min(column), max(column))))
    other_commands()


if __name__ == "__main__":
    main()
