"""What the tests share: the built programs, and models written as ONNX text."""

import json
import os
import subprocess
import sys
from pathlib import Path

import onnx

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("TRTMEND_BUILD", ROOT / "build" / "dev")).resolve()
# A sanitizer would otherwise end with status 1, which passes for "something blocks".
os.environ.update(ASAN_OPTIONS="abort_on_error=1", UBSAN_OPTIONS="abort_on_error=1")
# The program looks for `python3` on the path.
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def trtmend(*arguments, **options):
    command = [BUILD / "trtmend", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=ENVIRONMENT, **options)


def report(*arguments, **options):
    """The JSON result of a command, with its exit status added."""
    done = trtmend(arguments[0], "--format", "json", *arguments[1:], **options)
    assert done.stdout, done.stderr
    return {**json.loads(done.stdout), "status": done.returncode}


def tool(name, *arguments):
    done = subprocess.run([BUILD / "tests" / name, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def parse(text, opset=17):
    """A model from a graph in ONNX's text syntax. The header may be left out."""
    if not text.lstrip().startswith("<"):
        domains = '"com.microsoft": 1, ' * ("com.microsoft." in text) + '"ai.onnx.ml": 1, ' * ("ai.onnx.ml." in text)
        text = f'<ir_version: {8 if opset < 19 else 10}, opset_import: [{domains}"": {opset}]>\n{text}'
    return onnx.parser.parse_model(text)


def save(path, text, opset=17):
    onnx.save(parse(text, opset), path)
    return path


def nodes(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes(attribute.g)


def op_types(path):
    return {node.op_type for node in nodes(onnx.load(path, load_external_data=False).graph)}
