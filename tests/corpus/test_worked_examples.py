"""The docs' commands that name a corpus model."""

import pytest

from corpus_models import FILLED
from doc_commands import EXAMPLES


@pytest.mark.parametrize("example", [each for each in EXAMPLES if each.corpus_model], ids=str)
def test_example(example, tmp_path):
    (tmp_path / example.corpus_model).symlink_to((FILLED / example.corpus_model).resolve())
    example.run(tmp_path)
