"""Formats, several models at once, and manners at a terminal."""

import html.parser
import json
import os
import pty
import shlex
import subprocess

import onnx
import pytest

from harness import BUILD, ENVIRONMENT, parse, report, save, trtmend
from stand_ins import failing_on

BLOCKED = """g (float[n, 6] x) => (float[n, 2] y) <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}>
    { axes = Identity(one) y = Slice(x, zero, two, axes) }"""
HOSTILE = '<script>alert("x")</script> $(touch gotcha) `id`; \x1b[31m\x9b2J 节点 {0} [a](b)'


@pytest.fixture
def hostile(tmp_path):
    model = parse(BLOCKED)
    model.graph.node[1].name = HOSTILE
    model.graph.input[0].name = model.graph.node[1].input[0] = "in $(touch gotcha) 输入"
    onnx.save(model, tmp_path / "it's $(touch gotcha).onnx")
    return tmp_path / "it's $(touch gotcha).onnx"


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("command", ["check", "fix"])
def test_names_stay_text_in_the_page(hostile, command):
    page = Page(trtmend(command, hostile, "--target", "8.6", "--format", "html").stdout)
    assert "script" not in page.tags and page.tags.count("svg") == 2 and "table" in page.tags
    assert '<script>alert("x")</script>' in page.text and "节点" in page.text and "\x1b" not in page.text


def test_names_stay_text_in_the_terminal_the_json_and_commands(hostile, tmp_path):
    assert report("check", hostile, "--target", "8.6")["findings"][0]["nodes"] == [HOSTILE]
    printed = trtmend("check", hostile, "--target", "8.6").stdout
    assert "节点" in printed and not {"\x1b", "\x9b"} & set(printed)
    shapes = "--shapes=in $(touch gotcha) 输入:2x6"
    command = report("build", hostile, shapes, "--no-verify", "--", "echo", "{}", "{shapes}", cwd=tmp_path)["command"]
    echoed = subprocess.run(["sh", "-c", command], capture_output=True, text=True, cwd=tmp_path).stdout
    assert echoed.split() == " ".join(shlex.split(command)[1:]).split() and "输入" in echoed
    printed = trtmend("reduce", hostile, *failing_on("Slice"), cwd=tmp_path)
    assert printed.returncode == 0 and "\x1b" not in printed.stdout + printed.stderr
    assert not (tmp_path / "gotcha").exists()


def test_several_models_and_reports(tmp_path):
    save(tmp_path / "bad one.onnx", BLOCKED)
    save(tmp_path / "good.onnx", "g (float[n] x) => (float[n] y) { y = Neg(x) }")
    flags = ["--target", "8.6", "--report", "out.sarif", "--report", "out.JSON"]
    assert trtmend("check", "bad one.onnx", "good.onnx", *flags, cwd=tmp_path).returncode == 1
    assert [each["blocked"] for each in json.loads((tmp_path / "out.JSON").read_text())] == [True, False]
    (result,) = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "bad%20one.onnx"

    done = trtmend("check", "missing.onnx", "good.onnx", cwd=tmp_path)
    assert done.returncode == 2 and "missing.onnx" in done.stderr and "Nothing blocks" in done.stdout


def test_a_report_cannot_overwrite_an_input(tmp_path):
    (tmp_path / "log.txt").write_text("[E] broken")
    assert trtmend("explain", "log.txt", "--report", "log.txt", cwd=tmp_path).returncode == 2
    assert (tmp_path / "log.txt").read_text() == "[E] broken"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("chekc m.onnx", "check"),
        ("check m.onnx --traget 8.6", "--target"),
        ("fix m.onnx --minShape=x:1", "--minShapes"),
    ],
)
def test_a_slip_gets_a_suggestion(typed, meant):
    done = trtmend(*typed.split())
    assert done.returncode == 2 and f"did you mean {meant}?" in done.stderr


@pytest.mark.parametrize(
    ("line", "offered"),
    [("trtmend re", "reduce"), ("trtmend fix --no", "--no-verify"), ("trtmend check --target 8.", "8.6")],
)
def test_completion(line, offered):
    script = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _trtmend; echo ${{COMPREPLY[@]}}"
    done = subprocess.run(["bash", "-c", trtmend("completion", "bash").stdout + script], capture_output=True, text=True)
    assert offered in done.stdout.split()


@pytest.mark.parametrize(("no_colour", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(tmp_path, no_colour, is_coloured):
    ours, theirs = pty.openpty()
    command = [BUILD / "trtmend", "check", save(tmp_path / "m.onnx", BLOCKED), "--target", "8.6"]
    subprocess.run(command, stdout=theirs, env={**ENVIRONMENT, "NO_COLOR": no_colour})
    assert (b"\x1b[" in os.read(ours, 4096)) == is_coloured
