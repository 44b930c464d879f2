"""What repairs cost: ONNX Runtime's time and peak memory at max shapes, over the original's. Arguments name corpus models."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import onnxruntime

from corpus_models import CorpusModel, all_models
from measure import header, median_seconds, result_of, row

ONNX_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}


def run_here(name: str, path: str) -> None:
    """With ONNX Runtime's optimiser on, as a builder's would be."""
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    given = CorpusModel(name).feeds("max")
    feeds = {
        each.name: given[each.name].astype(ONNX_TYPES.get(each.type, each.type[7:-1])) for each in session.get_inputs()
    }
    session.run(None, feeds)
    print(median_seconds(lambda: session.run(None, feeds), patience=0.3))


def cost(name: str, path: Path) -> tuple[float, float] | None:
    child = subprocess.Popen(
        [sys.executable, __file__, "--here", name, path], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    return (float(child.communicate()[0]), usage.ru_maxrss) if status == 0 else None


def main(output: Path) -> None:
    header("Model", "Original", "Time", "Memory", "What `fix` said")
    ratios = []
    for model in [CorpusModel(name) for name in sys.argv[1:]] or all_models():
        fixed = result_of("fix", model.path, "-o", output, "-t", "rtx-1.4", "--allow=all", "--no-verify", *model.flags)
        if not model.runs or not fixed["changed"] or fixed["blocked"]:
            continue
        before, after = cost(model.name, model.path), cost(model.name, output)
        if before is None or after is None:
            row(model, "", "", "", "(ONNX Runtime does not run it)")
            continue
        ratios.append((after[0] / before[0], after[1] / before[1]))
        notes = (
            {note for finding in fixed["findings"] for note in finding["fix"]["notes"]} if max(ratios[-1]) > 2 else ()
        )
        row(model, f"{before[0] * 1000:.3g} ms", *(f"{ratio:.2f}x" for ratio in ratios[-1]), "; ".join(notes))
    row(f"Median of {len(ratios)}", "", *(f"{statistics.median(column):.2f}x" for column in zip(*ratios)), "")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        run_here(*sys.argv[2:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch) / "out.onnx")
