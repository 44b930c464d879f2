"""`explain`, on logs of the forms that each release and program writes."""

import shlex

import pytest

from harness import report, save, trtmend

AT = "[05/06/2024-10:00:00] "
RUNNING = "&&&& RUNNING TensorRT.trtexec [TensorRT v8601] # trtexec --onnx=model.onnx --fp16\n"
HARMLESS = (
    f"{AT}[W] [TRT] onnx2trt_utils.cpp:374: Your ONNX model has been generated with INT64 weights, while TensorRT "
    "does not natively support INT64. Attempting to cast down to INT32.\n"
)
ERROR = f"""{AT}[E] Error[4]: [graphShapeAnalyzer.cpp::analyzeShapes::1872] Error Code 4: Miscellaneous (IShuffleLayer \
/head/Reshape: reshape changes volume. Reshaping [1,6] to [1,4].)
{AT}[E] [TRT] ModelImporter.cpp:771: While parsing node number 3 [Reshape -> "flat"]:
{AT}[E] [TRT] ModelImporter.cpp:772: --- Begin node ---
{AT}[E] [TRT] ModelImporter.cpp:773: input: "x"
output: "flat"
name: "/head/Reshape"
op_type: "Reshape"

{AT}[E] [TRT] ModelImporter.cpp:774: --- End node ---
{AT}[E] [TRT] ModelImporter.cpp:777: ERROR: ModelImporter.cpp:195 In function parseGraph:
[6] Invalid Node - /head/Reshape
{AT}[E] Failed to parse onnx file
{AT}[E] Engine set up failed
"""
FAILED = RUNNING + HARMLESS + ERROR + RUNNING.replace("RUNNING", "FAILED")
CHATTER = f"{AT}[V] [TRT] Tactic: 0x0000000000000001 Time: 0.01\n"


def explain(log, folder, *arguments):
    (folder / "build.log").write_bytes(log if isinstance(log, bytes) else log.encode())
    return report("explain", folder / "build.log", *arguments)


def gist(result):
    return result["status"], result["release"], [(c["kind"], c["node"], c["message"]) for c in result["causes"]]


def test_the_first_error_among_its_echoes(tmp_path):
    result = explain(FAILED, tmp_path)
    assert (result["status"], result["release"], result["target"]) == (1, "8.6.1", "8.6")
    assert result["command"] == "trtexec --onnx=model.onnx --fp16"
    assert [(c["kind"], c["node"], c["line"]) for c in result["causes"]] == [("reshape-volume", "/head/Reshape", 3)]


FORMS = {
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "cr": lambda log: log.replace("\n", "\r"),
    "powershell": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda log: log.encode("utf-16-le"),
    "utf-8 with a mark": lambda log: log.encode("utf-8-sig"),
    "colour": lambda log: "".join(f"\x1b[31m{line}\x1b[0m\n" for line in log.splitlines()),
    "joined": lambda log: log.replace("\n", " "),
    "quoted": lambda log: "".join(f"> {line}\n" for line in log.splitlines()),
    "docker": lambda log: "".join(f"2024-05-06T10:00:00.1Z app-1 | {line}\n" for line in log.splitlines()),
    "past many chunks": lambda log: log.replace(HARMLESS, CHATTER * 20000),
    "past many chunks of utf-16": lambda log: log.replace(HARMLESS, CHATTER * 20000).encode("utf-16"),
    "after a huge line": lambda log: log.replace(HARMLESS, "x" * 2_000_000 + "\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_log_as_people_save_it(form, tmp_path):
    assert gist(explain(FORMS[form](FAILED), tmp_path)) == gist(explain(FAILED, tmp_path))


def test_standard_input():
    assert "cause[reshape-volume]" in trtmend("explain", input=FAILED).stdout
    empty = trtmend("explain", "-", input=" \n")
    assert empty.returncode == 2 and "2>&1" in empty.stderr


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ('Message type "onnx2trt_onnx.ModelProto" has no field named "version".', "bad-file"),
        ("Cuda failure: CUDA driver version is insufficient for CUDA runtime version", "environment"),
        ("ERROR: [TRT]: 6: The engine plan file is generated on an incompatible device", "engine-mismatch"),
        ("[E] [TRT] 3: getPluginCreator could not find plugin: Mod version: 1", "unsupported-op"),
        ("[E] [TRT] 3: getPluginCreator could not find plugin: MyOp version: 1", "missing-plugin"),
        ("[2025-01-01 10:00:00   ERROR] Error Code 2: OutOfMemory (no further information)", "out-of-memory"),
        ("E0526 16:43:07.419860 1 logging.cc:43] /If: IIfConditionalOutputLayer inputs differ", "if-branch-mismatch"),
        (
            "[W] [TRT] Skipping tactic 0 due to insufficient memory on requested size of 1 detected for tactic 0.\n"
            "[E] Error[10]: Could not find any implementation for node x_zero_point.",
            "out-of-memory",
        ),
        ("[E] Error[10]: Could not find any implementation for node x_zero_point.", "builder-internal"),
        (
            "[TRT] [E] 4: Error Code 4: Internal Error (x: dynamic input is missing dimensions in profile 0.)\n"
            "Traceback (most recent call last):\nAttributeError: 'NoneType' object has no attribute 'serialize'",
            "profile-missing",
        ),
    ],
)
def test_kind(log, kind, tmp_path):
    assert explain(log, tmp_path)["causes"][0]["kind"] == kind


def test_an_unknown_error_is_called_unknown(tmp_path):
    cause = explain(HARMLESS + "[E] [TRT] the flux capacitor is empty\n[E] Engine set up failed", tmp_path)["causes"][0]
    assert (cause["kind"], cause["known"], cause["message"]) == ("other", False, "the flux capacitor is empty")


@pytest.mark.parametrize(
    "log",
    [
        RUNNING + HARMLESS + RUNNING.replace("RUNNING", "PASSED"),
        "[E] Error[9]: Skipping tactic 0x0 due to exception out of memory\n[I] Engine generation completed in 3 s.",
        "ERROR: Deserialize engine failed because file path: /a.engine open error\n"
        "0:00:09.1 761 0x29c1 INFO nvinfer gstnvinfer.cpp:638:gst_nvinfer_logger:<gie> NvDsInferContext[UID 1]: Info "
        "from NvDsInferContextImpl::buildModel() [UID = 1]: serialize cuda engine to file: /a.engine successfully",
    ],
    ids=["trtexec", "a skipped kernel", "deepstream"],
)
def test_a_passing_log_is_called_passing(log, tmp_path):
    result = explain(log, tmp_path)
    assert (result["status"], result["outcome"], result["causes"]) == (0, "passed", [])


def test_harmless_warnings_alone_are_no_cause(tmp_path):
    result = explain(HARMLESS, tmp_path)
    assert (result["status"], result["outcome"]) == (0, "unfinished")


BODY = """g (float[n, 4] x, bool c) => (float[?, ?] z, float w) {
    [a] one = Constant<value = int64 {1}>()
    [b] start = Constant<value = int64[1] {0}>()
    [unrelated] end = Constant<value = int64[1] {2}>()
    [branch] z = If(c) <
        then_branch = t () => (float[?, ?] cut) {
            [zero] zero = Constant<value = int64[1] {0}>()
            [axes] axes = Unsqueeze(one, zero)
            [slice] cut = Slice(x, start, end, axes)
        },
        else_branch = e () => (float[?, ?] same) { same = Identity(x) }>
    [det] w = Det(x)
}"""


def test_the_wrong_index_of_a_node_in_a_body_is_undone(tmp_path):
    log = """[I] TensorRT version: 10.0.1
[E] [TRT] ModelImporter.cpp:826: While parsing node number 2 [Constant -> "end"]:
[E] [TRT] ModelImporter.cpp:832: ERROR: onnxOpImporters.cpp:5141 In function importSlice:
[8] Assertion failed: (axes.allValuesKnown()): This version of TensorRT does not support dynamic axes."""
    result = explain(log, tmp_path, save(tmp_path / "model.onnx", BODY))
    cause = result["causes"][0]
    assert (cause["node"], cause["inside"], cause["rule"]) == ("slice", "branch", "input-not-constant")
    assert ["det"] in [finding["nodes"] for finding in result["next"]]


def test_the_model_gives_the_text_that_the_parser_dropped(tmp_path):
    text = """g (float[n, 1] x) => (float[n] z) <int64[1] one = {1}> {
        axes = Identity(one)
        [squeeze] z = Squeeze(x, axes)
    }"""
    log = "[I] TensorRT version: 10.5.0\n[E] ERROR: In function parseNode:\n[6] Invalid Node - squeeze"
    cause = explain(log, tmp_path, save(tmp_path / "model.onnx", text))["causes"][0]
    assert (cause["kind"], cause["rule"], cause["known"]) == ("needs-constant", "input-not-constant", True)


def test_the_commands_shapes_are_tied_to_the_error(tmp_path):
    model = save(tmp_path / "model.onnx", "g (float[b, 4] x, float[b, 1] y) => (float[b, 4] z) { z = Add(x, y) }")
    log = f"""[E] Error[4]: Error Code 4: Internal Error (all named dimensions that share the same name must be equal)
&&&& FAILED TensorRT.trtexec [TensorRT v8201] # trtexec --onnx={model} --optShapes=x:4x4"""
    finding = explain(log, tmp_path, model)["causes"][0]["finding"]
    assert finding["rule"] == "profile-omitted-input" and "--optShapes=x:4x4,y:4x1" in finding["help"]

    command = shlex.split(explain(log, tmp_path)["causes"][0]["command"])
    assert "--optShapes=x:4x4,y:4x1" in trtmend(*command[1:]).stdout


def test_a_logs_text_cannot_drive_the_terminal():
    assert "\x1b" not in trtmend("explain", input="[E] out of memory \x1b]0;title\x07 \x1bc").stdout
