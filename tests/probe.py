"""Audits the target data: builds small models on the installed TensorRT, and prints each that `check` judges otherwise.

The status is 1 if there is any. TRTMEND_TENSORRT names TensorRT's Python module, if there are two.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import onnx

import agreement
from probes import FAMILIES


def run(family, word=""):
    """Yields each probe that has `word` in its name, and its comparison."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "probe.onnx"
        for probe in FAMILIES[family]():
            if probe is not None and word in probe.name:
                onnx.save(probe.model, path)
                yield probe, agreement.compare(path, probe.flags)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"of {', '.join(FAMILIES)}; all by default")
    parser.add_argument("-k", default="", metavar="WORD", help="only the probes with this in their name")
    parser.add_argument("--all", action="store_true", help="print the probes that agree too")
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - FAMILIES.keys():
        parser.error(f"there is no family {min(unknown)}")
    outcomes, status = Counter(), 0
    for family in arguments.families or FAMILIES:
        for probe, comparison in run(family, arguments.k):
            outcomes[comparison.outcome] += 1
            status |= comparison.is_wrong
            if arguments.all or comparison.is_wrong or comparison.outcome == "undecided":
                print(f"{family}: {probe.name}: {comparison}", flush=True)
    print(agreement.summary(outcomes))
    return status


if __name__ == "__main__":
    sys.exit(main())
