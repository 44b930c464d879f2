"""Models whose sizes depend on data, on releases that cannot have them everywhere."""

import pytest

from corpus_models import CorpusModel
from harness import report


@pytest.mark.parametrize(
    ("name", "release", "allowed"),
    [
        ("maskrcnn", "10.0", []),
        ("maskrcnn", "8.2", ["--allow", "interface"]),
        ("yolo-nms", "8.2", ["--allow", "interface"]),
        ("mixtral-moe", "8.2", []),
        ("vits", "8.2", ["--allow", "interface,bound"]),
    ],
)
def test_nothing_blocks_and_the_hard_cases_agree(name, release, allowed, tmp_path):
    model = CorpusModel(name)
    result = report("fix", model.path, "-o", tmp_path / "out.onnx", "--target", release, *allowed, *model.flags)
    assert result["status"] == 0
    assert result["proof"]["status"] == "passed" and {"one", "all"} <= set(result["proof"]["hard_cases"])
