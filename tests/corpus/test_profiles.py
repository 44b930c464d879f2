"""Holds `profile` to ONNX Runtime and to a real builder."""

import os

import numpy as np
import pytest

import rtx
from corpus_models import POINTS, CorpusModel, all_models, make_array, session
from harness import report, trtmend
from seeded_profiles import draw

# docs/profile.md gives the figure for 500.
SEEDS = range(int(os.environ.get("TRTMEND_PROFILES", 60)))
# Their shapes are as simple as those of a smaller sibling, and each takes many seconds to run.
SLOW = {"bert-base", "llama-80-layers", "maskrcnn", "retinanet"}
RUNNABLE = [m for m in all_models() if m.runs and (m.name not in SLOW or "TRTMEND_PROFILES" in os.environ)]


def wenet(least_batch):
    flags = [f"--minShapes=speech:{least_batch}x16x80", "--optShapes=speech:4x256x80", "--maxShapes=speech:16x256x80"]
    return trtmend("profile", CorpusModel("wenet-encoder").path, "--target", "8.2", *flags)


def test_wenet_lacks_its_lengths():
    done = wenet(4)
    assert done.returncode == 1
    assert "`speech_lengths` was left out, which pins `B` to 1" in done.stdout
    assert done.stdout.split()[-3:] == [
        "--minShapes=speech:4x16x80,speech_lengths:4",
        "--optShapes=speech:4x256x80,speech_lengths:4",
        "--maxShapes=speech:16x256x80,speech_lengths:16",
    ]


def test_wenet_builds_from_batch_1_and_runs_only_there():
    done = wenet(1)
    assert done.returncode == 0 and "only batch 1 could ever run" in done.stdout


def feed(spec, entry, point):
    if entry is None:
        return make_array(spec, "min", np.random.default_rng(0))
    if entry["shape_tensor"]:
        return np.reshape(entry[point], spec[point]).astype(spec["dtype"])
    spec = {**spec, point: entry[point]}
    if isinstance(spec.get("fill"), dict):  # Lengths, which were chosen for other shapes.
        spec["fill"] = 1
    return make_array(spec, point, np.random.default_rng(0))


@pytest.mark.parametrize("model", RUNNABLE, ids=str)
def test_a_proposed_profile_runs(model):
    result = report("profile", model.path)
    assert result["status"] == 0
    (profile,) = result["profiles"]
    runtime = session(model.path)
    for point in POINTS if profile else ():
        runtime.run(None, {name: feed(spec, profile.get(name), point) for name, spec in model.inputs.items()})


def test_the_verdict_is_the_builders():
    missed = []
    for seed in SEEDS:
        model, change, flags = draw(seed)
        builds = rtx.build(model.path, flags).builds
        passes = report("profile", model.path, "--target", rtx.target(), *flags)["status"] == 0
        assert passes or not builds, f"a good profile was refused: {model} {flags}"
        if passes != builds:
            missed.append((seed, model.name, change))
    print(f"{len(SEEDS) - len(missed)} of {len(SEEDS)} agree; missed: {missed}")
    assert len(missed) <= len(SEEDS) // 100
