"""One function for each command. Keywords are the command line's flags."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from . import results
from ._program import Call, Error, FilePath, Model, Shapes, is_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

Names: TypeAlias = "str | Sequence[str]"
Inputs: TypeAlias = "FilePath | Mapping[str, Any] | Sequence[FilePath | Mapping[str, Any]]"


class ShapeOptions(TypedDict, total=False):
    min_shapes: Shapes
    """Such as `{"images": (1, 3, 224, 224)}`, or trtexec's text for it."""
    opt_shapes: Shapes
    max_shapes: Shapes
    report: FilePath
    """A file to write the result to as well, in the format that its name ends in."""


class CheckOptions(ShapeOptions, total=False):
    plugins: Names
    ignore: Names


class ProfileOptions(ShapeOptions, total=False):
    plugins: Names
    style: Literal["trtexec", "polygraphy", "python", "onnxruntime"]


class VerifyOptions(ShapeOptions, total=False):
    inputs: Inputs
    """Arrays by input name, or an .npz file of them, or a list of either, to prove on."""
    plugins: Names


class FixOptions(CheckOptions, total=False):
    allow: Names
    mend: Names
    bound: int | Names
    inputs: Inputs
    verify: bool


class ReduceOptions(CheckOptions, total=False):
    builder: Names
    """What goes after `--` on the command line."""
    ssh: str
    match: str
    jobs: int
    budget: int
    timeout: int


class BuildOptions(FixOptions, ReduceOptions, total=False):
    engine: FilePath


FLAGS = {"min_shapes": "minShapes", "opt_shapes": "optShapes", "max_shapes": "maxShapes", "plugins": "plugin"}


def _flags(call: Call, allowed: Any, options: Mapping[str, Any], **more: object) -> dict[str, object]:
    for name in options.keys() - allowed.__optional_keys__:
        raise TypeError(f"{call.command}() got an unexpected keyword argument {name!r}")
    flags = {FLAGS.get(name, name): value for name, value in options.items() if name != "builder"}
    flags["no-verify"] = not flags.pop("verify", True)
    if (inputs := flags.get("inputs")) is not None:
        samples = inputs if isinstance(inputs, (list, tuple)) else [inputs]
        flags["inputs"] = [_as_npz(each, call.folder / f"inputs{i}.npz") for i, each in enumerate(samples)]
    return flags | more


def _as_npz(sample: Any, path: Path) -> str:
    if is_path(sample):
        return str(os.fspath(sample))
    import numpy

    numpy.savez(path, **sample)
    return str(path)


def _builder(options: ReduceOptions) -> Sequence[str]:
    builder = options.get("builder", ())
    return shlex.split(builder) if isinstance(builder, str) else builder


def _lasting_output(model: Model, output: FilePath | None) -> FilePath | None:
    if output is None and not is_path(model):
        raise TypeError("a model that is given in memory needs an `output` path")
    return output


def check(model: Model, *, target: str | None = None, **options: Unpack[CheckOptions]) -> results.CheckResult:
    """Everything that the release will refuse or compute wrongly. `target="all"` gives what `survey` does."""
    kind = results.SurveyResult if str(target).lower() == "all" else results.CheckResult
    with Call("check") as call:
        return call.run(kind, [call.file(model)], _flags(call, CheckOptions, options, target=target))


def survey(model: Model, **options: Unpack[CheckOptions]) -> results.SurveyResult:
    """Which releases take the model as it is, which after `fix`, and which not at all."""
    with Call("check") as call:
        return call.run(results.SurveyResult, [call.file(model)], _flags(call, CheckOptions, options, target="all"))


def fix(
    model: Model, output: FilePath | None = None, *, target: str | None = None, **options: Unpack[FixOptions]
) -> results.FixResult:
    """Mends the model and proves the result. The model that is given never changes.

    With no `output`, a file's result is written beside it as MODEL.trt.onnx, and a model in memory's stays there: see `proto()`.
    """
    with Call("fix") as call:
        flags = _flags(call, FixOptions, options, target=target, output=output, python=sys.executable)
        result = call.run(results.FixResult, [call.file(model)], flags)
        if result.output is None:
            raise Error(result.text)
        if output is None and not is_path(model):
            result.content, result.output = Path(result.output).read_bytes(), None
        return result


def verify(original: Model, candidate: Model, **options: Unpack[VerifyOptions]) -> results.VerifyResult:
    """Whether two models compute the same."""
    with Call("verify") as call:
        files = [call.file(original, "original.onnx"), call.file(candidate, "candidate.onnx")]
        result = call.run(results.VerifyResult, files, _flags(call, VerifyOptions, options, python=sys.executable))
        if result.proof.status == "impossible":
            raise Error(result.proof.reason)
        return result


def explain(
    log: FilePath | bytes, model: Model | None = None, *, target: str | None = None, **options: Unpack[ShapeOptions]
) -> results.ExplainResult:
    """What a log's error means. A `str` with a space in it that names no file is the log itself."""
    if isinstance(log, str) and len(log.split()) > 1 and not os.path.exists(log):
        log = log.encode(errors="replace")
    with Call("explain") as call:
        files = [call.file(log, "build.log"), *([] if model is None else [call.file(model)])]
        return call.run(results.ExplainResult, files, _flags(call, ShapeOptions, options, target=target))


def profile(
    model: Model, line: str = "", *, target: str | None = None, **options: Unpack[ProfileOptions]
) -> results.ProfileResult:
    """Checks shapes against the model, and completes or proposes them. `line` is a pasted trtexec line, or its flags."""
    with Call("profile") as call:
        words = [call.file(model), line] if line else [call.file(model)]
        return call.run(results.ProfileResult, words, _flags(call, ProfileOptions, options, target=target))


def reduce(
    model: Model, output: FilePath | None = None, *, target: str | None = None, **options: Unpack[ReduceOptions]
) -> results.ReduceResult:
    """Cuts the model down to the few nodes on which a real builder fails."""
    with Call("reduce") as call:
        flags = _flags(
            call, ReduceOptions, options, target=target, output=_lasting_output(model, output), python=sys.executable
        )
        return call.run(results.ReduceResult, [call.file(model), *_builder(options)], flags)


def build(
    model: Model, output: FilePath | None = None, *, target: str | None = None, **options: Unpack[BuildOptions]
) -> results.BuildResult:
    """Mends the model and builds it, finding a way round whatever the builder still refuses."""
    with Call("build") as call:
        flags = _flags(
            call, BuildOptions, options, target=target, output=_lasting_output(model, output), python=sys.executable
        )
        return call.run(results.BuildResult, [call.file(model), *_builder(options)], flags)
