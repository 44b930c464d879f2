"""A slice of what random_graphs.py does at length."""

import pytest

import random_graphs


@pytest.mark.parametrize("first", [0, 40])
def test_fix_ends_and_keeps_the_results(first):
    assert list(random_graphs.run("fix", range(first, first + 40))) == []
