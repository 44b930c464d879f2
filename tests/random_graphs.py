"""Puts random models through trtmend, and prints each one that goes wrong.

random_graphs.py check 0 5000    does `check` agree with the installed TensorRT?
random_graphs.py fix 0 5000      does `fix` end, write a valid model, and keep the results?
random_graphs.py build 0 5000    does the installed TensorRT build what `fix` says is mended?
random_graphs.py show 17         prints that seed's model and shape flags
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

import agreement
import rtx
from corpus_models import session
from generator import generate
from harness import nodes, report

TARGETS = ["8.2", "10.3", "rtx-1.4"]
TIME_LIMIT_SECONDS = 120
# These liberties keep the interface, so results can be compared one to one.
ALLOW = "profile,precision"
# Starting ONNX Runtime costs more than all the rest, so only some runs make their own proof too.
PROVE_EVERY = 10


def saved(model, folder):
    onnx.save(model.proto, folder / "model.onnx")
    return folder / "model.onnx"


def runner(path):
    try:
        return session(path)
    except NoKernel:
        return ReferenceEvaluator(str(path))


def difference(model, mended):
    """Compares the results without trtmend's own proof. Returns the first that differs."""
    original, candidate = session(model.proto.SerializeToString()), runner(mended)
    tolerance = 3e-2 if uses_float16(model.proto.graph) else 2e-4
    for feed in model.feeds():
        for output, old, new in zip(model.proto.graph.output, original.run(None, feed), candidate.run(None, feed)):
            if (old.dtype, old.shape) != (new.dtype, new.shape):
                return f"{output.name} was {old.dtype}{old.shape} and is {new.dtype}{new.shape}"
            scale = np.abs(old).max(initial=1) if old.dtype.kind == "f" else 0
            if not np.allclose(old, new, rtol=0, atol=tolerance * float(scale)):
                return f"{output.name} differs by {np.abs(old.astype(float) - new).max():.3g}"
    return None


def uses_float16(graph):
    types = [each.type.tensor_type.elem_type for each in graph.input]
    types += [node.attribute[0].i for node in nodes(graph) if node.op_type == "Cast"]
    return onnx.TensorProto.FLOAT16 in types


def try_check(model, folder):
    comparison = agreement.compare(saved(model, folder), model.flags)
    yield comparison.outcome, None if comparison.outcome in ("builds", "refused", "needs a GPU") else str(comparison)


def fix(model, folder, target, *options):
    arguments = [saved(model, folder), "-o", folder / "out.onnx", "--target", target, *model.flags, *options]
    return report("fix", *arguments, timeout=TIME_LIMIT_SECONDS)


def outcome_of_fix(model, folder, target):
    try:
        result = fix(model, folder, target, "--allow", ALLOW, *["--no-verify"] * (model.seed % PROVE_EVERY != 0))
    except subprocess.TimeoutExpired:
        return "endless", "it did not end"
    except AssertionError as error:
        return "broke", str(error)
    if result["status"] == 2:
        return "proof failed", result["proof"]["reason"]
    if result["changed"]:
        try:
            onnx.checker.check_model(folder / "out.onnx", full_check=True)
            if differs := difference(model, folder / "out.onnx"):
                return "changed result", differs
        except Exception as error:
            return "invalid", str(error)
    return "still blocked" if result["blocked"] else "mended" if result["changed"] else "nothing to do", None


def try_fix(model, folder):
    for target in TARGETS:
        outcome, fault = outcome_of_fix(model, folder, target)
        yield f"{outcome} on {target}", fault and f"{outcome} on {target}: {fault[:300]}"


def try_build(model, folder):
    result = fix(model, folder, rtx.target(), "--allow", "all", "--no-verify")
    if result["blocked"] or not result["changed"]:
        yield "still blocked" if result["blocked"] else "nothing to do", None
    else:
        verdict = rtx.build_once(folder / "out.onnx", model.flags)
        yield ("mended and built", None) if verdict.builds else ("mended but refused", verdict.reason[:300])


TRIALS = {"check": try_check, "fix": try_fix, "build": try_build}


def run(trial, seeds, outcomes=None):
    """Yields a line for each fault, and counts every outcome in `outcomes`."""
    outcomes = Counter() if outcomes is None else outcomes
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            for outcome, fault in TRIALS[trial](generate(seed), Path(folder)):
                outcomes[outcome] += 1
                if fault:
                    yield f"seed {seed}: {' '.join(fault.split())}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trial", choices=[*TRIALS, "show"])
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1)
    parser.add_argument("-o", "--output", help="where `show` saves the model")
    arguments = parser.parse_args()
    if arguments.trial == "show":
        model = generate(arguments.first)
        print(onnx.printer.to_text(model.proto), *model.flags)
        return arguments.output and onnx.save(model.proto, arguments.output)
    outcomes, status = Counter(), 0
    for line in run(arguments.trial, range(arguments.first, arguments.first + arguments.count), outcomes):
        print(line, flush=True)
        status = 1
    print(agreement.summary(outcomes) if arguments.trial == "check" else dict(sorted(outcomes.items())))
    return status


if __name__ == "__main__":
    sys.exit(main())
