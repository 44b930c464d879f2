"""The docs' commands and code run, and their links lead somewhere."""

import re
import subprocess
import sys

import pytest

from doc_commands import EXAMPLES, PAGES, blocks
from harness import BUILD, ROOT, save

MODEL = """g (float[n, 3, h, w] x) => (float[n, 2, h, w] y) <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}>
    { axes = Identity(one) y = Slice(x, zero, two, axes) }"""
PLUGIN_LOG = """&&&& RUNNING TensorRT.trtexec [TensorRT v101600] # trtexec --onnx=model.onnx --plugins=./AddScalarPlugin.so
[E] In node 0 with name: add and operator: AddScalar (checkFallbackPluginImporter): INVALID_NODE: creator && "Plugin not found, are the plugin name, version, and namespace correct?"
"""
STAND_IN_TRTEXEC = """#!/bin/sh
echo '[I] TensorRT version: 8.6.1'
for word; do case $word in
  --onnx=*) if grep -qa Identity "${word#*=}"; then echo '[E] This version of TensorRT does not support dynamic axes.'; exit 1; fi;;
  --saveEngine=*) echo stand-in > "${word#*=}";;
esac; done
"""


@pytest.fixture
def folder(tmp_path):
    """Holds the files that the docs name."""
    save(tmp_path / "model.onnx", MODEL)
    save(tmp_path / "model.trt.onnx", MODEL)
    (tmp_path / "options.txt").write_text("--optShapes=x:2x3x8x8")
    (tmp_path / "build.log").write_text("[E] This version of TensorRT does not support dynamic axes.\n")
    (tmp_path / "plugin.log").write_text(PLUGIN_LOG)
    (tmp_path / "examples").mkdir()
    for example in (ROOT / "examples").glob("*.onnxtxt"):
        (tmp_path / "examples" / example.name).write_bytes(example.read_bytes())
    (tmp_path / "trtexec").write_text(STAND_IN_TRTEXEC)
    (tmp_path / "trtexec").chmod(0o755)
    return tmp_path


@pytest.mark.parametrize("example", [each for each in EXAMPLES if not each.corpus_model], ids=str)
def test_command(example, folder):
    example.run(folder)


def test_python(folder):
    environment = {"PYTHONPATH": ROOT / "python", "TRTMEND_PROGRAM": BUILD / "trtmend"}
    (code,) = blocks(ROOT / "docs" / "python.md", "python")
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert "Proved" in done.stdout, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
