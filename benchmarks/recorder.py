"""`recorder.py FOLDER ARGUMENTS` is `python ARGUMENTS` for the ONNX Runtime worker, and tapes its requests."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def framed(request: object, arrays: bytes) -> bytes:
    header = json.dumps(request).encode()
    return len(header).to_bytes(8, "little") + header + arrays


def kept(model: Path, folder: Path) -> Path:
    """A draft or a scratch file is gone by the time that the tape is played."""
    if not model.parent.name.startswith(".trtmend-"):
        return model
    for file in model.parent.glob(f"{model.name}*"):
        shutil.copy(file, folder)
    return folder / model.name


def main(folder: Path) -> None:
    worker = subprocess.Popen([sys.executable, *sys.argv[2:]], stdin=subprocess.PIPE)
    assert worker.stdin
    with (folder / "tape").open("wb") as tape:
        while length := sys.stdin.buffer.read(8):
            request = json.loads(sys.stdin.buffer.read(int.from_bytes(length, "little")))
            arrays = sys.stdin.buffer.read(sum(array["size"] for array in request.get("arrays", [])))
            if "path" in request:
                request["path"] = list(bytes(kept(Path(os.fsdecode(bytes(request["path"]))), folder)))
            for reader in (tape, worker.stdin):
                reader.write(framed(request, arrays))
                reader.flush()


if __name__ == "__main__":
    main(Path(tempfile.mkdtemp(dir=sys.argv[1])))
