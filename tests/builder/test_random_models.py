"""A slice of what random_graphs.py does at length."""

import pytest

import random_graphs

# The graph compiler asserts on these two after their repair, and no rule foresees it.
KNOWN = {"check": [], "build": ["seed 78", "seed 155"]}


@pytest.mark.parametrize("trial", KNOWN)
def test_random_models_before_the_real_builder(trial):
    faults = list(random_graphs.run(trial, range(160)))
    assert [fault.split(":")[0] for fault in faults] == KNOWN[trial], faults
