"""Holds what `check` predicts against what the installed TensorRT does."""

from dataclasses import dataclass

import rtx
from harness import report


@dataclass
class Comparison:
    findings: list
    verdict: rtx.Verdict

    def of_severity(self, severity):
        return [each for each in self.findings if each["severity"] == severity]

    @property
    def outcome(self):
        if self.verdict.builds:
            return "false alarm" if self.of_severity("error") else "builds"
        if "CUDA driver" in self.verdict.reason:
            return "needs a GPU"
        if self.of_severity("error"):
            return "refused"
        return "undecided" if self.of_severity("risk") else "miss"

    @property
    def is_wrong(self):
        return self.outcome in ("false alarm", "miss")

    def __str__(self):
        if self.outcome == "builds":
            return self.outcome
        said = self.of_severity("error")[0]["title"] if self.verdict.builds else self.verdict.reason
        return f"{self.outcome}: {said[:300]}"


def compare(model, flags=()):
    """`flags` are the shape flags."""
    findings = report("check", model, "--target", rtx.target(), *flags)["findings"]
    return Comparison(findings, rtx.build_once(model, flags))


def summary(outcomes):
    """Of a Counter of outcomes."""
    asked = outcomes.total() - outcomes["needs a GPU"]
    counts = ", ".join(f"{outcome} {count}" for outcome, count in sorted(outcomes.items()))
    return f"{outcomes['builds'] + outcomes['refused']} of {asked} agree with {rtx.target()} ({counts})"
