"""`check --target all`, the oldest release, `targets` and `rules`."""

import pytest

from harness import report, save, trtmend

HARD_SWISH = "g (float[n, 4] x) => (float[n, 4] z) { z = HardSwish(x) }"
UNKNOWN = '<ir_version: 8, opset_import: ["": 17, "mine": 1]> g (float[n] x) => (float[n] z) { z = mine.Secret(x) }'
SQUEEZE = "g (float[n, 1, 4] x) => (float[n, 4] z) { z = Squeeze(x) }"


def verdicts(model, *flags):
    return {each["release"]: each["verdict"] for each in report("check", model, "-t", "all", *flags)["releases"]}


def test_releases_that_share_a_finding_are_one_line(tmp_path):
    save(tmp_path / "model.onnx", HARD_SWISH)
    done = trtmend("check", "model.onnx", "--target", "ALL", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "Checked model.onnx for every release",
        "",
        "error[unsupported-op]: the release has no `HardSwish`",
        "  = on 8.0 to 8.2; `node_of_z`; fix mends it",
        "",
        "It is predicted to build:",
        "  as it is   8.4 to 11.4, rtx-1.4 to rtx-1.7",
        "  after fix  8.0 to 8.2",
    ]


@pytest.mark.parametrize("text", [HARD_SWISH, UNKNOWN, SQUEEZE], ids=["exact", "no fix", "needs allow"])
def test_each_verdict_is_what_check_and_fix_then_say(text, tmp_path):
    model = save(tmp_path / "model.onnx", text)
    fix = ["fix", model, "-o", tmp_path / "out.onnx", "--no-verify"]
    commands = {"as-it-is": ["check", model], "after-fix": fix, "after-fix-with-allow": [*fix, "--allow", "all"]}
    for release, verdict in verdicts(model).items():
        clear = (name for name, command in commands.items() if trtmend(*command, "-t", release).returncode == 0)
        assert verdict == next(clear, "not-at-all"), release


def test_plugins_and_ignored_rules_count_for_every_release(tmp_path):
    model = save(tmp_path / "model.onnx", UNKNOWN)
    blocked = [release for release, verdict in verdicts(model, "--plugin", "Secret").items() if verdict != "as-it-is"]
    assert blocked == ["rtx-1.4"]
    assert report("check", model, "-t", "all", "--ignore", "unsupported-op")["status"] == 0


@pytest.mark.parametrize(
    ("target", "oldest"), [("8.0", "8.4"), ("8.4", "8.4"), ("11.0", "8.4"), ("rtx-1.7", "rtx-1.4")]
)
def test_oldest_release(target, oldest, tmp_path):
    assert report("check", save(tmp_path / "model.onnx", HARD_SWISH), "-t", target)["oldest_release"] == oldest


def test_there_may_be_no_oldest_release(tmp_path):
    assert report("check", save(tmp_path / "model.onnx", UNKNOWN))["oldest_release"] is None


def test_fix_needs_one_release(tmp_path):
    done = trtmend("fix", save(tmp_path / "model.onnx", HARD_SWISH), "--target", "all")
    assert done.returncode == 2 and "choose one release" in done.stderr


def test_every_listed_target_is_taken(tmp_path):
    model = save(tmp_path / "model.onnx", HARD_SWISH)
    listed = trtmend("targets").stdout
    for target in report("targets")["targets"]:
        for name in [target["release"], *target["platforms"]]:
            assert name in listed and report("check", model, "-t", name)["target"] == target["release"]


def test_rules_are_listed_and_described():
    listed = trtmend("rules").stdout.splitlines()
    assert all(rule["id"] in listed for rule in report("rules")["rules"])
    assert "--ignore unsupported-op" in trtmend("rules", "Unsupported_Op").stdout
    slip = trtmend("rules", "unsuported-op")
    assert slip.returncode == 2 and "did you mean unsupported-op?" in slip.stderr
