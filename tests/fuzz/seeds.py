"""Writes the fuzzer's first inputs: seeds.py model|log|shapes FOLDER. They come from the project's own cases."""

import re
import sys
from pathlib import Path

from cases import cases_in
from harness import ROOT, parse


def seeds(parser):
    if parser == "model":
        return [parse(case.text, case.opset).SerializeToString() for case in cases_in("rules") + cases_in("forms")]
    if parser == "shapes":
        return [b"x:1x3x2,y:1,size:3x2\n'x':2x3x4,y:2,size:6x4\nx:8x3x4,y:8,size:24x4", b"\nx:[1,3,4] y:scalar\n"]
    prefixes = ["[01/02/2024-10:00:00] [E] [TRT] ", "[E] Error[4]: ", "\x1b[31mERROR: ", "In node 3 (parseGraph): "]
    texts = [
        text
        for file in (ROOT / "tests").rglob("*.snap")
        for text in re.findall(r"= TensorRT[^:]*: (.*)", file.read_text())
    ]
    texts += [line for file in (ROOT / "tests").rglob("test_explain*.py") for line in file.read_text().split("\n\n")]
    return [
        f"[I] TensorRT version: 8.6.1\n{prefixes[i % 4]}{text}\n&&&& FAILED TensorRT.trtexec".encode()
        for i, text in enumerate(texts)
    ]


for number, seed in enumerate(seeds(sys.argv[1])):
    (Path(sys.argv[2]) / f"seed{number}").write_bytes(seed)
