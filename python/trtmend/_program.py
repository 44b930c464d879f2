"""Runs the native program. In a process of its own it holds no GIL, and a builder's crash cannot take a notebook down."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from .results import Result

ERROR_PREFIX = "trtmend: error: "


class Error(Exception):
    """trtmend could not do its job. A model that is merely blocked gives a result, not this."""


class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


class ExportedProgram(Protocol):
    """What `torch.onnx.export` returns."""

    @property
    def model_proto(self) -> ModelProto: ...


FilePath: TypeAlias = "str | os.PathLike[str]"
Model: TypeAlias = "FilePath | bytes | ModelProto | ExportedProgram"
Shapes: TypeAlias = "str | Mapping[str, Sequence[int]]"
R = TypeVar("R", bound=Result)


@functools.cache
def program() -> str:
    from importlib import metadata  # Slow to import.

    return os.environ.get("TRTMEND_PROGRAM") or next(
        str(file.locate()) for file in metadata.files("trtmend") or () if file.name == "trtmend"
    )


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def words(flag: str, value: object) -> Iterable[str]:
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if isinstance(value, Mapping):
        value = ",".join(f"'{name}':{'x'.join(map(str, shape))}" for name, shape in value.items())
    if isinstance(value, float):
        raise TypeError(f"give {flag[2:]} as text: as a number, 10.10 would be 10.1")
    return [f"{flag}={each}" for each in (value if isinstance(value, (list, tuple, set)) else [value])]


class Call:
    """One run of the program, and a folder for what was given in memory."""

    def __init__(self, command: str) -> None:
        self.command = command

    def __enter__(self) -> Call:
        self._folder = tempfile.TemporaryDirectory(prefix="trtmend-")
        self.folder = Path(self._folder.name)
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def file(self, given: Model, name: str = "model.onnx") -> str:
        if isinstance(given, (str, os.PathLike)):
            os.stat(given)  # For the usual exceptions.
            return os.fspath(given)
        content = getattr(given, "model_proto", given)
        if hasattr(content, "SerializeToString"):
            content = content.SerializeToString()
        if not isinstance(content, (bytes, bytearray, memoryview)):
            raise TypeError(f"expected a path, bytes or an onnx.ModelProto, not {type(given).__name__}")
        (self.folder / name).write_bytes(content)
        return str(self.folder / name)

    def run(self, kind: type[R], arguments: Iterable[str], flags: Mapping[str, object]) -> R:
        data, text = self.folder / "result.json", self.folder / "result.txt"
        command = [program(), self.command, f"--report={data}"]
        command += [word for name, value in flags.items() for word in words(f"--{name}", value)]
        with (
            text.open("wb") as output,
            subprocess.Popen([*command, "--", *arguments], stdout=output, stderr=subprocess.PIPE) as child,
        ):
            try:
                error = relay_progress(line.decode(errors="replace") for line in child.stderr or ())
            except BaseException:
                child.terminate()  # It ends its own children and removes its drafts.
                child.wait()
                raise
        if not data.exists():
            raise Error(self._tidy(error) or f"trtmend ended with status {child.returncode}")
        fields: dict[str, Any] = json.loads(data.read_bytes())
        return kind.load(fields, self._tidy(text.read_text(encoding="utf-8", errors="replace")))

    def _tidy(self, text: str) -> str:
        return text.replace(f"{self.folder}{os.sep}", "").rstrip()


def relay_progress(lines: Iterable[str]) -> str:
    """Passes on all but the error, which it returns."""
    error = ""
    for line in lines:
        if error or line.startswith(ERROR_PREFIX):
            error += line
        else:
            sys.stderr.write(line)
    return error.removeprefix(ERROR_PREFIX)
