"""Writes docs/rules/: a page for each rule, from its `doc`, its cases and its snapshot.

Run it after a rule or its cases change: .venv/bin/python tests/rule_pages.py [ID...]
"""

import shlex
import sys

from cases import read_cases
from harness import ROOT, report

FOLDER = ROOT / "docs" / "rules"
NOTICE = "<!-- Written by tests/rule_pages.py. Edit the rule or its cases instead. -->"
OUTCOMES = {"mended": "Mended", "unproved": "Mended, unproved", "stands": "Found, not mended", "silent": "Not reported"}


def cell(text):
    return text.replace("|", "\\|")


def page(rule):
    file = ROOT / "tests" / "rules" / f"{rule['id']}.onnxtxt"
    cases = list(read_cases(file))
    example = cases[0]
    rows = [
        f"| {cell(case.name[0].upper() + case.name[1:])} | `{cell(shlex.join(case.args))}` | {OUTCOMES[case.expect]} |"
        for case in cases
    ]
    opset = "" if example.text.lstrip().startswith("<") else f", in opset {example.opset}"
    parts = [
        f"# {rule['id']}",
        NOTICE,
        rule["doc"].strip(),
        "## Example",
        f"{example.name[0].upper()}{example.name[1:]}{opset}:",
        f"```\n{example.text.strip()}\n```",
        f"```console\n$ trtmend check model.onnx {shlex.join(example.check_args)}\n"
        f"{file.with_suffix('.snap').read_text()}```",
        "## Tested cases",
        "\n".join(["| Case | Flags | Outcome |", "|---|---|---|", *rows]),
        f"The models are in [tests/rules/{file.name}](../../tests/rules/{file.name}).",
    ]
    return "\n\n".join(parts) + "\n"


def pages(ids=()):
    """By path: those of the given rules, or of all."""
    rules = report("rules")["rules"]
    return {FOLDER / f"{rule['id']}.md": page(rule) for rule in rules if not ids or rule["id"] in ids}


if __name__ == "__main__":
    for path, text in pages(sys.argv[1:]).items():
        path.write_text(text)
